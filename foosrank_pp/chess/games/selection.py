"""Choose sides of games as they stream past, and account for those that cannot be used."""

import difflib
import math
import re
import unicodedata
import zlib
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import combinations

from foosrank_pp.chess.games.grouping import LACKING, By, Grouping
from foosrank_pp.chess.games.seats import SPEEDS, Period, Seat, spelling_key
from foosrank_pp.support.errors import InputError, counted, listing

_NAMED = 10


@dataclass(frozen=True)
class Selection:
    players: tuple[str, ...] = ()
    """Empty takes everyone. Spellings of one player are joined by "|"."""
    min_elo: int | None = None
    max_elo: int | None = None
    since: str | None = None
    until: str | None = None
    time_control: str | None = None
    """A speed such as "blitz", or the tag's own text such as "300+3"."""
    skip_opening: int = 0
    """Leave out each side's moves up to this move number."""
    max_games: int | None = None
    """Keep the first so many usable games of each group; an Elo band then takes one side of each."""
    grouping: Grouping = field(default_factory=Grouping)

    def __post_init__(self) -> None:
        Period.between(self.since, self.until)
        if (
            self.time_control
            and self.time_control.lower() not in SPEEDS
            and not self.time_control[0].isdecimal()
        ):
            raise InputError(f"`time_control` is one of {', '.join(SPEEDS)}, or seconds as in 300+3.")
        if self.max_elo is not None and (self.min_elo or 0) > self.max_elo:
            raise InputError("`min_elo` lies above `max_elo`.")


