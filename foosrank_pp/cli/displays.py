"""How leaderboards, settings and checks are shown."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated, Any, Literal

import numpy as np
import pandas as pd
import typer

from foosrank_pp.cli import output
from foosrank_pp.cli.board import show_board, show_matrix
from foosrank_pp.cli.options import option
from foosrank_pp.cli.output import Format
from foosrank_pp.games.logs import Log
from foosrank_pp.games.wording import is_votes, worded
from foosrank_pp.results.checks.verdict import Check, passed

if TYPE_CHECKING:
    from foosrank_pp.results.fit import Fit
    from foosrank_pp.results.result import Result


Newcomers = Annotated[bool, option("Play unknown names as newcomers.", None, "--newcomers")]
Target = Annotated[int | None, option("The score that wins a race.", "K")]
GameDate = Annotated[str | None, option("When it is played (default: the log's last date).", "YYYY-MM-DD")]
Home = Annotated[bool, option("The first side is at home.", None, "--home")]
GivenColumns = Annotated[
    list[str] | None, option("One of the game's columns, as in surface=Clay or age=24,31.", "NAME=VALUE")
]
PageEngine = Annotated[
    Literal["mcmc", "laplace"] | None,
    option("Exact, or approximate and quick (default: quick, if that passes its check)."),
]

_LEVELS_SHOWN = 20


def percent(chance: float) -> str:
    return ">99.9%" if chance >= 0.9995 else "<0.1%" if chance < 0.0005 else f"{chance:.1%}"


def show_result(result: "Result", board: pd.DataFrame, form: Format, head: dict[str, Any]) -> bool:
    """Write a leaderboard. True means that it went out as a table, to which more may be added."""
    notes = [worded(note, result.games) for note in result.notes]
    warnings = [worded(warning, result.games) for warning in result.warnings]
    output.tell(*notes)
    output.warn(*warnings)
    head = head | {"games": result.games.total_games, "warnings": warnings, "notes": notes, "players": board}
    better, rows = pd.DataFrame.from_dict(board.attrs.get("better", {}), orient="index"), board
    if len(better):
        head["better"] = board.attrs["better"]
        rows = board.join(better.add_prefix("better than "), on="player")
    if output.show_data(form, rows, head):
        return False
    show_board(board, digits=2 * (result.specification.scale == "logit"), votes=is_votes(result.games))
    if len(better):
        show_matrix(better)
    return True


def _digits(sd: float) -> int:
    if sd == 0 or sd >= 0.02:
        return 0 if sd >= 10 else 1 if sd >= 0.5 else 2
    return 1 - int(np.floor(np.log10(sd)))


def _show_term(name: str, table: pd.DataFrame, log: Log) -> None:
    heading, figure = f"\n{name}: {worded(table.attrs['meaning'], log)}", f".{_digits(table['sd'].median())}f"
    hidden = ["low", "high"] + ["level"] * ("player" in table and table["player"].equals(table["level"]))
    if len(table) > _LEVELS_SHOWN:
        heading += f' (the clearest of {len(table):,}; `format="json"` has all)'
        clarity = ((table["mean"] - table.attrs["neutral"]) / table["sd"]).abs()
        table = table.loc[clarity.nlargest(_LEVELS_SHOWN).index].sort_values("mean", ascending=False)
    output.say(heading)
    names = {"mean": "estimate", "sd": "±", "player": worded("player", log)}
    output.show_table(table.drop(columns=hidden).rename(columns=names), {"estimate": figure, "±": figure})


def show_fit(fit: "Fit", board: pd.DataFrame, form: Format) -> None:
    parameters, terms, figures = fit.parameters(), fit.terms(), fit.diagnostics
    chains = asdict(figures) if figures else {"max_rhat": None, "min_ess_bulk": None, "divergences": 0}
    # An approximation that reproduces the games has still not been checked against the posterior.
    ok = False if fit.failures else figures and figures.ok
    head = {
        "model": fit.model,
        "engine": fit.engine,
        "approximate": fit.approximate,
        "period": fit.specification.skill_period,
        "seed": fit.seed,
        "parameters": parameters.to_dict("index"),
        "terms": terms,
        "formula": fit.formula,
        "diagnostics": {"ok": ok} | chains,
        "cpu_seconds": fit.cpu_seconds,
    }
    if not show_result(fit, board, form, head):
        return
    output.say()
    # A level's parameter is shown in its term's table.
    for name, row in parameters[~parameters.index.str.endswith("]")].iterrows():
        mean, sd, digits = row["mean"], row["sd"], _digits(row["sd"])
        estimate = f"{mean:.{digits}f} ± {sd:.{digits}f}" if row["learned"] else f"{mean:g}, fixed"
        output.say(f"{name}: {estimate} ({row['meaning']})")
    for name, table in terms.items():
        if len(table) > 1:
            _show_term(name, table, fit.games)
    if figures:
        output.say(
            f"{'Converged' if figures.ok else 'NOT converged'}: R-hat {figures.max_rhat:.3f}, "
            f"{figures.min_ess_bulk:,.0f} effective draws, {figures.divergences} divergences (seed "
            f"{fit.seed})."
        )
    if fit.failures:
        output.say("A check failed, as the warnings say: do not rely on this result yet.")


def show_checks(checks: Sequence[Check], form: Format, more: dict[str, Any] | None = None) -> None:
    """Write the checks, and exit with the code for failure if any that counts has failed."""
    from foosrank_pp.report.words import bound

    rows = {advice: [asdict(check) for check in checks if check.advice == advice] for advice in (False, True)}
    document = {"ok": passed(checks), "checks": rows[False], "advice": rows[True]} | (more or {})
    if not output.show_data(form, pd.DataFrame(rows[False] + rows[True]), document):
        for check in checks:
            verdict = "ok" if check.ok else "note" if check.advice else "FAIL"
            figures = f"{check.figure:.4g} ({bound(check)} {check.limit:.3g})"
            output.say(f"{verdict:<5}{check.name:<21}{figures:<27}{check.message}")
        output.say(
            "All checks passed." if passed(checks) else "A check failed: do not rely on this result yet."
        )
    if not passed(checks):
        raise typer.Exit(output.CHECK_FAILED)


def exit_if_failed(checks: Sequence[Check]) -> None:
    if not passed(checks):
        output.warn(*(check.message for check in checks if not passed([check])))
        raise typer.Exit(output.CHECK_FAILED)


def show_history(history: pd.DataFrame, form: Format, digits: int = 0) -> None:
    if not output.show_data(form, history, {"history": history}):
        formats = dict.fromkeys(("rating", "sd", "low", "high"), f".{digits}f") | {"date": "%Y-%m-%d"}
        output.show_table(history.dropna(axis="columns", how="all"), formats)
