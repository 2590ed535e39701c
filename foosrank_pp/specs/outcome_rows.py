"""Every outcome, with its predictors and parameters: one row each."""

from dataclasses import dataclass
from typing import Literal

from foosrank_pp.specs.priors import log_normal
from foosrank_pp.specs.terms import HINT, STRONG, Parameter


@dataclass(frozen=True)
class OutcomeRow:
    """`name` is the file of its declaration and of its twin."""

    name: str
    formula: str
    observes: Literal["score", "margin", "result", "finishing order"]
    parameters: tuple[Parameter, ...] = ()
    """A parameter with the role "always" is in every model with this outcome."""
    predictors: tuple[str, ...] = ("difference",)
    counts_goals: bool = False
    """Whether scores must be whole numbers."""
    draw_parameter: str | None = None
    """Learned only where the log has draws."""
    with_draws: str = ""
    """What `draw_parameter` adds to the formula."""


_DRAW_WEIGHT = Parameter("draw_weight", log_normal(0.3, 1.5), "draws per win between equals", points=0)

OUTCOME_ROWS = {
    row.name: row
    for row in (
        OutcomeRow(
            "race", "each goal is A's with chance 1 / (1 + 2^(−difference / 455))", "score", counts_goals=True
        ),
        OutcomeRow(
            "goals",
            "goals of A, B ~ Poisson(base_rate × 2^((total ± difference) / 910))",
            "score",
            predictors=("difference", "total"),
            counts_goals=True,
            parameters=(
                Parameter(
                    "base_rate", log_normal(3, 1.5), "a side's usual score between equals", "always", points=0
                ),
                Parameter(
                    "dispersion",
                    log_normal(0.05, 1.2),
                    "extra scatter in goals: their variance is the mean plus this times its square",
                    points=0,
                    joins="goals",
                    evidence=STRONG,
                    is_sd=False,
                ),
                Parameter(
                    "draw_excess",
                    log_normal(0.05, 1),
                    "odds that a game one goal apart ends level instead",
                    points=0,
                    joins="goals",
                    evidence=HINT,
                    is_sd=False,
                ),
                Parameter(
                    "ties_standing",
                    log_normal(0.03, 1.5),
                    "odds that a level game is left as a draw, and not settled by one more goal",
                    points=0,
                ),
            ),
        ),
        OutcomeRow(
            "margin",
            "blowout × asinh(margin / blowout) ~ Normal(noise × difference / 299.6, noise)",
            "margin",
            parameters=(
                Parameter(
                    "noise",
                    log_normal(1, 0.7),
                    "typical luck in a winning margin, in units of the score",
                    "always",
                    points=0,
                ),
                Parameter(
                    "blowout",
                    log_normal(3, 1),
                    "margins beyond this count for less and less",
                    "always",
                    points=0,
                ),
                Parameter(
                    "tie_width",
                    log_normal(0.3, 1.5),
                    "a margin within this many steps of level is a draw",
                    "always",
                    points=0,
                ),
            ),
        ),
        OutcomeRow(
            "logistic",
            "A's expected score is 1 / (1 + 10^(−difference / 400))",
            "result",
            draw_parameter="draw_weight",
            parameters=(_DRAW_WEIGHT,),
            with_draws="a draw is half a win, and P(draw)² = draw_weight² × P(win) × P(loss)",
        ),
        OutcomeRow(
            "davidson",
            "A wins a decisive game with chance 1 / (1 + 10^(−difference / 400))",
            "result",
            draw_parameter="draw_weight",
            parameters=(_DRAW_WEIGHT,),
            with_draws="P(draw)² = draw_weight² × P(win) × P(loss)",
        ),
        OutcomeRow(
            "probit",
            "the gap in performance is Normal(difference, 315.1), and A wins if it is above 0",
            "result",
            draw_parameter="draw_margin",
            with_draws="but a gap within draw_margin of 0 is a draw",
            parameters=(
                Parameter("draw_margin", log_normal(60, 1.2), "a performance gap below this is a draw"),
            ),
        ),
        OutcomeRow(
            "placings",
            "each place goes to one of those left, in proportion to 10^(strength / 400)",
            "finishing order",
        ),
    )
}
