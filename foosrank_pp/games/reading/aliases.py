"""The user's own list of names that belong to one player."""

from collections.abc import Mapping

from foosrank_pp.games.reading.options import Aliases
from foosrank_pp.games.reading.sources import tables_of
from foosrank_pp.games.reading.spellings import name_key, tidy
from foosrank_pp.games.reading.table import quoted
from foosrank_pp.support.errors import InputError
from foosrank_pp.support.files import PathLike

_ALIAS_HEADERS = {"alias", "aliases", "from", "old", "nickname", "spelling", "variant"}


def read_aliases(aliases: Aliases | None) -> dict[str, str]:
    """The name to use for each key. A name that is to be used maps to itself."""
    if aliases is None:
        return {}
    if isinstance(aliases, Mapping):
        pairs = [("aliases", str(alias), str(name)) for alias, name in aliases.items()]
    else:
        pairs = _pairs_in_file(aliases)
    names: dict[str, str] = {}
    for place, alias, name in pairs:
        earlier = names.setdefault(name_key(alias), tidy(name))
        if name_key(earlier) != name_key(name):
            raise InputError(f"{place}: {quoted(alias)} is already an alias of {quoted(earlier)}. Keep one.")
    for _, _, name in pairs:
        names.setdefault(name_key(name), tidy(name))

    def final(name: str) -> str:
        trail = {name}
        while (following := names[name_key(name)]) != name:
            if following in trail:
                raise InputError(f"The aliases of {quoted(name)} go round in a circle. Choose one name.")
            trail.add(name := following)
        return name

    return {key: final(name) for key, name in names.items()}


def _pairs_in_file(path: PathLike) -> list[tuple[str, str, str]]:
    pairs = []
    for table in tables_of(path)[:1]:
        rows = [(int(line), table.row(row)) for row, line in enumerate(table.lines)]
        rows = [(line, cells) for line, cells in rows if any(cells) and not cells[0].startswith("# ")]
        headers = [name_key(cell) for cell in table.headers or (rows[0][1] if rows else ())]
        if table.headers is None and _ALIAS_HEADERS.intersection(headers[:2]):
            rows = rows[1:]
        name_first = bool(_ALIAS_HEADERS.intersection(headers[1:2]))
        for line, cells in rows:
            place, filled = f"{table.name} line {line}", [cell for cell in cells if cell]
            if len(filled) != 2 and not (name_first and len(filled) > 2):
                raise InputError(f"{place}: expected an alias and then the name to use, as in Bobby,Robert.")
            name, *others = filled if name_first else filled[::-1]
            pairs += [(place, alias, name) for alias in others]
    return pairs
