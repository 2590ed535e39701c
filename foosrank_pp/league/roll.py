"""Who is who in a league: the listed, the hidden and the guests, under every spelling that the file gives."""

import difflib
import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from pathlib import Path, PurePath

import numpy as np
import pandas as pd

from foosrank_pp.games.logs import Log, Placings
from foosrank_pp.games.reading import name_key
from foosrank_pp.games.reading.aliases import read_aliases
from foosrank_pp.games.reading.spellings import plain
from foosrank_pp.games.reading.starting import StartingRating
from foosrank_pp.league.arguments import Player
from foosrank_pp.league.games import forfeited
from foosrank_pp.league.settings import LeagueSettings
from foosrank_pp.results.questions import Team, members_of, unknown_player
from foosrank_pp.support.errors import InputError, counted
from foosrank_pp.support.files import without_folders

HIDDEN = "(hidden)"

_ALIKE = 0.75


def _words(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", plain(text))


def _resembles(name: str, other: str) -> bool:
    """Whether one might be the other, mistyped, turned round, shortened or with more added."""
    own, theirs = _words(name), _words(other)
    if not own or not theirs:
        return False
    if set(own) <= set(theirs) or set(theirs) <= set(own) or "".join(own) == "".join(theirs):
        return True
    # Player 12 is not a slip for Player 13.
    numbers = re.findall(r"\d+", name), re.findall(r"\d+", other)
    if all(numbers) and numbers[0] != numbers[1]:
        return False
    first, second = ("".join(words).rstrip("" if all(numbers) else "0123456789") for words in (own, theirs))
    return difflib.SequenceMatcher(None, first, second).ratio() >= _ALIKE


def _nearest(name: str, others: Iterable[str]) -> str | None:
    alike = [other for other in others if _resembles(name, other)]
    return next(iter(difflib.get_close_matches(name, alike, 1, 0)), None)


def numbered(names: Iterable[str], taken: Collection[str]) -> list[str]:
    """Guest #1, Guest #2 and so on, with a mark that no player's name has."""
    mark = "#"
    while any(mark in name for name in taken):
        mark += "#"
    return [f"{name} {mark}{number}" for number, name in enumerate(names, 1)]


def _with_members(log: Log, names: Sequence[str]) -> Log:
    members, players = pd.factorize(np.array(names, object), sort=True)
    return replace(log, players=tuple(players), members=members.astype(np.int64))


class Roll:
    """Refuses a file that would publish a hidden player or lose a starting rating."""

    def __init__(self, settings: LeagueSettings, log: Log | None, file: Path) -> None:
        self.settings = settings
        self.file = file
        self._aliases = read_aliases(settings.reading.get("aliases"))
        self.guests = {self.key(name): self._spelled(name) for name in settings.guests}
        self.log, self.visitors = self._with_guests_apart(log) if log and self.guests else (log, {})
        """The log with a player for each appearance of a guest, and the guest that each of those is."""
        self.forfeits = forfeited(self.log, settings.forfeits) if self.log else np.zeros(0, bool)
        everyone = self.log.players if self.log else ()
        self._played = {name_key(name): name for name in everyone if name not in self.visitors}
        awaited = {self.key(name): self._spelled(name) for name in settings.start}
        self.names = {key: name for key, name in (awaited | self._played).items() if key not in self.guests}
        self.start = self._starts(settings)
        self.hidden = self._hidden(settings)
        self.listed = tuple(sorted(set(self.names.values()) - self.hidden))
        unseen = [name for name in self._played.values() if name in self.hidden]
        self.pseudonyms = dict(zip(unseen, numbered([HIDDEN] * len(unseen), everyone), strict=True))
        spellings = [
            *self.hidden,
            *(key for key, name in self._aliases.items() if self.names.get(self.key(name)) in self.hidden),
        ]
        self._secret_words = {word for name in spellings for word in _words(name) or [plain(name)]}

    def _spelled(self, name: str) -> str:
        return self._aliases.get(name_key(name), name)

    def key(self, name: str) -> str:
        return name_key(self._spelled(name))

    def _with_guests_apart(self, log: Log) -> tuple[Log, dict[str, str]]:
        visits = np.array([name_key(name) in self.guests for name in log.players])[log.members]
        names = np.array(log.players, object)[log.members]
        visitors = dict(zip(numbered(names[visits], log.players), names[visits], strict=True))
        names[visits] = list(visitors)
        return _with_members(log, names.tolist()), visitors

    @property
    def played(self) -> Log | None:
        """The log without its forfeits."""
        if self.log is None or self.forfeits.all():
            return None
        return self.log.select(~self.forfeits) if self.forfeits.any() else self.log

    def start_of(self, name: str) -> StartingRating:
        scoring = self.settings.scoring
        return self.start.get(name, StartingRating(scoring.newcomer_rating, scoring.prior_sd))

    def has_played(self, name: str) -> bool:
        return self.key(name) in self._played

    def _starts(self, settings: LeagueSettings) -> dict[str, StartingRating]:
        start: dict[str, StartingRating] = {}
        rated = set(map(self.key, settings.start))
        unrated = [name for key, name in self._played.items() if key not in rated]
        for name, given in settings.start.items():
            if (key := self.key(name)) in self.guests:
                continue
            if self.names[key] in start:
                raise InputError(f"{self.file}: [start] rates {self.names[key]} under two names. Keep one.")
            start[self.names[key]] = given
            if key in self._played:
                continue
            fault = f"{self.file}: [start] names {name}, who is not in the log."
            if near := _nearest(name, unrated):
                raise InputError(
                    f"{fault} Did you mean {near}? Correct the name; or if they are two people, give {near} "
                    f"a starting rating too: {settings.scoring.newcomer_rating:g}, with an sd of "
                    f"{settings.scoring.prior_sd:g}, is a newcomer's."
                )
            if self.log and name not in settings.yet_to_play:
                raise InputError(
                    f"{fault} Correct the name; or for someone who is still to play, write "
                    f"{{ rating = {given.rating:g}, yet_to_play = true }} after it."
                )
        return start

    def _hidden(self, settings: LeagueSettings) -> set[str]:
        for name in settings.hidden if self.log else ():
            if self.key(name) not in self.names:
                near = _nearest(name, self.names.values())
                hint = f"Did you mean {near}?" if near else "Correct the name, or take it out."
                raise InputError(f"{self.file}: hidden names {name}, who is not in the log. {hint}")
        hidden = {self.names[key] for key in map(self.key, settings.hidden) if key in self.names}
        cleared = set(map(self.key, settings.not_hidden))
        for name in sorted(hidden):
            others = (
                other for key, other in self.names.items() if other not in hidden and key not in cleared
            )
            alike = [other for other in others if _resembles(name, other)]
            if near := _nearest(name, set(alike) - self._met(name) if alike else ()):
                raise InputError(
                    f"{self.file} hides {name}, but would publish {near}, who may be the same person. "
                    f'If so, correct the log, or add "{near}" = "{name}" to aliases under [log]. If not, add '
                    f'not_hidden = ["{near}"] below hidden.'
                )
        return hidden

    def _met(self, name: str) -> set[str]:
        """Those who were in a game with this player, and so are surely somebody else."""
        if (log := self.log) is None or name not in log.players:
            return set()
        games = log.game_of_member[log.members == log.players.index(name)]
        return {log.players[one] for one in np.unique(log.members[np.isin(log.game_of_member, games)])}

    def known(self, name: str, *, playing: bool = False, newcomers: bool = False) -> str:
        key = self.key(name)
        if key in self.guests and not playing:
            raise InputError(f"{name} is a guest, who starts afresh in every game and has no record.")
        if found := self.names.get(key) or self.guests.get(key):
            return found
        if key and (newcomers or (playing and self.log is None)):
            return name
        raise unknown_player(name, self.names, playing)

    def line_up(self, sides: Sequence[Team], newcomers: bool = False) -> list[list[str]]:
        """Typed sides, with each name as the league spells it."""
        typed = [members_of(side, [*self.names.values(), *self.guests.values()]) for side in sides]
        if not all(typed):
            raise InputError("Every side needs a player.")
        teams = [[self.known(name, playing=True, newcomers=newcomers) for name in team] for team in typed]
        keys = [self.key(name) for team in teams for name in team]
        for name in (name for team in teams for name in team):
            if keys.count(self.key(name)) > 1 and self.key(name) not in self.guests:
                raise InputError(f"{name} is named twice. A player can take only one place in a game.")
        return teams

    def apart(self, names: Sequence[str]) -> list[Player]:
        """Players for the ladder, among whom each guest is somebody else."""
        return [(name, n) if self.key(name) in self.guests else name for n, name in enumerate(names)]

    def tells(self, text: str) -> bool:
        """Whether text from the log, or about it, may give a hidden player away."""
        words, whole = set(_words(text)), plain(text)
        return any(
            secret in words
            or (secret in whole and not (secret.isascii() and secret.isalnum() and len(secret) < 4))
            or (len(secret) > 3 and bool(difflib.get_close_matches(secret, words, 1, 0.85)))
            for secret in self._secret_words
        )

    def public(self, log: Log) -> Log:
        """The log as it may be shown: no hidden name, no folder, and none of the file's other columns."""
        shown = [self.pseudonyms.get(name, name) for name in log.players]
        log = _with_members(log, [shown[member] for member in log.members.tolist()])
        if isinstance(log, Placings):
            log = replace(log, events=tuple("" if self.tells(name) else name for name in log.events))
        files = tuple("the log" if self.tells(name := PurePath(file).name) else name for file in log.files)
        return replace(log, notes=(), warnings=(), files=files, game_columns={}, side_columns={})

    def public_remarks(self, remarks: Sequence[str]) -> list[str]:
        """What the reader said of the log, without folders, and without what may name a hidden player."""
        files = [*map(str, self.settings.logs), *(self.log.files if self.log else ())]
        texts = [without_folders(text, files) for text in remarks]
        kept = [text for text in texts if not self.tells(text)]
        if withheld := len(texts) - len(kept):
            kept.append(f"Left out here, to keep a player hidden: {counted(withheld, 'remark')} on the log.")
        return kept
