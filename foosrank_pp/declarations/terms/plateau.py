"""The end of growth: after some dozens of games, part of it stops."""

import pytensor.tensor as pt

from foosrank_pp.declarations.data import Nodes
from foosrank_pp.declarations.ops import Symbolic
from foosrank_pp.specs.specification import Values
from foosrank_pp.specs.terms import Term


def declare(term: Term, nodes: Nodes, parameters: Values) -> Symbolic:
    return -parameters["plateau"] * pt.log1p(
        (nodes.games_before + nodes.by_player("experience", term.constants.get("experience", {}), 0.0))
        / term.constants["games"]
    )
