"""Every built-in term and named model: one row each."""

import math
from dataclasses import dataclass

from foosrank_pp.records.rules import LogKind
from foosrank_pp.specs.outcome_rows import OUTCOME_ROWS, OutcomeRow
from foosrank_pp.specs.priors import Prior, log_normal
from foosrank_pp.specs.terms import HINT, STRONG, Effect, Latent, Parameter, Term
from foosrank_pp.support.errors import InputError, near_matches

WALK = Latent(
    name="walk",
    kind="walk",
    predictor="skill",
    variable="skill",
    current="rating",
    formula="walk[player, t]",
    constants={"shortest_break": 50},
    parameters=(
        Parameter(
            "spread",
            log_normal(300, 0.7),
            "how far a newcomer typically is from the usual start",
            "spread",
            joins="skill",
        ),
        Parameter(
            "drift",
            log_normal(5, 1),
            "how far skill typically moves in a day; ten times that in 100 days",
            "drift",
        ),
        Parameter(
            "reversion",
            log_normal(0.1, 1),
            "how fast a lead over the average wears off, as a rate a year",
            "reversion",
            points=0,
            joins="years",
            evidence=STRONG,
            is_sd=False,
        ),
        Parameter(
            "season_jump",
            log_normal(50, 0.8),
            "how far skill typically moves between seasons",
            "jump",
            joins="seasons",
            evidence=HINT,
        ),
        Parameter(
            "start_spread",
            log_normal(100, 0.7),
            "how far starting ratings typically are from the truth",
            "start_spread",
        ),
    ),
)

TERMS: tuple[Term, ...] = (
    WALK,
    Latent(
        name="form",
        kind="form",
        predictor="skill",
        variable="short_term",
        current="current_form",
        formula="form[player, t]",
        constants={"days": 42.0},
        parameters=(
            Parameter(
                "form",
                log_normal(60, 0.8),
                "the typical size of a streak, which fades in six weeks",
                "sd",
                joins="long log",
                evidence=STRONG,
                costly=True,
            ),
        ),
    ),
    Effect(
        name="growth",
        kind="growth",
        predictor="skill",
        formula="growth × ln(1 + games played)",
        constants={"experience": {}},
        parameters=(
            Parameter(
                "growth",
                Prior(30, 60),
                "points gained with practice: 70% of this each time a player's games double",
                joins="long log",
                evidence=HINT,
                one_sided=True,
            ),
        ),
    ),
    Effect(
        name="plateau",
        kind="plateau",
        predictor="skill",
        formula="− plateau × ln(1 + games played / 30)",
        constants={"games": 30.0, "experience": {}},
        parameters=(
            Parameter(
                "plateau",
                Prior(0, 60),
                "how much of that gain ends after some 30 games",
                joins="long log",
                evidence=HINT,
                one_sided=True,
            ),
        ),
    ),
    Effect(
        name="rust",
        kind="rust",
        predictor="skill",
        formula="− rust × ln(1 + days away / 30)",
        constants={"days": 30.0},
        parameters=(
            Parameter(
                "rust",
                Prior(0, 50),
                "points lost on returning after seven weeks away",
                joins="long log",
                evidence=HINT,
                one_sided=True,
            ),
        ),
    ),
    Effect(
        name="founders",
        kind="founders",
        predictor="skill",
        formula="founders × [played in the first season]",
        constants={"founded": 0},
        parameters=(
            Parameter(
                "founders",
                Prior(0, 150),
                "points by which the first season's players lead those who joined later",
                joins="late joiners",
                offsets="growth",
                evidence=STRONG,
            ),
        ),
    ),
    Effect(
        name="side",
        kind="side",
        formula="side × [A is at home]",
        parameters=(
            Parameter("side", Prior(0, 150), "advantage of the home side (side A)", evidence=STRONG),
        ),
    ),
    Latent(
        name="side_drift",
        kind="form",
        keys="home",
        variable="side_shift",
        current="current_side_shift",
        period="quarter",
        formula="side_shift[t] × [A is at home]",
        constants={"days": 3650.0},
        parameters=(
            Parameter(
                "side_drift",
                log_normal(20, 0.8),
                "how far the home advantage typically strays over the years",
                "sd",
                joins="home",
                evidence=STRONG,
            ),
        ),
    ),
    Effect(
        name="short_handed",
        kind="short_handed",
        formula="− short_handed × [A is short, or −1 if B is]",
        parameters=(
            Parameter("short_handed", Prior(0, 200), "cost of playing a player short", joins="uneven"),
        ),
    ),
    Effect(
        name="scoring_trend",
        kind="scoring_trend",
        predictor="total",
        formula="− scoring_trend × (share of the log's span still to come)",
        parameters=(
            Parameter(
                "scoring_trend",
                Prior(0, 0.5),
                "log of the scoring rate on the last day over that on the first",
                points=0,
                joins="long log",
                evidence=STRONG,
            ),
        ),
    ),
    Latent(
        name="scoring_drift",
        kind="form",
        predictor="total",
        keys="league",
        variable="scoring_shift",
        current="current_scoring_shift",
        period="quarter",
        formula="scoring_shift[t]",
        constants={"days": 3650.0},
        parameters=(
            Parameter(
                "scoring_drift",
                log_normal(80, 0.8),
                "how far the league's scoring typically strays over the years; 910 would double it",
                "sd",
                joins="years",
                evidence=HINT,
            ),
        ),
    ),
    Latent(
        name="pace",
        kind="form",
        predictor="total",
        variable="pace_offset",
        current="current_pace",
        period="quarter",
        formula="pace[A, t] + pace[B, t]",
        constants={"days": 2920.0},
        parameters=(
            Parameter(
                "pace",
                log_normal(120, 0.8),
                "how far sides typically lean to attack or to defence",
                "sd",
                joins="goals",
                evidence=HINT,
            ),
        ),
    ),
)


