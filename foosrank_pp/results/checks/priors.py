"""Has a parameter run far out of its prior?"""

import numpy as np

from foosrank_pp.model.parameters import Values
from foosrank_pp.model.specification import Specification
from foosrank_pp.results.checks.verdict import Check, at_most

_FAR_OUT = 4.0


def within_priors(specification: Specification, values: Values) -> list[Check]:
    """A scale near 0 only says that its term is absent."""
    scores = {}
    for name, prior in specification.learned.items():
        score = float(prior.score(float(np.median(values[name]))))
        scores[name] = max(score, 0.0) if prior.positive else abs(score)
    if not scores:
        return []
    name = max(scores, key=scores.__getitem__)
    prior = specification.learned[name]
    bad = (
        f"{name} has run to {np.median(values[name]):.4g}, far outside its prior of {prior}, so the model "
        "misdescribes these games. Look for a slip in the log or, if that value is right, give a wider one "
        "in `priors`."
    )
    return [at_most("within_priors", scores[name], _FAR_OUT, "No parameter has left its prior.", bad)]
