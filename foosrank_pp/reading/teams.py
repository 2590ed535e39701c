"""Telling a team typed in one cell from a name that only looks like one."""

import re
from collections.abc import Iterable

from foosrank_pp.reading.spellings import name_key, tidy


def split_team(text: str, known_players: Iterable[str]) -> tuple[str, ...]:
    """The members of a team typed as "A & B". Known players stay whole and take their known spelling."""
    known = {name_key(player): player for player in known_players}
    # Parts and the joiners between them alternate.
    pieces = re.split(r"([&+,])", text)
    members, start = [], 0
    while start < len(pieces):
        spans = ("".join(pieces[start:end]) for end in range(len(pieces), start, -2))
        member = next((span for span in spans if name_key(span) in known), pieces[start])
        members.append(known.get(name_key(member), tidy(member)))
        start += len(re.split(r"([&+,])", member)) + 1
    return tuple(member for member in members if member)
