"""When two spellings are one name, and when they only look alike."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain, combinations

import numpy as np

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
    if not (candidates := look_alikes(log.players, log.games_played.tolist())):
        return None
    games = np.split(log.game_of_member[np.argsort(log.members)], np.bincount(log.members).cumsum())
    apart = [(a, b) for a, b in candidates if not np.isin(games[a], games[b]).any()]
    pairs = listing((f'"{log.players[a]}" and "{log.players[b]}"' for a, b in apart), len(apart))
    return f"Names that look alike were kept apart: {pairs}. `aliases=FILE` merges names." if apart else None


def look_alikes(names: Sequence[str], games: Sequence[int]) -> list[tuple[int, int]]:
    """The pairs of names with the same letters, or one letter apart where one of them has few games."""
    same_letters, one_letter_off = {}, {}
    for player, name in enumerate(names if len(names) <= _MOST_PLAYERS_COMPARED else ()):
        if not re.search(r"\d", name) and (words := re.findall(r"\w+", plain(name))):
            letters = "".join(words)
            same_letters[player] = {letters, "".join(sorted(words))}
            gaps = range(len(letters) + 1) if len(letters) in _COMPARED_LENGTHS else ()
            one_letter_off[player] = {letters[:gap] + letters[gap + 1 :] for gap in gaps}
    pairs = set(_sharing_a_form(same_letters))
    for a, b in _sharing_a_form(one_letter_off):
        fewer, more = sorted((games[a], games[b]))
        if fewer <= max(_MOST_GAMES_OF_A_TYPO, more // 20) and fewer < more:
            pairs.add((a, b))
    return sorted(pairs)


def _sharing_a_form(forms: dict[int, set[str]]) -> Iterator[tuple[int, int]]:
    sizes = Counter(chain.from_iterable(forms.values()))
    shared = {form for form, size in sizes.items() if 1 < size <= _LARGEST_FAMILY}
    families = defaultdict(list)
    for player, own in forms.items():
        for form in own & shared:
            families[form].append(player)
    return (pair for family in families.values() for pair in combinations(family, 2))
