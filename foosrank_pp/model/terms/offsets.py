"""An offset for each key, from Normal(0, spread²), which may then follow a random walk."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from foosrank_pp.games.columns import member_levels
from foosrank_pp.games.logs import Games, Log
from foosrank_pp.games.timeline import Steps
from foosrank_pp.model.parameters import Parameter, Values
from foosrank_pp.model.priors import log_normal
from foosrank_pp.model.symbols import Nodes, Symbolic
from foosrank_pp.model.terms.base import Keys, Latent, Term
from foosrank_pp.model.terms.columns import FromColumn, TermColumn
from foosrank_pp.support.arrays import Floats
from foosrank_pp.support.errors import InputError

_MOST_OFFSETS = 200


@dataclass(frozen=True, kw_only=True)
class Offsets(FromColumn, Latent):
    """Its parameters are the spread and perhaps the drift."""

    keys: Keys

    predictor, has_levels = "difference", True

    @classmethod
    def skill_by(cls, column: TermColumn) -> Term:
        name, header, log = column.name, column.header, column.log
        if header in {*log.game_columns, *log.side_columns}:
            column.note_blanks("which get no offset")
            column.distinct(_MOST_OFFSETS, "Merge them into fewer, or use `curve` or `cluster`.")
        if pd.Series(member_levels(log, header)).nunique() < 2:
            raise InputError(f"Skill cannot differ by {header}: the log has fewer than two values of it.")
        meaning = f"how far a player's skill typically differs by {header}"
        spread = Parameter(f"{name}_spread", log_normal(60, 0.9), meaning, points=1, question=f"by {header}")
        return cls(
            name=name,
            column=header,
            formula=f"{name}[player, value]",
            parameters=(spread,),
            keys="player and level",
            static=True,
        )

    @classmethod
    def pairs(cls, log: Log) -> Term:
        if log.side_sizes.max() < 2:
            raise InputError("`pairs` needs teams, and every side in this log is one player.")
        meaning = "how far a partnership typically differs from its players' average"
        spread = Parameter(
            "pair_spread", log_normal(50, 0.9), meaning, points=1, question="between partnerships"
        )
        return cls(
            name="pairs",
            column=None,
            formula="pairs[partners]",
            parameters=(spread,),
            keys="pair",
            static=True,
        )

    @classmethod
    def group(cls, column: TermColumn) -> Term:
        name, header, moves = column.name, column.header, column.spans_time
        column.note_blanks("which belong to no group")
        if not (column.by_side and isinstance(column.log, Games)):
            column.contrast(column.codes)
        parameters = (
            Parameter(
                f"{name}_spread", log_normal(200, 0.7), f"how far each {header} typically differs", points=1
            ),
            Parameter(
                f"{name}_drift",
                log_normal(5, 1),
                f"how far the worth of a {header} typically moves in a day",
                points=1,
            ),
        )
        formula = column.of_sides(f"{name}[value, t]" if moves else f"{name}[value]")
        return cls(
            name=name,
            column=header,
            formula=formula,
            parameters=parameters[: 1 + moves],
            keys="level",
            static=not moves,
        )

    def declare(self, nodes: Nodes, parameters: Values) -> tuple[Symbolic, Symbolic]:
        spread, *drifts = self.own_values(parameters).values()
        return 1 - nodes.is_first, spread**2 * nodes.is_first + sum(drift**2 * nodes.gap for drift in drifts)

    def transition(self, steps: Steps, values: Values) -> tuple[Floats, Floats]:
        spread, drift, *_ = *self.own_values(values).values(), 0.0
        return np.where(steps.is_first, 0.0, 1.0), np.where(steps.is_first, spread**2, steps.gap * drift**2)
