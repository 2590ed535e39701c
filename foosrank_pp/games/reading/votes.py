"""Logs of votes on models or items: how to know one, and its graded verdicts."""

import re
from collections.abc import Sequence

import numpy as np

from foosrank_pp.games.reading.cells import number
from foosrank_pp.games.reading.table import Column
from foosrank_pp.games.reading.vocabulary import meaning_of, words_of
from foosrank_pp.support.arrays import Floats

_RATED = "(?:model|system|llm|item)"
_IN_A_SLOT = re.compile(rf"{_RATED}(?: name)? (\w+)(?: name)?|(\w+) {_RATED}(?: name)?")
_SLOTS = (("a", "b"), ("1", "2"), ("left", "right"), ("first", "second"), ("x", "y"))
_COMPARISON = re.compile(r"\W*([ab]) ?(>{1,2}|<{1,2}|[=~≈]{1,2}) ?(?!\1)[ab]\W*")
_LEVEL = (
    r"((about|roughly) )?((the )?same|equal(ly (good|bad))?|both( are)? (good|bad)|neither|no preference)"
)
_STRENGTHS = {"slight(ly)?|somewhat|marginally|weakly": 1, "much|far|strong(ly)?|significantly|clearly": 3}
_PLAIN_STRENGTH = 2
_PREFERS = "better|prefer(red|s)?|wins"
_FILLER = f"is|was|response|answer|assistant|output|{_RATED}"


def voted_columns(headers: Sequence[str]) -> tuple[int, int] | None:
    """The columns of the two things that were compared, where the headers are those of a log of votes."""
    names = [" ".join(words_of(header[:80])) for header in headers]
    slots = [found and (found[1] or found[2]) for found in map(_IN_A_SLOT.fullmatch, names)]
    ways = [(slots, pair) for pair in _SLOTS]
    # A table has a left and a right end too, but then there are scores.
    if not any(own.known and own.has("score", "points", "set") for own in map(meaning_of, headers)):
        ways.insert(-1, ([*names], ("left", "right")))
    return next(
        ((own.index(a), own.index(b)) for own, (a, b) in ways if own.count(a) == own.count(b) == 1), None
    )


def preference(text: str) -> float:
    """From +3 for "A much better" or A>>B, by +1 for "A slightly better", to -3; NaN for other text."""
    if compared := _COMPARISON.fullmatch(text.lower()):
        sign = {">": 1, "<": -1}.get(compared[2][0], 0) * (1 if compared[1] == "a" else -1)
        return sign * (1 + len(compared[2]))
    words = [word for word in words_of(text[:80]) if not re.fullmatch(_FILLER, word)]
    if "than" in words:
        words = words[: words.index("than")]
    if re.fullmatch(_LEVEL, " ".join(words)):
        return 0
    sign_of = {slot: sign for slots in _SLOTS for slot, sign in zip(slots, (1, -1), strict=True)}
    signs = [sign_of[word] for word in words if word in sign_of]
    strengths = [own for word in words for form, own in _STRENGTHS.items() if re.fullmatch(form, word)]
    verbs = sum(bool(re.fullmatch(_PREFERS, word)) for word in words)
    if len(signs) != 1 or not verbs + len(strengths) == len(words) - 1 > 0:
        return np.nan
    return signs[0] * (strengths or [_PLAIN_STRENGTH])[0]


def strengths(verdicts: Column, are_votes: bool) -> Floats | None:
    """How strong each row's verdict is, counted from 1; None unless the verdicts come in degrees."""
    signed = are_votes and verdicts.matches(r"-\d").any()
    found = np.abs(list(map(number if signed else preference, verdicts.texts)))
    degrees = np.unique(found[found > 0])
    if len(degrees) < 2:
        return None
    # A bare "model_a" among graded verdicts is a plain win.
    ranks = np.searchsorted(degrees, np.nan_to_num(found, nan=_PLAIN_STRENGTH), side="right").clip(min=1)
    return ranks.astype(float)[verdicts.codes]
