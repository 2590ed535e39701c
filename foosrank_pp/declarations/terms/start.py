"""Starting ratings: a known offset for each player who has one."""

from foosrank_pp.declarations.data import Nodes
from foosrank_pp.declarations.ops import Symbolic
from foosrank_pp.specs.specification import Values
from foosrank_pp.specs.terms import Term


def declare(term: Term, nodes: Nodes, parameters: Values) -> Symbolic:
    return term.coefficients(parameters)[0] * nodes.by_player(
        f"{term.name}_lead", term.constants["leads"], 0.0
    )
