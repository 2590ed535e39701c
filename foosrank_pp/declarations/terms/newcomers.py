"""The level of those who have no starting rating. The others are exempt from it."""

from foosrank_pp.declarations.data import Nodes
from foosrank_pp.declarations.ops import Symbolic
from foosrank_pp.specs.specification import Values
from foosrank_pp.specs.terms import Term


def declare(term: Term, nodes: Nodes, parameters: Values) -> Symbolic:
    return parameters["newcomers"]
