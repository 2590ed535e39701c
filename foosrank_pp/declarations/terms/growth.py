"""Practice: skill rises with the logarithm of the games played."""

import pytensor.tensor as pt

from foosrank_pp.declarations.data import Nodes
from foosrank_pp.declarations.ops import Symbolic
from foosrank_pp.specs.specification import Values
from foosrank_pp.specs.terms import Term


def declare(term: Term, nodes: Nodes, parameters: Values) -> Symbolic:
    return parameters["growth"] * pt.log1p(
        nodes.games_before + nodes.by_player("experience", term.constants.get("experience", {}), 0.0)
    )
