"""Wording that the terminal and the page share."""

import re

from foosrank_pp.results.checks.verdict import Check

# A flag, or a setting in backticks.
_SETTING = re.compile(r"(?<![\w-])--[a-z]|`[a-z]")
_CLAUSE_END = re.compile(r"(?<=[.;])\s+")


def bound(check: Check) -> str:
    """Whether a check's limit is a ceiling or a floor, which follows from the side that passes."""
    if check.figure == check.limit:
        return "at most" if check.limit == 0 else "just on"
    return "at most" if (check.figure < check.limit) == check.ok else "at least"


def for_players(message: str) -> str:
    """A message without the remedies that only the person at the terminal can apply."""
    kept = " ".join(clause for clause in _CLAUSE_END.split(message) if not _SETTING.search(clause))
    return re.sub(";$", ".", kept)
