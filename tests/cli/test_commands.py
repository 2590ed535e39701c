"""The command line as scripts rely on it: JSON keys, exit codes, and what goes to which stream."""

import csv
import io
import json
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from foosrank_pp.cli.app import every_command
from foosrank_pp.support.examples import example_path

LEAGUE = str(example_path("simulated_office_league.csv"))
HEADER = "date,side_a,side_b,score_a,score_b\n"


def document(run, *words, code=0):
    return json.loads(run(*words, "--format", "json", code=code).out)


def test_rate_gives_the_oracles_one_game_update(run):
    Path("one.csv").write_text(HEADER + "2025-01-01,Arlo,Bina,10,5\n")
    rated = document(run, "rate", "one.csv", "--prior-sd", 350, "--drift", 0)
    winner = rated["players"][0]
    assert (rated["method"], rated["games"], rated["warnings"]) == ("joint", 1, [])
    assert (winner["player"], winner["games"]) == ("Arlo", 1)
    assert (winner["rating"], winner["sd"]) == pytest.approx((1655.3235, 286.5736), abs=1e-4)


@pytest.mark.parametrize("words", [["fit", LEAGUE], ["report", "league.nc"], ["simulate"]])
def test_out_never_replaces_a_file_of_another_kind(run, words):
    Path("ours.xlsx").write_text("our games")
    assert "another kind" in run(*words, "--out", "ours.xlsx", code=2).err
    assert Path("ours.xlsx").read_text() == "our games"


def test_a_fit_that_fails_its_checks_is_saved_and_exits_3(run):
    fit = document(
        run, "fit", LEAGUE, "--period", "week", "--draws", 20, "--seed", 1, "--out", "few.nc", code=3
    )
    assert {"model", "games", "warnings", "players", "parameters", "diagnostics", "cpu_seconds"} <= fit.keys()
    assert {"player", "rating", "sd", "games", "relative", "relative_sd"} <= fit["players"][0].keys()
    assert {"mean", "sd"} <= fit["parameters"]["drift"].keys()
    assert {"max_rhat", "min_ess_bulk", "divergences"} <= fit["diagnostics"].keys()
    assert {"prepare", "compile", "sample"} <= fit["cpu_seconds"].keys()
    assert fit["diagnostics"]["ok"] is False
    assert "more --draws" in " ".join(fit["warnings"])
    assert document(run, "check", "few.nc", "--no-advice", code=3)["ok"] is False


def test_the_questions_answer_in_every_format(run, league_file):
    checked = document(run, "check", league_file)
    assert checked["ok"]
    assert all({"name", "ok", "figure", "limit"} <= check.keys() for check in checked["checks"])
    forecast = document(run, "predict", league_file, "Arlo & Bina", "Cato & Dara")
    assert forecast["p_a"] == pytest.approx(sum(s["p"] for s in forecast["scores"] if s["a"] > s["b"]))
    assert forecast["p_a"] + forecast["p_draw"] + forecast["p_b"] == pytest.approx(1)
    for words in (
        ["standings"],
        ["history", "Arlo"],
        ["predict", "Arlo", "Bina"],
        ["matchmake", "Arlo", "Bina", "Cato"],
    ):
        assert "Arlo" in run(words[0], league_file, *words[1:]).out
        assert (
            len(
                list(
                    csv.DictReader(io.StringIO(run(words[0], league_file, *words[1:], "--format", "csv").out))
                )
            )
            > 2
        )
        assert document(run, words[0], league_file, *words[1:])


def test_simulate_backtest_and_compare(run):
    run("simulate", "--model", "foosrank", "--games", 120, "--seed", 1, "--out", "log.csv")
    backtest = document(run, "backtest", "log.csv", "--models", "foosrank,elo", "--plot", "curve.png")
    assert (backtest["default"], Path("curve.png").read_bytes()[1:4]) == ("foosrank", b"PNG")
    assert {"model", "log_loss", "brier", "accuracy"} <= backtest["results"][0].keys()
    compared = document(
        run,
        "compare",
        "log.csv",
        "--models",
        "foosrank,foosrank:static",
        "--period",
        "month",
        "--seed",
        1,
        "--jobs",
        1,
    )
    first, second = compared["results"]
    assert first["elpd"] >= second["elpd"]
    assert first["se"] > 0


