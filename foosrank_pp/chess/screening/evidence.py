"""Words for a p-value: graded with the evidence, and neither a verdict nor an acquittal."""

from foosrank_pp.support.errors import InputError

_GRADES = ((1e-5, "very strong"), (1e-3, "strong"), (0.01, "moderate"), (0.05, "weak"))
LITTLE = "little or no"

NOT_THE_CAUSE = (
    "This measures how well the moves were chosen, not why. Improvement, preparation, easier positions or "
    "a slower time control raise it too."
)
NO_ACQUITTAL = "A large p clears nobody: help on a few moves of a game will usually go unseen."


def strength(p_value: float) -> str:
    """As in "strong evidence"."""
    return next((words for limit, words in _GRADES if p_value <= limit), LITTLE)


def require_alpha(alpha: float) -> None:
    if not 0 < alpha < 0.5:
        raise InputError("`alpha` must lie between 0 and 0.5.")
