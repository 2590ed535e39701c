"""An outcome: what is seen of a game, given its difference d = A − B and perhaps its total t.

Ours and a user's own are subclasses alike. `logp` and `draw` declare it. The rest is its twin, which is
derived from `logp` wherever a subclass leaves it out.
"""

from dataclasses import dataclass, replace
from typing import Any, ClassVar, Literal, NamedTuple, Self

import numpy as np
from scipy.special import softmax

from foosrank_pp.games.columns import numbers_of
from foosrank_pp.games.logs import Games
from foosrank_pp.games.rules import Rules
from foosrank_pp.model.outcomes import tabulated
from foosrank_pp.model.outcomes.quadrature import Evidence, compiled
from foosrank_pp.model.parameters import Values
from foosrank_pp.model.parts import Part
from foosrank_pp.model.priors import Prior
from foosrank_pp.model.symbols import Symbolic
from foosrank_pp.support.arrays import Floats, Integers
from foosrank_pp.support.errors import InputError

_MOST_ENUMERATED, _POINTS_AT_ONCE = 40_000, 10_000


class Stated(NamedTuple):
    """What the user has said of how games end."""

    target: int | None = None
    win_by_two: bool | None = None
    cap: int | None = None
    draw_probability: float | None = None


@dataclass(frozen=True)
class Ending:
    """How a game to be forecast starts and ends. Results-only outcomes ignore it."""

    target: int | Integers = 1
    win_by_two: bool = False
    cap: int | None = None
    score: tuple[int, int] = (0, 0)
    """The score so far, apart from any head start."""
    remaining: float = 1.0
    """The share of a timed game that is still to play."""
    head_start: tuple[Any, Any] = (0, 0)
    step: float = 1.0
    """The smallest difference between two scores."""

    def select(self, games: Any) -> "Ending":
        a, b = (_picked(goals, games) for goals in self.head_start)
        return replace(self, target=_picked(self.target, games), head_start=(a, b))


def _picked(value: Any, games: Any) -> Any:
    return value[games] if np.ndim(value) else value


def _score_step(games: Games) -> float:
    scores = np.concatenate([games.score_a, games.score_b])
    fits = (s for s in (1, 0.5, 0.1, 0.01, 0.001) if np.allclose(scores / s, np.round(scores / s), 0, 1e-6))
    return float(next(fits, 0.0001))