def test_placings_forecasts(run):
    run("simulate", "--model", "placings", "--games", 20, "--seed", 1, "--out", "log.csv")
    assert document(run, "fit", "log.csv", "--engine", "laplace", "--out", "fit.nc")["approximate"]
    places = document(run, "predict", "fit.nc", "Arlo", "Bina", "Cato")["places"]
    assert [sum(entrant["p"]) for entrant in places] == pytest.approx([1, 1, 1])


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["fit", LEAGUE, "--out", "missing/fit.nc"], "folder does not exist"),
        (["fit", LEAGUE, "--out", "."], "it is a folder"),
        (["fit", LEAGUE, "--out", LEAGUE], "also the input"),
        (["fit", LEAGUE, "--model", "elo"], "Choose from"),
        (["fit", LEAGUE, "--model", "placings"], "cannot rate this kind"),
        (["fit", LEAGUE, "--drift", "nan"], "--drift must lie"),
        (["rate", LEAGUE, "--prior-sd", "-1"], "--prior-sd must lie"),
        (["check", LEAGUE], "not a saved fit"),
        (["compare", LEAGUE, "--models", "glicko"], "at least two"),
    ],
)
def test_bad_input_exits_2_before_any_work(run, tmp_path, words, message):
    streams = run(*words, code=2)
    assert message in streams.err
    assert "Sampling" not in streams.err
    assert (streams.out, list(tmp_path.iterdir())) == ("", [])


def test_names_stay_text(run):
    Path("names.csv").write_text(HEADER + "2025-01-01,=1+1,[bold]x,10,5\n")
    table = run("rate", "names.csv").out
    assert "=1+1" in table
    assert "[bold]x" in table
    assert [
        row["player"] for row in csv.DictReader(io.StringIO(run("rate", "names.csv", "--format", "csv").out))
    ] == ["'=1+1", "[bold]x"]


def test_every_commands_help_has_an_example():
    assert [c.name for c in every_command() if "Example: foosrank" not in c.help] == []


@pytest.mark.parametrize(
    ("words", "needless"),
    [
        (["--help"], {"pandas"}),
        (["rate", LEAGUE, "--method", "elo"], {"h5py"}),
        (
            ["predict", Path(__file__).parents[1] / "data/formats/ratings_v3_draws.nc", "Arlo", "Bina"],
            {"numba", "pyarrow.csv"},
        ),
    ],
    ids=["help", "rate", "predict"],
)
def test_quick_commands_load_no_slow_library(words, needless):
    script = "from foosrank_pp.cli import main; main()"
    imports = subprocess.run(
        [sys.executable, "-X", "importtime", "-c", script, *words], capture_output=True, text=True, check=True
    ).stderr
    loaded = {line.split("|")[-1].strip() for line in imports.splitlines()}
    assert "typer" in loaded
    assert not loaded & {"pymc", "pytensor", "arviz", "nutpie", "matplotlib", "xarray", *needless}


def test_results_are_utf8_whatever_the_locale(tmp_path, monkeypatch):
    (log := tmp_path / "log.csv").write_text(HEADER + "2025-01-01,李雷,Zoë,10,5\n", encoding="utf-8")
    monkeypatch.setenv("PYTHONIOENCODING", "cp1252")
    words = [sys.executable, "-c", "from foosrank_pp.cli import main; main()", "rate", log, "--format=csv"]
    assert "1,李雷,".encode() in subprocess.run(words, capture_output=True, check=True).stdout


@pytest.mark.skipif(sys.platform == "win32", reason="sends a POSIX signal")
@pytest.mark.usefixtures("league_fit")
def test_ctrl_c_stops_sampling_and_leaves_the_earlier_file(tmp_path):
    (out := tmp_path / "fit.nc").write_bytes(
        earlier := (Path(__file__).parents[1] / "data/formats/ratings_v1_mcmc.nc").read_bytes()
    )
    script = (
        "import signal as s, foosrank_pp.cli.output as o; s.signal(s.SIGINT, s.default_int_handler)\n"
        "o._SECONDS_BETWEEN_LINES = 0; from foosrank_pp.cli import main; main()"
    )
    words = ["fit", LEAGUE, "--period", "week", "--tune", "1000000", "--out", str(out)]
    with subprocess.Popen(
        [sys.executable, "-c", script, *words], stderr=subprocess.PIPE, text=True
    ) as process:
        assert any(line.startswith(("Warming up:", "Sampling:")) for line in process.stderr)
        process.send_signal(signal.SIGINT)
        assert process.wait(60) == 130
        assert "Traceback" not in process.stderr.read()
    assert (out.read_bytes(), list(tmp_path.iterdir())) == (earlier, [out])
