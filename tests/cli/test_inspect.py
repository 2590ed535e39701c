import json
from pathlib import Path

import typer
from typer.testing import CliRunner

from foosrank_pp.cli.inspect_log import inspect_log
from foosrank_pp.cli.options import with_option_groups

DATA = Path(__file__).parent.parent / "data"


def inspect(*arguments, typed=None):
    app = typer.Typer()
    app.command()(with_option_groups(inspect_log))
    result = CliRunner().invoke(
        app, [str(argument) for argument in arguments], input=typed, catch_exceptions=False
    )
    assert result.exit_code == 0
    return result


def test_the_table_goes_to_standard_output_and_the_reading_to_standard_error():
    result = inspect(DATA / "layouts/workbook.xlsx")
    assert "2025-03-03 to 2025-04-11" in result.stdout
    assert "first to 10" in result.stdout
    assert "side_a=Team 1" in result.stderr


def test_json_counts_games_and_groups():
    facts = json.loads(inspect(DATA / "cases/disconnected_groups.csv", "--format", "json").stdout)
    assert (facts["games"], facts["groups"], len(facts["players"])) == (16, 2, 6)
    assert "2 groups never met" in facts["warnings"][0]


def test_csv_is_the_clean_layout():
    exported = inspect(DATA / "layouts/score_as_text.csv", "--format", "csv").stdout
    assert exported == (DATA / "layouts/clean.csv").read_text(encoding="utf-8")


def test_placings_are_counted_as_events():
    assert "Events   1 (8 to 8 entrants)" in inspect(DATA / "cases/placings_ties.csv").stdout


def test_oddities_name_their_lines():
    typed = "p1,p2,score\n" + "".join(f"a,b,10-{goals}\n" for goals in range(9)) + "a & c,b,4-4\n"
    warnings = inspect("-", typed=typed).stderr
    assert "did not end by the rules (first to 10): standard input line 11" in warnings
    assert "uneven sides: standard input line 11" in warnings


def test_names_carry_no_markup_control_codes_or_formulas():
    typed = "winner,loser\n[bold]Al,\x1b[31mBo\n=SUM(A1),[bold]Al\n"
    table = inspect("-", typed=typed).stdout
    assert "[bold]Al" in table
    assert "\x1b" not in table
    assert "\n'=SUM(A1)," in inspect("-", "--format", "csv", typed=typed).stdout


def test_options_reach_the_reader():
    options = [
        "--columns",
        "date,winner,loser",
        "--date-format",
        "mdy",
        "--skip-bad-rows",
        "--format",
        "json",
    ]
    facts = json.loads(inspect("-", *options, typed="01/02/2024,a,b\n01/03/2024,a,a\n").stdout)
    assert (facts["games"], facts["first_date"]) == (1, "2024-01-02")