@dataclass(frozen=True, kw_only=True)
class Outcome(Part):
    """`given` holds "difference", "total" if a term acts on it, the parameters by name and any
    `conditions`."""

    head_start: str | None = None
    """The column of goals that each side was given."""
    rules: Rules | None = None
    step: float = 1.0
    """The smallest possible difference between two scores."""
    highest: int = 0
    """The log's highest score, in steps."""

    observes: ClassVar[Literal["score", "margin", "result", "grade", "finishing order"]] = "result"
    """A score is a pair of whole numbers, a margin is in steps of the score, and a result is +1, 0 or −1."""
    needs: ClassVar[tuple[str, ...]] = ()
    """The log's other columns that it reads."""
    has_total: ClassVar[bool] = False
    takes_head_start: ClassVar[bool] = False
    draw_parameter: ClassVar[str | None] = None
    """It is learned only where the log has draws."""
    with_draws: ClassVar[str] = ""
    """What `draw_parameter` adds to the formula."""
    evidence_source: ClassVar[Any] = staticmethod(tabulated.evidence)
    """An `Evidence` function that numba can compile, as a static method."""

    def on(self, games: Games, stated: Stated, notes: list[str]) -> Self:
        """With whatever it takes from this log."""
        if (
            self.observes == "score"
            and (halves := np.flatnonzero(games.score_a % 1 + games.score_b % 1)).size
        ):
            raise InputError(
                f"This model counts goals, but the scores at {games.locate(halves)} are not whole "
                "numbers. For wins, draws and losses use glicko; for other scores, margin."
            )
        if stated.draw_probability == 0 and len(drawn := np.flatnonzero(games.result == 0)):
            raise InputError(
                f"Draws are set to be impossible, but there is one at {games.locate(drawn)}. "
                "Correct the score, or leave out `draw_probability=0`."
            )
        step = _score_step(games) if self.observes == "margin" else 1.0
        return self.changed(step=step, highest=int(max(games.score_a.max(), games.score_b.max()) / step))

    def priors(self, games: Games, stated: Stated) -> dict[str, float | Prior]:
        """Of the parameters that it has on this log whatever the games say."""
        found: dict[str, float | Prior] = {p.name: p.prior for p in self.parameters if not p.setting}
        if (name := self.draw_parameter) and stated.draw_probability:
            found[name] = self.for_draws(stated.draw_probability)
        elif name and not (games.result == 0).any():
            del found[name]
        return found

    def for_draws(self, chance: float) -> float:
        """The value of `draw_parameter` at which this share of games between equals is drawn."""
        raise InputError(f"The {self.name} outcome takes no `draw_probability`.")

    def observed(self, games: Games) -> Integers:
        if self.observes == "score":
            return np.column_stack([games.score_a, games.score_b]).astype(np.int64)
        steps = np.round(np.abs(games.score_a - games.score_b) / self.step).astype(np.int64)
        return np.asarray(games.result * (np.maximum(steps, 1) if self.observes == "margin" else 1), np.int64)

    def with_observed(self, games: Games, drawn: Integers) -> Games:
        """The log with these observations. Under a margin, the loser's score stays as it was."""
        if self.observes == "score":
            return replace(games, score_a=drawn[:, 0].astype(float), score_b=drawn[:, 1].astype(float))
        if self.observes != "margin":
            return replace(games, score_a=(1 + np.sign(drawn)) / 2, score_b=(1 - np.sign(drawn)) / 2)
        low = np.maximum(np.minimum(games.score_a, games.score_b), self.head_starts(games).max(axis=0))
        a, b = low + np.maximum(np.outer([1, -1], drawn * self.step), 0)
        return replace(games, score_a=a, score_b=b)

    def head_starts(self, games: Games) -> Floats:
        """The goals given to A and to B, as two rows. A single column is A's, or if negative B's."""
        if (name := self.head_start) is None or name not in {*games.game_columns, *games.side_columns}:
            return np.zeros((2, len(games)))
        given = np.nan_to_num(numbers_of(games, name))
        return given.reshape(-1, 2).T if name in games.side_columns else np.maximum([given, -given], 0)

    def ending(self, games: Games) -> Ending:
        """For each game, what was known beforehand."""
        a, b = self.head_starts(games) if self.head_start else (0, 0)
        return Ending(head_start=(a, b), step=self.step)

    def conditions(self, games: Games) -> dict[str, Any]:
        """Whatever else the declaration depends on, with a value for each game."""
        return {}

    def logp(self, observed: Symbolic, given: Values) -> Symbolic:
        """Each game's log probability, normalised over all that could have been observed."""
        raise NotImplementedError

    def draw(self, rng: np.random.Generator, given: Values) -> Any:
        """An observation for each game, in NumPy; for a score, A's goals and B's."""
        raise NotImplementedError

    @property
    def has_twin(self) -> bool:
        return self.evidence_source is not tabulated.evidence

    @property
    def evidence(self) -> Evidence:
        return compiled(self.evidence_source)

    def _declared(self, observed: Integers, difference: Floats, values: Values, where: Any) -> Floats:
        """The log probability of each observation (rows) at each difference (columns)."""
        cells = tuple(observed.T[..., None]) if observed.ndim == 2 else observed[:, None]
        given = {name: np.reshape(value, (1, -1)) for name, value in self.own_values(values).items()}
        given["difference"] = np.reshape(difference, (1, -1))
        (logs,) = self.evaluated(lambda symbols: [self.logp(cells, symbols)], given, where)
        return np.nan_to_num(logs, nan=-np.inf, neginf=-np.inf)

    def arguments(self, games: Games, values: Values) -> Any:
        """The numbers by which `evidence` knows each game, as columns."""
        distinct, which = np.unique(self.observed(games), axis=0, return_inverse=True)
        logs = self._declared(distinct, tabulated.KNOTS, values, games)
        if len(impossible := np.flatnonzero(np.isinf(logs[which, len(tabulated.KNOTS) // 2]))):
            raise InputError(
                f"Your outcome {self.name!r} gives no chance to the game at {games.locate(impossible[:5])}."
            )
        floor = np.where(np.isfinite(logs), logs, 0).min(axis=1, keepdims=True)
        return tabulated.rows_of(np.maximum(logs, floor))[which].T

    def _possible(self) -> Integers:
        """Every observation worth listing."""
        reach = np.arange(2 * self.highest + 15)
        if len(reach) ** (1 + (self.observes == "score")) > _MOST_ENUMERATED:
            raise InputError(
                f"These scores are too high to list, so your outcome {self.name!r} needs its own `results`."
            )
        if self.observes == "score":
            return np.column_stack(np.divmod(np.arange(len(reach) ** 2), len(reach)))
        return np.r_[-reach[:0:-1], reach] if self.observes == "margin" else np.array([1, 0, -1])

    def results(self, difference: Floats, values: Values, ending: Ending) -> Floats:
        """Chances of A winning, a draw and B winning, along a new first axis."""
        possible, points = self._possible(), np.ravel(difference)
        if on_a_grid := points.size > 1000 and not any(map(np.ndim, self.own_values(values).values())):
            points = np.linspace(points.min(), points.max() + 1, 1000)
        signs = np.sign(possible @ [1, -1] if possible.ndim == 2 else possible)
        chances = (signs == np.c_[1:-2:-1]) @ np.exp(self._declared(possible, points, values, type(self)))
        chances /= np.maximum(chances.sum(axis=0), 1e-300)
        found = [np.interp(difference, points, row) for row in chances] if on_a_grid else chances
        return np.reshape(found, (3, *np.shape(difference)))

    def scores(self, difference: Floats, values: Values, ending: Ending) -> tuple[Integers, Integers, Floats]:
        """Every final score worth listing, and its chance over equally likely differences.

        The score so far is evidence about the difference, and is weighed as such.
        """
        if self.observes != "score" or self.has_twin:
            return np.zeros(0, np.int64), np.zeros(0, np.int64), np.zeros(0)
        if ending.remaining != 1:
            raise InputError(f"Your outcome {self.name!r} knows only whole games. Leave out `score`.")
        possible = self._possible()
        chances = np.exp(self._declared(possible, difference, values, type(self))).mean(axis=1)
        return possible[chances > 1e-14, 0], possible[chances > 1e-14, 1], chances[chances > 1e-14]

    def first_guess(self, games: Games) -> dict[str, float]:
        """Where to start learning, for parameters that may lie far from their priors' centres.

        Without a twin, these are the likeliest values if all players were equal.
        """
        if self.has_twin or not self.parameters:
            return {}
        from scipy.optimize import minimize

        distinct, which = np.unique(self.observed(games), axis=0, return_inverse=True)
        counts = np.bincount(which.ravel(), games.repeats)

        def at(scores: Floats) -> dict[str, float]:
            return {p.name: float(p.prior.value(z)) for p, z in zip(self.parameters, scores, strict=True)}

        def loss(scores: Floats) -> float:
            logs = self._declared(distinct, np.zeros(1), at(scores), games)[:, 0]
            return float(scores @ scores / 2 - counts @ np.maximum(logs, -1e9))

        bounds = [(-6, 6)] * len(self.parameters)
        return at(minimize(loss, np.zeros(len(bounds)), method="Powell", bounds=bounds).x)

    def log_constant(self, games: Games, values: Values) -> Any:
        """What `evidence` leaves out of each game's log probability."""
        return 0.0

    def median_margin(self, difference: Floats, values: Values) -> float | None:
        """For an outcome that knows margins but lists no scores."""
        return None

    def handicap(self, difference: Floats, values: Values, ending: Ending) -> int | None:
        """The head start that brings the game closest to even: positive for A, negative for B."""
        margin = self.median_margin(difference, values)
        return None if margin is None else -round(margin)

    def information(self, difference: float, values: Values, ending: Ending) -> float:
        """Fisher's information about the difference, in one game's observation."""

        def root_chances(at: float) -> dict[tuple[int, int], float]:
            x, y, chances = self.scores(np.array([at]), values, ending)
            if len(chances) == 0:
                x, y, chances = np.arange(3), np.arange(3), self.results(np.array([at]), values, ending)[:, 0]
            return dict(zip(zip(x, y, strict=True), np.sqrt(chances), strict=True))

        low, high = root_chances(difference - 1), root_chances(difference + 1)
        return sum((high[key] - low[key]) ** 2 for key in low.keys() & high.keys())

    def styles(self, skill: Floats, pace: Floats) -> dict[str, tuple[str, Floats]]:
        """What players' skills and their parts in the total come to in the sport, each with its meaning."""
        return {}

    def resolution(self, values: Values, ending: Ending) -> Any:
        """A step in the difference over which `results` is smooth."""
        return 80.0

    def forecast(self, mean: Floats, variance: Floats, values: Values, ending: Ending) -> Floats:
        """`results` for normally distributed differences."""
        sd = np.sqrt(np.maximum(variance, 0))
        # Each game's grid depends on that game alone, so no forecast can feel another game.
        fineness = np.ceil(np.log2(np.clip(sd / self.resolution(values, ending), 2, 128)))
        chances = np.zeros((3, len(mean)))
        for level in np.unique(fineness):
            games = np.flatnonzero(fineness == level)
            points = np.linspace(-7, 7, 14 * 2 ** int(level) + 1)
            weights = softmax(-(points**2) / 2)
            for some in np.array_split(games, -(-len(games) * len(points) // _POINTS_AT_ONCE)):
                each = np.repeat(some, len(points))
                at = mean[each] + np.tile(points, len(some)) * sd[each]
                theirs = {name: _picked(value, each) for name, value in values.items()}, ending.select(each)
                chances[:, some] = self.results(at, *theirs).reshape(3, len(some), -1) @ weights
        return chances
