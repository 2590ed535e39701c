"""The one record that every check returns, for the terminal, JSON and the report alike."""

from collections.abc import Iterable
from dataclasses import dataclass


@dataclass(frozen=True)
class Check:
    name: str
    ok: bool
    figure: float
    limit: float
    message: str
    """One plain sentence; after a failure it includes the remedy."""
    advice: bool = False
    """Advice is shown, but never decides whether a fit passes."""


def at_most(name: str, figure: float, limit: float, good: str, bad: str, advice: bool = False) -> Check:
    ok = bool(figure <= limit)
    return Check(name, ok, figure, limit, good if ok else bad, advice)


def at_least(name: str, figure: float, limit: float, good: str, bad: str, advice: bool = False) -> Check:
    ok = bool(figure >= limit)
    return Check(name, ok, figure, limit, good if ok else bad, advice)


def passed(checks: Iterable[Check]) -> bool:
    return all(check.ok or check.advice for check in checks)
