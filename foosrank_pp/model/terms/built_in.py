"""The list of built-in terms."""

from collections.abc import Callable, Sequence

from foosrank_pp.model.terms.base import Term
from foosrank_pp.model.terms.clusters import Clusters
from foosrank_pp.model.terms.columns import TermColumn
from foosrank_pp.model.terms.effects import Categories, Covariate, Curve
from foosrank_pp.model.terms.fading import Form, Pace, ScoringDrift, SideDrift
from foosrank_pp.model.terms.founders import Founders
from foosrank_pp.model.terms.judges import Judges, Leanings
from foosrank_pp.model.terms.margins import SecondMargin
from foosrank_pp.model.terms.odds import Odds
from foosrank_pp.model.terms.offsets import Offsets
from foosrank_pp.model.terms.practice import Growth, Plateau
from foosrank_pp.model.terms.rust import Rust
from foosrank_pp.model.terms.scoring_trend import ScoringTrend
from foosrank_pp.model.terms.sharpness import Factors
from foosrank_pp.model.terms.sides import ShortHanded, Side
from foosrank_pp.model.terms.start import Newcomers, Start
from foosrank_pp.model.terms.tiers import Tier
from foosrank_pp.model.terms.walk import Walk

TERMS: tuple[Term, ...] = (
    Walk(), Form(), Growth(), Plateau(), Rust(), Founders(), Side(), SideDrift(), ShortHanded(),
    ScoringTrend(), ScoringDrift(), Pace(),
)  # fmt: skip
"""Each joins a model when a parameter of its own is asked for, or offered by the log."""

FROM_COLUMNS: dict[str, Sequence[Callable[[TermColumn], Term]]] = {
    "effect": [Covariate.of],
    "curve": [Curve.of],
    "skill_by": [Offsets.skill_by],
    "group": [Offsets.group],
    "sharpness": [Factors.of],
    "margin": [SecondMargin.of],
    "odds": [Odds.of],
    "cluster": [Clusters.of],
    "judge": [Leanings.of, Judges.of],
}
"""By the setting that names the column."""

KINDS: tuple[type[Term], ...] = (
    *map(type, TERMS), Start, Newcomers, Tier, Covariate, Categories, Curve, Offsets, Factors,
    SecondMargin, Odds, Clusters, Leanings, Judges,
)  # fmt: skip
"""All that a saved fit may hold. Their names and fields are a stored format."""