class Picker:
    """The running state of one selection over any number of files."""

    def __init__(self, selection: Selection) -> None:
        self.selection = selection
        self._period = Period.between(selection.since, selection.until)
        self._wanted = {
            spelling_key(spelling): player.split("|")[0].strip()
            for player in selection.players
            for spelling in player.split("|")
        }
        self._offered = False
        self._names: Counter[str] = Counter()
        self._games_of_group: defaultdict[str, set[str]] = defaultdict(set)
        self._taken: dict[tuple[str, str], Seat] = {}
        self._counts: Counter[tuple[str, str]] = Counter()
        self._examples: defaultdict[str, list[str]] = defaultdict(list)

    def candidates(self, seats: Sequence[Seat]) -> list[Seat]:
        """Those seats of one game that are asked for and whose group has room."""
        chosen, self._offered = [], True
        for seat in seats:
            if self._wanted:
                self._names[seat.player] += 1
                if spelling_key(seat.player) not in self._wanted:
                    continue
                seat = seat._replace(player=self._wanted[spelling_key(seat.player)])
            if lacking := self._lacking(seat):
                self.note(f"Left out {{}} with {lacking}", f"{seat.title}, {seat.side}", noun="side")
            elif self._matches(seat) and len(self._games(seat)) < (self.selection.max_games or math.inf):
                chosen.append(seat)
        return chosen

    def admit(self, game: str, seats: Sequence[Seat], with_moves: set[str]) -> list[Seat]:
        """Take those candidates that are new and whose side is among `with_moves`."""
        usable = [seat for seat in seats if seat.side in with_moves]
        if seats and not usable:
            self.note("Left out {} with no move to judge, past forced and skipped ones", seats[0].title)
        capped_bands = self.selection.max_games and self.selection.grouping.by == By.elo_band
        if capped_bands and len(usable) == 2 and self._games(usable[0]) is self._games(usable[1]):
            # The two sides of a game rise and fall together, so the engine's time is better spent on one.
            usable = [usable[zlib.crc32(game.encode()) % 2]]
        if copies := [seat for seat in usable if (game, seat.side) in self._taken]:
            original = self._taken[game, copies[0].side]
            self.note("Left out {} as duplicated", f"{copies[0].title} repeats {original.title}")
        admitted = [seat for seat in usable if seat not in copies]
        for seat in admitted:
            self._taken[game, seat.side] = seat
            self._games(seat).add(game)
        return admitted

    def note(self, template: str, example: str, noun: str = "game") -> None:
        """Count one more case of a problem; the count goes where `template` has {}."""
        self._counts[template, noun] += 1
        if len(self._examples[template]) < _NAMED:
            self._examples[template].append(example)

    def finish(self) -> list[str]:
        """The warnings. Raises where a player, or everything, was not found."""
        warnings = []
        for (template, noun), count in self._counts.items():
            examples = listing(self._examples[template], count, _NAMED if noun == "game" else 3)
            warnings.append(f"{template.format(counted(count, noun))}: {examples}.")
        found = {seat.player for seat in self._taken.values()}
        seen = {self._wanted.get(spelling_key(name)) for name in self._names}
        for player in dict.fromkeys(self._wanted.values()):
            alike = self._look_alikes(player)
            if player not in seen:
                hint = f"Did you mean {alike}?" if alike else "No name in the files is like it."
                raise InputError(f'No game has the player "{player}". {hint}')
            if alike:
                warnings.append(
                    f'Names like "{player}" were not taken: {alike}. To join spellings of one player, '
                    'write `players=["ONE|OTHER"]`.'
                )
            if player not in found:
                unusable = f'No usable game of "{player}" matches the selection.'
                raise InputError("\n".join([unusable, *warnings]))
        if not found:
            if not warnings and not self._offered:
                raise InputError("The files hold no games.")
            by_name = any(LACKING[By.player] in warning for warning in warnings)
            advice = ' Games without names need `by="elo-band"` or `by="file"`.' if by_name else ""
            raise InputError("\n".join([f"No usable game matches the selection.{advice}", *warnings]))
        if not self._wanted and self.selection.grouping.by == By.player and (pairs := _abbreviations(found)):
            warnings.append(
                f"Names that look alike were kept apart: {listing(pairs, len(pairs))}. "
                '`players=["ONE|OTHER"]` joins spellings.'
            )
        return warnings

    def _games(self, seat: Seat) -> set[str]:
        return self._games_of_group[spelling_key(self.selection.grouping.group_of(seat))]

    def _lacking(self, seat: Seat) -> str | None:
        """The tag that the selection needs and the seat does not have."""
        asked = self.selection
        if math.isnan(seat.elo) and (asked.min_elo, asked.max_elo) != (None, None):
            return LACKING[By.elo_band]
        if (asked.since or asked.until) and self._period.cannot_place(seat.date):
            return "no date exact enough for `since` or `until`"
        if asked.time_control and not seat.speed:
            return "no time control"
        return None if asked.grouping.group_of(seat) else LACKING[asked.grouping.by]

    def _matches(self, seat: Seat) -> bool:
        asked = self.selection
        return (
            (asked.min_elo is None or seat.elo >= asked.min_elo)
            and (asked.max_elo is None or seat.elo <= asked.max_elo)
            and (not (asked.since or asked.until) or self._period.holds(seat.date))
            and (not asked.time_control or asked.time_control.lower() in (seat.speed, seat.time_control))
        )

    def _look_alikes(self, player: str) -> str:
        """Names not asked for that have a word close to the player's surname, most games first."""
        others = [pair for pair in self._names.most_common() if spelling_key(pair[0]) not in self._wanted]
        words = {word for name, _ in others for word in name_words(name)}
        # Without a comma, any word but an initial could be the surname.
        surnames = [word for word in name_words(player.partition(",")[0]) if len(word) > 1]
        close = {word for own in surnames for word in difflib.get_close_matches(own, words, _NAMED, 0.85)}
        alike = [f'"{name}" ({counted(n, "game")})' for name, n in others if close & set(name_words(name))]
        return listing(alike, len(alike))


def _abbreviations(names: set[str]) -> list[str]:
    """Pairs such as 'Carlsen,M' and 'Carlsen,Magnus', or 'Magnus Carlsen' and 'Carlsen, Magnus'."""
    families = defaultdict(list)
    for name in sorted({spelling_key(name): name for name in sorted(names, reverse=True)}.values()):
        if words := name_words(name):
            surname = words.pop(0 if "," in name else -1)
            families[surname].append((name, "".join(words)))
    return [
        f'"{one}" and "{other}"'
        for family in families.values()
        for (one, given), (other, other_given) in combinations(family, 2)
        if given.startswith(other_given) or other_given.startswith(given)
    ]


def name_words(name: str) -> list[str]:
    """Lower-case words without accents."""
    decomposed = unicodedata.normalize("NFKD", name.casefold())
    return re.findall(r"\w+", "".join(letter for letter in decomposed if not unicodedata.combining(letter)))
