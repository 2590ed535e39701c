"""The choices a user can make about how a log is read."""

import datetime
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from foosrank_pp.support.errors import InputError
from foosrank_pp.support.files import PathLike

type Columns = str | Mapping[str, str | int | Sequence[str | int]]
type Aliases = PathLike | Mapping[str, str]
type Where = str | Sequence[str] | Mapping[str, object]
type Day = str | datetime.date

DOUBTS = ("copies", "dates", "draws", "leaks", "mixed-games", "names", "places", "scores", "values")
"""What `accept` may vouch for."""


@dataclass(frozen=True, kw_only=True)
class ReadOptions:
    """The options of `read`, which describes them."""

    sheet: str | Sequence[str] | None = None
    columns: Columns | None = None
    header_line: int | None = None
    encoding: str | None = None
    date_format: str | None = None
    fill_down: bool = False
    team_separator: str | None = None
    aliases: Aliases | None = None
    since: Day | None = None
    until: Day | None = None
    where: Where | None = None
    lowest_wins: bool | None = None
    skip_bad_rows: bool = False
    drop_duplicates: bool = False
    accept: Sequence[str] = ()
    keep_fields: Sequence[str] = ()
    term_columns: Sequence[tuple[str, str]] = ()
    """A model's settings that name a column, each with the name. Those columns are not guessed at."""
    guests: Sequence[str] = ()
    """Names that stand for any visitor, and so may come twice in a game. The caller tells them apart."""
    leave_out: Sequence[int | str] | None = None
    """A league's list of bad rows to pass over: lines, or with several sheets "games.csv line 12"."""
    forfeits: Sequence[str] = ()
    """Remarks with which a winner needs no score. Such games are ticked in a column headed by the first."""
    on_trial: bool = False
    """Whether `columns` is a proposal, which fails on anything implausible."""
    fixtures: bool = False
    """Whether the games still to be played are wanted, instead of the results."""
    results_so_far: bool = False
    """With `fixtures`, whether the list's played games are wanted after all."""

    def __post_init__(self) -> None:
        for name in ("accept", "keep_fields"):
            given = getattr(self, name) or ()
            object.__setattr__(self, name, (given,) if isinstance(given, str) else tuple(given))
        for item in self.accept:
            if not re.fullmatch(rf"({'|'.join(DOUBTS)})(:[0-9]{{1,9}})?", str(item)):
                raise InputError(
                    f"`accept` is {item!r}. Give one of {', '.join(DOUBTS)}, alone or with a line: scores:61."
                )
