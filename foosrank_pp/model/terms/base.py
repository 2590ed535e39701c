"""The kinds of term. Ours and a user's own are subclasses of these alike.

Each has a declaration in PyMC and, beside it, a twin in NumPy that shares no arithmetic with it. Where the
twin is left out, it is derived from the declaration. Both serve any games, past or future.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, Self

import numpy as np
import pandas as pd

from foosrank_pp.games.columns import numbers_of
from foosrank_pp.games.logs import Games, Log
from foosrank_pp.games.timeline import Steps
from foosrank_pp.model.parameters import Facts, Values
from foosrank_pp.model.parts import Part
from foosrank_pp.model.symbols import Nodes, Symbolic
from foosrank_pp.support.arrays import Floats
from foosrank_pp.support.errors import InputError

type Predictor = Literal["skill", "difference", "total"]
"""Where a term acts: in a player's rating, on a game's difference (or an entrant's strength) without being
part of any rating, or on a game's total."""

type Keys = Literal["player", "player and level", "level", "pair", "home", "league"]

FIXED_SD = 0.01
"""Of each step in a rating that is fixed. A density needs some width."""


class Levels(NamedTuple):
    """A term's table: a column of draws for each level."""

    labels: Any
    draws: Floats
    meaning: str
    neutral: float = 0.0


@dataclass(frozen=True, kw_only=True)
class Term(Part):
    """It is in a model when the first of its parameters is."""

    exempt: tuple[str, ...] = ()
    """For a term in skill, the players to whom it does not apply."""

    if TYPE_CHECKING:

        @property
        def predictor(self) -> Predictor: ...

        @property
        def column(self) -> str | None: ...

    else:
        predictor, column = "difference", None

    describes_newcomers = False
    """Whether a starting rating takes its place."""
    has_levels = False
    """Whether its column holds names, which a forecast must spell as the log does."""
    in_forecasts = True
    """Whether a forecast needs its column."""

    def suits(self, facts: Facts) -> bool:
        """For a built-in one: whether it can apply to this log at all."""
        return True

    def objection(self, facts: Facts, has_total: bool) -> str | None:
        """For a user's own: why it cannot join this model."""
        if self.predictor not in ("skill", "difference", *(["total"] if has_total else [])):
            return 'must have the predictor "skill" or "difference", or "total" in the goals model'
        return None

    def on(self, facts: Facts) -> Self:
        """With whatever it takes from this log."""
        return self

    def numbers(self, games: Log) -> Floats:
        """Its column's numbers, NaN where blank: one for each game or entrant, or for a pair a row of two."""
        numbers = numbers_of(games, str(self.column))
        return numbers.reshape(-1, 2) if self.is_paired(games) else numbers

    def is_paired(self, games: Log) -> bool:
        return isinstance(games, Games) and self.column in games.side_columns

    def coefficients(self, values: Values) -> list[Any]:
        """The values of its parameters in order. A term without any is an offset, with coefficient 1."""
        return [values[parameter.name] for parameter in self.parameters] or [1.0]

    @property
    def vectors(self) -> Mapping[str, tuple[Floats, Floats]]:
        """Further variables that it declares, each with the means and sds of a normal approximation."""
        return {}

    @property
    def starts(self) -> Mapping[str, Floats]:
        """Where its free variables lie in the posterior, if that is far from their priors' centres."""
        return {}

    def table(self, draws: Floats) -> Levels | None:
        """From a column of draws for each parameter, or of its vector; None where they speak for
        themselves."""
        return None

    def lengthened(self) -> Self:
        """If it guesses at what came before the log: with a longer past, which the games may prefer."""
        return self


@dataclass(frozen=True, kw_only=True)
class Effect(Term):
    """Columns of data times coefficients."""

    def declare(self, where: Any, parameters: Values) -> Symbolic:
        """The points added. `where` is the players' `Nodes` for a term in skill, and otherwise the log."""
        raise NotImplementedError

    def columns(self, where: Any) -> list[Floats]:
        """The twin: what one unit of each parameter adds, for the players' `Steps` or for the log."""
        names, in_skill = [parameter.name for parameter in self.parameters], isinstance(where, Steps)
        size = len(where) if in_skill or isinstance(where, Games) else len(where.side_sizes)
        # A typical game, as on the page, has no value in the column.
        blank = False if in_skill else self._blank(where, size)

        def at(point: Floats) -> Floats:
            (points,) = self.evaluated(
                lambda given: [self.declare(Nodes(where) if in_skill else where, given)],
                dict(zip(names, point, strict=True)),
                where,
            )
            if points.shape not in ((), (size,)) or not (np.isfinite(points) | blank).all():
                raise InputError(f"Your effect {self.name!r} must give one finite number for each row.")
            return np.nan_to_num(np.broadcast_to(points, size))

        columns, probe = [*map(at, np.eye(len(names)))], -2.0 - np.arange(len(names))
        if names and not np.allclose(at(probe), probe @ columns):
            raise InputError(
                f"Your effect {self.name!r} must be a sum of parameters times data. Write any other as an "
                f"OwnTerm."
            )
        return columns or [at(probe)]

    def _blank(self, games: Log, size: int) -> Any:
        cells = {**games.game_columns, **games.side_columns}.get(str(self.column), np.zeros(size))
        return pd.isna(cells).reshape(size, -1).any(axis=1) if len(cells) % size == 0 else False

    def objection(self, facts: Facts, has_total: bool) -> str | None:
        if (problem := super().objection(facts, has_total)) or self.predictor == "skill":
            return problem
        log, points = facts.log, {parameter.name: 1.0 for parameter in self.parameters}
        whole = np.array(Effect.columns(self, log))
        if not np.isfinite(self.evaluated(lambda given: [self.declare(log, given)], points, log)).all():
            return "gives no number where its column is blank. Fill the blanks, in the log or in `declare`"
        later = np.array(Effect.columns(self, log.select(np.arange(len(log) // 2, len(log)))))
        if not np.allclose(later, whole[:, -later.shape[1] :]):
            return (
                "depends on other rows, as a column's mean does, so a forecast would not get the same "
                "values. Use a constant, or work the column out beforehand"
            )
        if self.has_twin and not np.allclose(self.columns(log), whole):
            return "has `columns` that disagree with its `declare`"
        return None

    @property
    def has_twin(self) -> bool:
        return type(self).columns is not Effect.columns


@dataclass(frozen=True, kw_only=True)
class Latent(Term):
    """A Gaussian chain for each key: x = kept × previous + Normal(0, variance)."""

    static: bool = False
    """It has one node for each key."""

    if TYPE_CHECKING:

        @property
        def keys(self) -> Keys: ...

    else:
        predictor, keys = "skill", "player"

    slow = False
    """It moves by the quarter, and not with the model's period."""
    transient = False
    """Its keys never come again: a forecast draws new ones, and a fit shows none."""

    def objection(self, facts: Facts, has_total: bool) -> str | None:
        if self.predictor == "skill" and not (facts.moves and self.keys == "player"):
            return 'is part of skill, so it needs the keys "player", a log with dates and a drift above 0'
        return super().objection(facts, has_total)

    def declare(self, nodes: Nodes, parameters: Values) -> tuple[Symbolic, Symbolic]:
        """Each node's share kept, which is 0 at a first node, and its variance."""
        raise NotImplementedError

    def transition(self, steps: Steps, values: Values) -> tuple[Floats, Floats]:
        """The twin of `declare`."""
        found = self.evaluated(
            lambda given: self.declare(Nodes(steps), given), self.own_values(values), steps
        )
        kept, variance = (part + np.zeros(len(steps)) for part in found)
        if (kept[..., steps.is_first] != 0).any() or not (variance >= 0).all():
            raise InputError(
                f"Your dynamics {self.name!r} must keep nothing at a first node, as in kept * (1 - "
                "nodes.is_first), and add no negative variance."
            )
        return kept, variance

    @property
    def has_twin(self) -> bool:
        return type(self).transition is not Latent.transition

    @property
    def variable(self) -> str:
        """Its name in PyMC, with a value at every node."""
        return f"{self.name}_offset"

    @property
    def current(self) -> str:
        """The name of its value for each key in the log's last period."""
        return f"current_{self.variable}"

    @property
    def meaning(self) -> str:
        """Of the values in its table."""
        usual = "the league's usual scoring" if self.predictor == "total" else "players' own ratings"
        return f"points on top of {usual}"

    @property
    def key_dim(self) -> str:
        return "player" if self.keys == "player" else f"{self.name}_key"

    @property
    def node_dim(self) -> str:
        return "node" if self.predictor == "skill" else f"{self.name}_node"


@dataclass(frozen=True, kw_only=True)
class Sharpness(Term):
    """A factor on a game's whole difference."""

    def declare(self, games: Log, parameters: Values) -> Symbolic:
        raise NotImplementedError

    def factor(self, games: Log, values: Values) -> Floats:
        """The twin of `declare`."""
        return self.evaluated(lambda given: [self.declare(games, given)], self.own_values(values), games)[0]

    @property
    def has_twin(self) -> bool:
        return type(self).factor is not Sharpness.factor

    def refitted(self, games: Log, difference: Floats, slope: Floats, curvature: Floats) -> Self:
        """With better `vectors`, given each game's difference before it and its log likelihood's
        derivatives."""
        return self


@dataclass(frozen=True, kw_only=True)
class Measurement(Term):
    """A second observation of a game's difference, used for learning and never for that game's forecast.

    `given` holds "difference", the parameters by name, and any `conditions`.
    """

    in_forecasts = False

    def objection(self, facts: Facts, has_total: bool) -> str | None:
        if not isinstance(facts.log, Games) or not self.column:
            return "measures two-sided games, and needs a `column`"
        return None if np.isfinite(self.observed(facts.log)).any() else "measures none of the games"

    def observed(self, games: Games) -> Floats:
        """A number for each game, NaN where it was not measured: the column's, or of a pair A's less B's."""
        numbers = self.numbers(games)
        return numbers if numbers.ndim == 1 else numbers[:, 0] - numbers[:, 1]

    def with_observed(self, games: Games, drawn: Floats) -> Games:
        """The log with its column rewritten so that `observed` gives these."""
        name = str(self.column)
        if not self.is_paired(games):
            return replace(games, game_columns={**games.game_columns, name: drawn})
        pair = np.maximum(np.outer(drawn, [1, -1]), 0)
        return replace(games, side_columns={**games.side_columns, name: pair.ravel()})

    def conditions(self, games: Games) -> dict[str, Floats]:
        """Whatever else it depends on, with a value for each game."""
        return {}

    def logp(self, observed: Symbolic, given: Values) -> Symbolic:
        raise NotImplementedError

    def draw(self, rng: np.random.Generator, given: Values) -> Floats:
        raise NotImplementedError

    def gaussian(self, games: Games, values: Values) -> Floats:
        """The twin: rows P, h and k of each log density as −P d² / 2 + h d + k; 0 where it was not measured.

        Derived, it is exact for a normal measurement, and for any other is taken at its mode.
        """
        observed, step = self.observed(games), 20.0
        measured = np.isfinite(observed)
        filled = np.where(measured, observed, observed[measured.argmax()])
        known = self.own_values(values) | self.conditions(games)
        centre = np.zeros(len(games))
        for _ in range(8):
            ((below, here, above),) = self.evaluated(
                lambda given: [self.logp(filled, given)],
                known | {"difference": centre + step * np.c_[-1:2]},
                games,
            )
            precision = np.maximum(2 * here - below - above, 0) / step**2
            slope, at = (above - below) / (2 * step), centre
            # A measurement that has no mode is taken where a wide prior would put one.
            centre = at + np.clip((slope - at / 1000**2) / (precision + 1000**-2), -300, 300)
            if np.abs(centre - at).max() < 1:
                break
        rows = precision, slope + precision * at, here - slope * at - precision * at**2 / 2
        return np.where(measured, rows, 0.0)

    @property
    def has_twin(self) -> bool:
        return type(self).gaussian is not Measurement.gaussian


def normal_factor(observed: Floats, slope: float, noise: float) -> Floats:
    """As `Measurement.gaussian` gives it, for observed ~ Normal(slope × d, noise)."""
    score, rate = observed / noise, slope / noise
    constant = -(score**2) / 2 - np.log(noise * np.sqrt(2 * np.pi))
    return np.asarray(np.nan_to_num(np.array([rate**2 + 0 * score, rate * score, constant])))
