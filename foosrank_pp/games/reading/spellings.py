"""When two spellings are one name, and when they only look alike."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from itertools import combinations

import numpy as np
from scipy.sparse import csr_array

from foosrank_pp.games.logs import Log
from foosrank_pp.support.errors import listing

_INVISIBLE = re.compile("[\u00ad\u200b\u200e\u200f\u2060\ufeff]")
# Short names are one letter apart too often to be typing errors, and long ones are costly to compare.
_COMPARED_LENGTHS = range(4, 41)
_MOST_GAMES_OF_A_TYPO = 2
_LARGEST_FAMILY = 5
_MOST_PLAYERS_COMPARED = 50_000


def tidy(text: str) -> str:
    """A name as it is shown: single spaces, composed accents and no invisible characters."""
    return unicodedata.normalize("NFC", " ".join(_INVISIBLE.sub("", text).split()))


def name_key(text: str) -> str:
    """The key shared by spellings that differ only in case, spacing or Unicode form."""
    return tidy(unicodedata.normalize("NFKC", text).casefold())


def plain(text: str) -> str:
    """Lower case without accents."""
    decomposed = unicodedata.normalize("NFKD", name_key(text))
    return decomposed if decomposed.isascii() else re.sub("[\u0300-\u036f]", "", decomposed)


def look_alike_warning(log: Log) -> str | None:
    """A warning about names that may belong to one player. Two who met in a game are surely two."""
    candidates = sorted(set(_look_alikes(log))) if len(log.players) <= _MOST_PLAYERS_COMPARED else []
    if not candidates:
        return None
    played = csr_array((np.ones(len(log.members), bool), (log.members, log.game_of_member)))
    first, second = np.array(candidates).T
    met = played[first].multiply(played[second]).sum(axis=1) > 0
    pairs = [f'"{log.players[a]}" and "{log.players[b]}"' for a, b in np.array(candidates)[~met]]
    if not pairs:
        return None
    return (
        f"Names that look alike were kept apart: {listing(pairs, len(pairs))}. `aliases=FILE` merges names."
    )


def _look_alikes(log: Log) -> Iterator[tuple[int, int]]:
    same_letters, one_letter_off = defaultdict(set), defaultdict(set)
    for player, name in enumerate(log.players):
        if re.search(r"\d", name) or not (words := re.findall(r"\w+", plain(name))):
            continue
        letters = "".join(words)
        same_letters[letters].add(player)
        same_letters["".join(sorted(words))].add(player)
        if len(letters) in _COMPARED_LENGTHS:
            for gap in range(len(letters) + 1):
                one_letter_off[letters[:gap] + letters[gap + 1 :]].add(player)
    for family in same_letters.values():
        if len(family) <= _LARGEST_FAMILY:
            yield from combinations(sorted(family), 2)
    for family in one_letter_off.values():
        if 1 < len(family) <= _LARGEST_FAMILY:
            for a, b in combinations(sorted(family), 2):
                fewer, more = sorted(log.games_played[[a, b]])
                if fewer <= max(_MOST_GAMES_OF_A_TYPO, more // 20) and fewer < more:
                    yield a, b
