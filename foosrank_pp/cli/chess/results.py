"""What the chess commands write: files, tables and JSON."""

import math
import sys
from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

import foosrank_pp as fr
from foosrank_pp.chess.human.constants import UNIT
from foosrank_pp.chess.human.scale import PoolScale
from foosrank_pp.chess.moves import Basis
from foosrank_pp.cli import output
from foosrank_pp.cli.chess.options import FitOut
from foosrank_pp.cli.options import FormatOption
from foosrank_pp.cli.plot_option import Plot, require_plot, save_plot
from foosrank_pp.games.scale import INTERVAL
from foosrank_pp.support.errors import InputError
from foosrank_pp.support.files import require_writable

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from foosrank_pp.chess.posterior.fit import CompetenceFit, Difference

ELO_COLUMNS = ["elo", "elo_sd", "elo_lower", "elo_upper", "beyond"]


def show_data(form: output.Format, basis: Basis, rows: pd.DataFrame, document: Mapping[str, Any]) -> bool:
    """As `output.show_data`, with the basis stated in either form."""
    stated = asdict(basis.judge) | {"skip_opening": basis.skip_opening}
    if basis.constants and basis.scale:
        stated["scale"] = basis.constants.label | asdict(basis.scale)
        rows = rows.assign(scale=basis.scale.name)
    if form is output.Format.csv:
        output.tell(str(basis))
    return output.show_data(form, rows.assign(skip_opening=basis.skip_opening), {**document, **stated})


def warn_further(warnings: tuple[str, ...], already: tuple[str, ...]) -> None:
    output.warn(*(text for text in warnings if text not in already))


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
        show: Callable[[], None],
        rows: pd.DataFrame,
        document: Mapping[str, Any],
        page: Path | None = None,
    ) -> None:
        """Save and draw a fit. Then `show` its tables, or write a command's CSV `rows` or JSON `document`."""
        if self.out:
            fit.save(self.out)
            output.tell(f"Saved {self.out}")
        save_plot(self.plot, figure)
        if page:
            fr.write_report(fit, page)
            output.tell(f"Saved {page}")
        learned = {
            name: {"mean": fit.draws(name).mean(), "sd": fit.draws(name).std()} for name in fit.learned
        }
        document = {
            "likelihood": fit.likelihood,
            "groups": fit.groups(),
            **document,
            "hierarchical": fit.hierarchical,
            "parameters": learned,
            "seed": fit.sampling.seed,
            "diagnostics": {"ok": not fit.failures} | asdict(fit.diagnostics),
            "warnings": [*fit.warnings, *fit.failures],
        }
        if not show_data(self.form, fit.choices.basis, rows, document):
            model = "a c for each game" if fit.hierarchical else "a single c"
            heading = f"Competence under the {fit.likelihood} likelihood, with {model}."
            output.say("The Elo at which the moves were played." if fit.scale else heading)
            output.say(f"{fit.choices.basis}\nLower to upper is the {INTERVAL:.0%} interval.\n")
            show()
        output.warn(*fit.failures)
        if fit.failures:
            sys.exit(output.CHECK_FAILED)


def show_groups(groups: pd.DataFrame, scale: PoolScale | None, *paragraphs: str) -> None:
    if scale:
        show_elos(
            groups.filter(["group", *ELO_COLUMNS, "gaussian_c", "gaussian_sd", "games", "moves"]), scale
        )
    else:
        show_figures(groups)
    if "gaussian_c" in groups:
        output.say(
            "\nGaussian c is the papers' competence, from 0.5 (random) to 1 (always the engine's move)."
        )
    for paragraph in paragraphs:
        output.say(f"\n{paragraph}")


def show_elos(table: pd.DataFrame, scale: PoolScale) -> None:
    """A table with the columns of `PoolScale.columns`. Columns that say nothing are left out."""
    shown = scale.in_words(table).drop(columns=table.filter(like="beyond").columns)
    shown = shown.replace("", None).dropna(axis="columns", how="all")
    shown = shown.rename(columns=lambda name: name.removeprefix("elo_"))
    formats = {"rating": ".0f", "gaussian_c": ".3f", "gaussian_sd": ".3f", "p": ".2g", "p_adjusted": ".2g"}
    output.show_table(shown, formats, right=("elo", "sd", "lower", "upper", "expected"))


def show_figures(frame: pd.DataFrame, decimals: int = 4) -> None:
    output.show_table(frame, {str(column): f".{decimals}f" for column in frame.select_dtypes("float")})


def describe_difference(gap: "Difference", fit: "CompetenceFit") -> str:
    if math.isnan(gap.p_first_higher):
        both = f'"{gap.first}" and "{gap.second}" both play {fit.beyond(gap.first)}'
        return f"{both}, where the scale cannot tell players apart."
    mean, lower, upper = (
        f"{UNIT * c:+.0f}" if fit.scale else f"{c:+.4f}" for c in (gap.mean, gap.lower, gap.upper)
    )
    size = f"{mean}{' Elo' if fit.scale else ''} ({INTERVAL:.0%} interval {lower} to {upper})"
    if math.isnan(gap.mean):
        bound = f"at most {upper}" if math.isnan(gap.lower) else f"at least {lower}"
        size = f"{bound} Elo, as far as the scale reaches"
    chance = f"{gap.p_first_higher:.1%}"
    chance = {"100.0%": "over 99.9%", "0.0%": "under 0.1%"}.get(chance, chance)
    return f'"{gap.first}" less "{gap.second}": {size}. The chance that the first is higher is {chance}.'
