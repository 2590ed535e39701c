"""What the chess commands write: files, tables and JSON."""

import math
import sys
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import pandas as pd

import foosrank_pp as fr
from foosrank_pp.chess.human.constants import UNIT, Constants
from foosrank_pp.chess.human.scale import EloScale
from foosrank_pp.chess.judge import Judge
from foosrank_pp.chess.moves import Moves, opening_note
from foosrank_pp.cli import output
from foosrank_pp.cli.chess.options import FitOut
from foosrank_pp.cli.options import FormatOption
from foosrank_pp.cli.plot_option import Plot, require_plot, save_plot
from foosrank_pp.games.scale import INTERVAL
from foosrank_pp.support.errors import InputError
from foosrank_pp.support.files import require_writable

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from foosrank_pp.chess.posterior import CompetenceFit
    from foosrank_pp.chess.posterior.fit import Difference


ELO_COLUMNS = ["elo", "elo_sd", "elo_lower", "elo_upper", "beyond"]


@dataclass(frozen=True)
class Basis:
    """What every chess figure rests on, and so what every output states."""

    judge: Judge
    skip_opening: int | None
    constants: Constants | None = None
    scale: EloScale | None = None

    @classmethod
    def of(cls, moves: Moves, constants: Constants | None = None) -> Self:
        return cls(moves.judge, moves.skip_opening, constants, EloScale.of(constants) if constants else None)

    def __str__(self) -> str:
        scale = f"\nElo scale: {self.scale}. {self.scale.origin}".rstrip() if self.scale else ""
        return f"Judged by {self.judge}. {opening_note(self.skip_opening)}{scale}"

    def show_data(self, form: output.Format, rows: pd.DataFrame, document: Mapping[str, Any]) -> bool:
        skip = {"skip_opening": self.skip_opening}
        scale = {}
        if self.constants and self.scale:
            scale = {"scale": self.constants.label | asdict(self.scale)}
            rows = rows.assign(scale=self.scale.name)
        if form is output.Format.csv:
            output.tell(str(self))
        return output.show_data(
            form, rows.assign(**skip), {**document, **asdict(self.judge), **skip, **scale}
        )


@dataclass(frozen=True)
class Results:
    out: FitOut = None
    plot: Plot = None
    form: FormatOption = output.Format.table

    def require_writable(self, *inputs: Path) -> None:
        require_plot(self.plot, *inputs)
        if self.plot and self.out and self.plot.resolve() == self.out.resolve():
            raise InputError("--out and --plot name the same file. Choose two names.")
        if self.out:
            require_writable(self.out, *inputs, kind=".nc")

    def deliver(
        self,
        fit: "CompetenceFit",
        figure: Callable[[], "Figure"],
        *,
        papers_c: bool = False,
        rows: pd.DataFrame | None = None,
        document: Mapping[str, Any] | None = None,
        sentences: Sequence[str] = (),
        show: Callable[[], None] | None = None,
        page: Path | None = None,
    ) -> None:
        """Save, draw and print a fit with what a command adds: CSV `rows`, JSON keys, its own tables."""
        from foosrank_pp.results.checks.convergence import convergence_checks

        if self.out:
            fit.save(self.out)
            output.tell(f"Saved {self.out}")
        save_plot(self.plot, figure)
        if page:
            fr.write_report(fit, page)
            output.tell(f"Saved {page}")
        failures = [check.message for check in convergence_checks(fit.diagnostics) if not check.ok]
        groups = fit.groups().merge(fit.papers_c) if papers_c and fit.scale else fit.groups()
        whole = {"likelihood": fit.likelihood, "groups": groups, **(document or {}), **_about(fit, failures)}
        basis = Basis(fit.choices.judge, fit.choices.skip_opening, fit.constants, fit.scale)
        if not basis.show_data(self.form, groups if rows is None else rows, whole):
            model = "a c for each game" if fit.hierarchical else "a single c"
            heading = f"Competence under the {fit.likelihood} likelihood, with {model}."
            output.say("The Elo at which the moves were played." if fit.constants else heading)
            output.say(f"{basis}\nLower to upper is the {INTERVAL:.0%} interval.\n")
            if show:
                show()
            else:
                _show_groups(groups, fit.scale)
            for sentence in sentences:
                output.say(f"\n{sentence}")
        output.warn(*failures)
        if failures:
            sys.exit(output.CHECK_FAILED)


def show_elos(table: pd.DataFrame, scale: EloScale) -> None:
    """A table with the columns of `EloScale.columns`. Columns that say nothing are left out."""
    shown = scale.in_words(table).drop(columns="beyond").replace("", None).dropna(axis="columns", how="all")
    shown = shown.rename(columns=lambda name: name.removeprefix("elo_"))
    formats = {"rating": ".0f", "gaussian_c": ".3f", "gaussian_sd": ".3f", "p": ".2g", "p_adjusted": ".2g"}
    output.show_table(shown, formats, right=("elo", "sd", "lower", "upper", "expected"))


def show_figures(frame: pd.DataFrame, decimals: int = 4) -> None:
    output.show_table(frame, {str(column): f".{decimals}f" for column in frame.select_dtypes("float")})


def describe_difference(gap: "Difference", fit: "CompetenceFit") -> str:
    chance = f"{gap.p_first_higher:.1%}"
    chance = {"100.0%": "over 99.9%", "0.0%": "under 0.1%"}.get(chance, chance)
    mean, lower, upper = (
        f"{UNIT * c:+.0f}" if fit.constants else f"{c:+.4f}" for c in (gap.mean, gap.lower, gap.upper)
    )
    if math.isnan(gap.p_first_higher):
        both = f'"{gap.first}" and "{gap.second}" both play {fit.beyond(gap.first)}'
        return f"{both}, where the scale cannot tell players apart."
    if math.isnan(gap.mean):
        bound = f"at most {upper}" if math.isnan(gap.lower) else f"at least {lower}"
        return (
            f'"{gap.first}" less "{gap.second}": {bound} Elo, as far as the scale reaches. '
            f"The chance that the first is higher is {chance}."
        )
    return (
        f'"{gap.first}" less "{gap.second}": {mean}{" Elo" if fit.constants else ""} '
        f"({INTERVAL:.0%} interval {lower} to {upper}). The chance that the first is higher is {chance}."
    )


def _show_groups(groups: pd.DataFrame, scale: EloScale | None) -> None:
    if scale is None:
        return show_figures(groups)
    show_elos(groups.filter(["group", *ELO_COLUMNS, "gaussian_c", "gaussian_sd", "games", "moves"]), scale)
    if "gaussian_c" in groups:
        output.say(
            "\nGaussian c is the papers' competence, from 0.5 (random) to 1 (always the engine's move)."
        )
    return None


def _about(fit: "CompetenceFit", failures: list[str]) -> dict[str, Any]:
    learned = {name: fit.draws(name) for name in fit.learned}
    return {
        "hierarchical": fit.hierarchical,
        "parameters": {name: {"mean": draws.mean(), "sd": draws.std()} for name, draws in learned.items()},
        "seed": fit.sampling.seed,
        "diagnostics": {"ok": not failures} | asdict(fit.diagnostics),
        "warnings": [*fit.warnings, *failures],
    }