def parameters_of(*owners: Term | OutcomeRow) -> dict[str, Parameter]:
    return {parameter.name: parameter for owner in owners for parameter in owner.parameters}


PARAMETERS = parameters_of(*TERMS, *OUTCOME_ROWS.values())

DYNAMICS = tuple(
    name
    for name, parameter in PARAMETERS.items()
    if parameter.joins in ("long log", "years", "seasons", "late joiners", "home")
)
"""What may change over time, beside the random walk."""

SCORING = (*(name for name, parameter in PARAMETERS.items() if parameter.joins == "goals"), "ties_standing")
"""What may join the Poisson model of goals."""

LOGITS_PER_POINT = math.log(10) / 400


@dataclass(frozen=True)
class Row:
    name: str
    outcome: str
    suits: tuple[LogKind, ...]
    summary: str
    dynamic: bool = True


_TWO_SIDED: tuple[LogKind, ...] = ("race", "timed", "results")

MODELS = {
    row.name: row
    for row in (
        Row("foosrank", "race", ("race",), "Poisson goals in a race to a target"),
        Row("goals", "goals", ("timed",), "goals counted until the clock stops"),
        Row("margin", "margin", ("timed",), "the difference in score, at any size of score"),
        Row("glicko", "logistic", _TWO_SIDED, "results under Elo's curve"),
        Row("bradley-terry", "logistic", _TWO_SIDED, "the same with static skill", dynamic=False),
        Row("thurstone", "probit", _TWO_SIDED, "results under the normal curve"),
        Row("davidson", "davidson", (), "results, with gaps measured in decisive games"),
        Row("placings", "placings", ("placings",), "finishing orders (Plackett-Luce)"),
    )
}


def row_named(name: str) -> Row:
    if name not in MODELS:
        hint = near_matches(str(name), MODELS)
        raise InputError(f"There is no model called {name!r}.{hint} Choose from: {', '.join(MODELS)}.")
    return MODELS[name]


def models_for(kind: LogKind) -> list[str]:
    """The models that suit a kind of log, the usual choice first."""
    return [name for name, row in MODELS.items() if kind in row.suits]
