"""What a log's scores say about how its games end."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from foosrank_pp.games.logs import Games, Log
from foosrank_pp.support.arrays import Floats, Integers
from foosrank_pp.support.errors import InputError, counted, listing

type LogKind = Literal["race", "timed", "graded", "results", "placings"]

GRADE = "grade"
"""The column of ordered verdicts: 0 is a tie, and each step up or down a stronger win for A or for B."""

UNFINISHED = 0
"""The target of a game that stopped without anyone reaching one."""

# A winning score counts as one of a league's targets when this share of games ends on it.
_TARGET_SHARE = 0.01
_WIN_BY_TWO_TARGET_SHARE = 0.05
# Among this many games, a real target comes up more than once.
_GAMES_TO_REPEAT = 20
CUSTOMARY_TARGETS = (10, 11, 15, 21, 25)


@dataclass(frozen=True)
class Rules:
    """How a league's races end."""

    targets: tuple[int, ...]
    win_by_two: bool = False
    cap: int | None = None
    """With win by two, the score that wins whatever the margin."""

    def __post_init__(self) -> None:
        if min(self.targets, default=1) < 1:
            raise InputError("`target` must be at least 1.")
        if self.cap is not None and not self.win_by_two:
            raise InputError("`cap` applies only with `win_by_two=True`.")
        if self.cap is not None and self.cap <= max(self.targets, default=0):
            raise InputError(f"`cap` must be above the target of {max(self.targets)}.")

    def __str__(self) -> str:
        targets = listing(self.targets, len(self.targets))
        ending = ", win by two" if self.win_by_two else ""
        return f"first to {targets}{ending}" + (f", capped at {self.cap}" if self.cap else "")

    def target_of(self, score_a: Floats, score_b: Floats) -> Integers:
        """The target that each score reached, or `UNFINISHED` where it fits no rule."""
        high, low = np.maximum(score_a, score_b), np.minimum(score_a, score_b)
        targets, cap = np.array([UNFINISHED, *sorted(self.targets)]), self.cap or np.inf
        passed = targets[np.searchsorted(targets, high, side="right") - 1]
        fits = (high == passed) & (low < passed - self.win_by_two)
        if self.win_by_two:
            fits |= (high <= cap) & (high - low == 2)
            fits |= (high == cap) & (high - low == 1)
        return np.where(fits, passed, UNFINISHED)


def read_rules(
    games: Games, target: int | None = None, win_by_two: bool | None = None, cap: int | None = None
) -> Rules:
    """The rules that explain the scores, keeping whatever the user stated."""
    decided = games.result != 0
    high = np.maximum(games.score_a, games.score_b)[decided].astype(np.int64)
    margin = np.abs(games.score_a - games.score_b)[decided]
    if len(high) == 0:
        return Rules(() if target is None else (target,), bool(win_by_two), cap)
    # Extended games end two apart, so the wider wins show the targets.
    usual = target or commonest(high[margin > 2] if (margin > 2).any() else high)
    clear = {usual} | _frequent(high[margin > 2], _WIN_BY_TWO_TARGET_SHARE * len(high))
    if win_by_two is None:
        win_by_two = cap is not None or _looks_won_by_two(high, margin, {target} if target else clear)
    if win_by_two and cap is None and high.max() > max(clear) and (margin[high == high.max()] == 1).any():
        cap = int(high.max())
    if target is not None:
        return Rules((target,), win_by_two, cap)
    repeats = 2 if len(high) >= _GAMES_TO_REPEAT else 1
    targets = clear if win_by_two else _frequent(high, max(_TARGET_SHARE * len(high), repeats))
    if not win_by_two and len(targets) > 2:
        # A league with many targets picks them game by game, so a rare one is no sign of a stoppage.
        targets = _frequent(high, 1)
    return Rules(tuple(sorted({usual} | {k for k in targets if k < (cap or np.inf)} - {0})), win_by_two, cap)


def commonest(scores: Integers) -> int:
    values, counts = np.unique(scores, return_counts=True)
    return int(values[counts.argmax()])


def _frequent(scores: Integers, least: float) -> set[int]:
    values, counts = np.unique(scores, return_counts=True)
    return set(values[counts >= least].tolist())


def _looks_won_by_two(high: Integers, margin: Floats, targets: set[int]) -> bool:
    on_target = np.isin(high, list(targets))
    past = ~on_target & (high > min(targets))
    extended = np.count_nonzero(past & (margin == 2))
    against = np.count_nonzero((on_target & (margin == 1)) | (past & (margin > 2)))
    return bool(min(targets) > 1 and extended > 2 * against)


def kind_of(log: Log, *, name_rules: bool = True) -> tuple[LogKind, str]:
    """What kind of contest a log records, and the evidence for saying so."""
    if not isinstance(log, Games):
        return "placings", "the log holds finishing orders"
    high = np.maximum(log.score_a, log.score_b)
    if (log.score_a + log.score_b == 1).all():
        grades = log.game_columns.get(GRADE, np.zeros(0, object))
        if grades.dtype != object and (np.sign(grades) == log.result).all() and np.abs(grades).max() > 1:
            return "graded", "the verdicts say by how much"
        return "results", "the log holds wins, draws and losses without scores"
    if (log.score_a % 1).any() or (log.score_b % 1).any():
        return "timed", "the scores are not all whole numbers"
    rules = read_rules(log)
    targets = rules.target_of(log.score_a, log.score_b)
    level = int(np.count_nonzero(log.result == 0))
    if _shows_a_target(targets[targets != UNFINISHED], high, level):
        return "race", "the scores look like races" + f" ({rules})" * name_rules
    return "timed", f"the scores stop at no common target, and {counted(level, 'game')} ended level"


def _shows_a_target(reached: Integers, high: Floats, level: int) -> bool:
    """Winning scores of timed games rise and fall smoothly; those of races pile up against an edge."""
    games, (targets, counts) = len(high), np.unique(reached, return_counts=True)
    credible = (counts >= min(3, max(games, 2))) | np.isin(targets, CUSTOMARY_TARGETS)
    credible |= (games == 1) & (targets <= max(CUSTOMARY_TARGETS))
    top = np.argsort(-counts * credible, kind="stable")[: min(3, np.count_nonzero(credible))]
    if len(top) == 0:
        return False
    if counts[top[0]] >= 0.66 * games and np.median(high) > 1:
        return True
    # Matches of mixed length, to one, two or three sets.
    if games >= _GAMES_TO_REPEAT and level == 0 and counts[top].sum() >= 0.98 * games and high.max() <= 5:
        return True
    lowest = top[targets[top].argmin()]
    edge = targets[lowest] > 2 and np.count_nonzero(high == targets[lowest] - 1) <= counts[lowest] / 10
    # Among a few small scores, an edge is easily chance.
    telling = targets[top].max() >= 10 or counts[lowest] >= _GAMES_TO_REPEAT
    return bool(edge and telling and counts[top].sum() >= 0.75 * games and level <= 0.02 * games)
