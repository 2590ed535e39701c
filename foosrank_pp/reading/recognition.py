"""From headers to a layout.

The rule: a header's words give a kind and a side. Player columns that fall into two sides make a row a
game; a single player column makes it an entrant; ordinals make it an event. Whatever is left open is asked.
"""

from collections.abc import Callable
from dataclasses import dataclass

from foosrank_pp.reading import shapes
from foosrank_pp.reading.layout import Layout, columns_found, ordinal
from foosrank_pp.reading.table import Column, Table
from foosrank_pp.reading.vocabulary import LOSER, WINNER, Meaning, meaning_of
from foosrank_pp.records.errors import InputError

_PEOPLE = ("player", "partner", "name", "id", "team")
_SIDE_ROLES = {"outcome": ("winner", "loser"), "venue": ("home", "away"), "colour": ("colour_a", "colour_b")}


@dataclass(frozen=True, eq=False)
class _Field:
    position: int
    meaning: Meaning
    cells: Column


type _Roles = dict[str, list[_Field]]


def recognise(table: Table) -> Layout:
    """The layout that the headers describe, or an error that shows how to state it."""
    fields = [
        _Field(position, meaning_of(table.headers[position] if table.headers else ""), cells)
        for position, cells in enumerate(table.columns)
    ]
    dates, doubt = _dates(fields)
    others = [field for field in fields if field not in dates]
    known = [field for field in others if field.meaning.known]
    roles, other_doubt = _game_roles(known) or _wide_roles(known) or _entrant_roles(known)
    layout = _layout({"date": dates, **roles})
    if doubt := doubt or other_doubt or layout.lack():
        raise InputError(
            f"Cannot tell how to read {table.name}: {doubt}.\n{columns_found(table)}\n"
            f"If this is right, add it to the command; if not, change it to fit:\n"
            f"  {_suggestion(layout, dates, others).written(table)}"
        )
    return layout


def _layout(roles: _Roles) -> Layout:
    return Layout({role: [field.position for field in fields] for role, fields in roles.items() if fields})


def _preferring(fields: list[_Field], *tests: Callable[[Meaning], object]) -> list[_Field]:
    """Narrow the fields by each test in turn, unless none would be left."""
    for test in tests:
        fields = [field for field in fields if test(field.meaning)] or fields
    return fields


def _dates(fields: list[_Field]) -> tuple[list[_Field], str | None]:
    parts = [
        [f for f in fields if f.meaning.known and f.meaning.kinds == {k}] for k in ("year", "month", "day")
    ]
    dated = [
        field
        for field in fields
        if (field.meaning.has("date", "clock", "entered", "day") and field.cells.mostly(shapes.ANY_DATE))
        and (field.meaning.has("date") or not field.cells.mostly(r"\d{5}(\.\d+)?"))
    ]
    # Under a plain "date", whatever is not a date is an error and not some other column.
    dated = dated or [
        field
        for field in fields
        if field.meaning.only("date", "event")
        and field.meaning.has("date")
        and not field.cells.mostly(rf"{shapes.YES}|{shapes.NO}|{shapes.CLOCK}")
    ]
    if not dated and all(parts):
        return [part[0] for part in parts], None
    dated = dated or [
        field
        for field in fields
        if not (field.meaning.has(*_PEOPLE, "score", "result") or field.meaning.tags)
        and field.cells.mostly(shapes.WRITTEN_DATE)
    ]
    dated = _preferring(
        dated,
        lambda m: m.known,
        lambda m: not m.has("entered"),
        lambda m: m.has("date"),
        lambda m: m.only("date"),
    )
    if len({tuple(text[:10] for text in field.cells.sample) for field in dated}) > 1:
        return dated[:1], "several columns could be the date"
    clocks = [
        field
        for field in fields
        if field.meaning.only("clock", "entered")
        and field.cells.mostly(shapes.CLOCK)
        and (field.cells.blank | field.cells.matches(r"([01]?\d|2[0-3]):[0-5]\d.*")).all()
    ]
    # Beside places, a time is how long the race took.
    timed_race = any(field.meaning.known and field.meaning.has("place") for field in fields)
    if (
        dated
        and len(clocks) == 1
        and not timed_race
        and not any(":" in text for text in dated[0].cells.sample)
    ):
        return [dated[0], *clocks], None
    return dated[:1], None


def _is_result(field: _Field) -> bool:
    """ "Result" and "home_win" say how it went, while "Winner" and "win_player1" say who."""
    meaning = field.meaning
    if meaning.has("result") and meaning.only("result", "event", "team", "player"):
        return True
    flags = field.cells.mostly(rf"{shapes.YES}|{shapes.NO}|0\.5|w|l|d|win|loss")
    return meaning.rank("outcome") is not None and meaning.only("team", "player") and flags


def _names_people(field: _Field) -> bool:
    meaning = field.meaning
    if not meaning.only(*_PEOPLE, "ordinal") or (meaning.has("ordinal") and not meaning.has(*_PEOPLE)):
        return False
    if not meaning.kinds and all(family == "number" for family, _ in meaning.tags):
        return False
    return bool(meaning.tags or meaning.has("player", "partner", "team", "name"))


def _best_names(fields: list[_Field]) -> list[_Field]:
    """Players rather than their club, and names rather than ids."""
    partners = [field for field in fields if field.meaning.has("partner")]
    leads = [field for field in fields if field not in partners]
    leads = _preferring(leads, lambda m: not m.has("id"), lambda m: m.has("player") or not m.has("team"))
    return leads + _preferring(partners, lambda m: not m.has("id"))


def _two_sides(fields: list[_Field], family: str) -> dict[int, list[_Field]] | None:
    """The fields under each of a family's two sides, side A first."""
    groups: dict[int, list[_Field]] = {}
    for field in fields:
        rank = field.meaning.rank(family)
        # Whoever is not the opponent is the first side.
        if rank is None and family == "rival" and not field.meaning.tags:
            rank = 0
        if rank is not None:
            groups.setdefault(rank, []).append(field)
    return dict(sorted(groups.items())) if len(groups) == 2 else None


def _game_roles(fields: list[_Field]) -> tuple[_Roles, str | None] | None:
    pairs = [
        field
        for field in fields
        if field.meaning.has("score", "points", "set", "result")
        and field.cells.mostly(shapes.SCORE_PAIR)
        and not field.cells.mostly(shapes.NUMBER)
    ]
    counts = [
        field
        for field in fields
        if field not in pairs
        and field.meaning.only("score", "points", "set", "result", "event", "ordinal", *_PEOPLE)
        and field.meaning.has("score", "points", "set")
        and (field.cells.sample or not field.meaning.has("set"))
    ]
    results = [field for field in fields if field not in pairs + counts and _is_result(field)]
    people = [field for field in fields if _names_people(field)]
    # Numeric ids can look like flags, but a flag has no twin for the loser.
    if _two_sides([f for f in people if len(f.meaning.tags) == 1], "outcome"):
        results = [field for field in results if field not in people]
    people = [field for field in people if field not in results]
    found = _sides(people, counts)
    if found is None:
        return None
    family, sides = found
    first, second = (_best_names(side) for side in sides.values())
    role_a, role_b = _SIDE_ROLES.get(family, ("side_a", "side_b"))
    roles: _Roles = {role_a: first, role_b: second}

    doubt = None
    if any(
        field.meaning.tags and field.meaning.rank("outcome") is None
        for field in people
        if not any(field in side for side in sides.values()) and field.meaning.has("player")
    ):
        doubt = "some player columns belong to neither side"
    scores = _scores(counts, family, sides)
    per_set = [field for field in pairs if field.meaning.has("set")]
    if per_set and not any(field.meaning.has("set") for field in counts):
        roles["score"] = per_set
    elif scores:
        roles |= scores
        if len(next(iter(scores.values()))) > 1 and not all(
            f.meaning.has("set") for f in scores.get("score_a", ())
        ):
            doubt = "several columns could be a side's score"
    elif pairs:
        roles["score"] = _preferring(pairs, lambda m: m.has("score"))[:1]
        if len(_preferring(pairs, lambda m: m.has("score"))) > 1:
            doubt = "several columns could be the score"
    elif any(field.meaning.has("score") and field.cells.sample for field in counts):
        doubt = "it is not clear whose score is given"
        roles["loser_score"] = counts[:1]

    if family != "outcome":
        roles["winner"] = _best_names([f for f in people if WINNER in f.meaning.tags])[:1]
    for field in results:
        if field.meaning.rank("outcome") != LOSER[1] and not ("result" in roles or "result_b" in roles):
            roles["result_b" if field.meaning.rank(family) == list(sides)[1] else "result"] = [field]
    for kind in ("draw", "neutral"):
        roles[kind] = [f for f in fields if f.meaning.has(kind) and f.meaning.only(kind, "event")]
    return roles, doubt


def _sides(people: list[_Field], counts: list[_Field]) -> tuple[str, dict[int, list[_Field]]] | None:
    """The family of words that splits the players in two, and the columns of each side."""
    families = list(dict.fromkeys(family for field in people for family, _ in field.meaning.tags))
    splits = {family: sides for family in families if (sides := _two_sides(people, family))}
    if splits:
        # The sides are those that the scores speak of. "Winner" beside other sides only names one of them.
        def merit(family: str) -> tuple[bool, bool, int]:
            covered = sum(map(len, splits[family].values()))
            scored = _two_sides(counts, family) is not None
            alone = all(len(f.meaning.tags) == 1 for side in splits[family].values() for f in side)
            return not (family == "outcome" and alone), scored and family != "rival", covered

        family = max(splits, key=merit)
        return family, splits[family]
    numbered = _best_names([field for field in people if field.meaning.rank("number") is not None])
    numbered.sort(key=lambda field: field.meaning.rank("number") or 0)
    scores = _two_sides(counts, "number")
    if [field.meaning.rank("number") for field in numbered] == [1, 2, 3, 4] and list(scores or ()) == [1, 2]:
        return "number", {1: numbered[:2], 2: numbered[2:]}
    if len(people) == 2 and people[0].meaning == people[1].meaning and not people[0].meaning.tags:
        return "number", {1: people[:1], 2: people[1:]}
    return None


def _scores(counts: list[_Field], family: str, sides: dict[int, list[_Field]]) -> _Roles:
    def best(fields: list[_Field]) -> list[_Field]:
        return _preferring(
            fields,
            lambda m: m.has("set"),
            lambda m: len(m.tags) <= 1,
            lambda m: m.has("score"),
            lambda m: not m.has("player"),
        )

    if family != "outcome" and (own := _two_sides(counts, family)) and list(own) == list(sides):
        return dict(zip(("score_a", "score_b"), map(best, own.values()), strict=True))
    if by_outcome := _two_sides(counts, "outcome"):
        winners, losers = map(best, by_outcome.values())
        if family == "outcome" and len(winners) > 1:
            return {"score_a": winners, "score_b": losers}
        return {"winner_score": winners, "loser_score": losers}
    if losers := [field for field in counts if LOSER in field.meaning.tags]:
        return {"loser_score": losers}
    # Scores that are merely numbered, or not marked at all, follow the order of the sides in the file.
    unmarked = best([field for field in counts if not field.meaning.tags])
    in_order = _two_sides(counts, "number") or _two_sides(counts, "letter") or _two_sides(counts, "rival")
    if not in_order and len(unmarked) == 2 and unmarked[0].meaning == unmarked[1].meaning:
        in_order = {1: unmarked[:1], 2: unmarked[1:]}
    if not in_order:
        return {}
    first, second = sides.values()
    swapped = family not in ("number", "letter") and first[0].position > second[0].position
    roles = ("score_b", "score_a") if swapped else ("score_a", "score_b")
    return dict(zip(roles, map(best, in_order.values()), strict=True))


def _wide_roles(fields: list[_Field]) -> tuple[_Roles, str | None] | None:
    roles: _Roles = {}
    for field in fields:
        meaning = field.meaning
        place = 1 if meaning.tags == (WINNER,) else meaning.rank("number")
        placed = meaning.has("ordinal", "place") or meaning.only("name")
        if place and placed and meaning.only("ordinal", "place", *_PEOPLE):
            roles.setdefault(ordinal(place), []).append(field)
    if len(roles) < 2:
        return None
    roles = {role: _best_names(named) for role, named in roles.items()}
    seats = any(
        _names_people(f) and f.meaning.has("player") and not f.meaning.has("ordinal", "place") for f in fields
    )
    scored = any(field.meaning.has("score", "result") for field in fields) and len(roles) == 2
    doubt = "the numbered columns may not be finishing places" if seats or scored else None
    return roles | {"event": _events(fields)}, doubt


def _events(fields: list[_Field]) -> list[_Field]:
    named = [f for f in fields if f.meaning.has("event") and f.meaning.only("event", "id", "name")]
    return [field for field in named if field.cells.sample]


def _entrant_roles(fields: list[_Field]) -> tuple[_Roles, str | None]:
    def of_kind(*kinds: str) -> list[_Field]:
        extra = ("event", "player", "team", "id")
        return [
            f
            for f in fields
            if f.meaning.has(*kinds) and f.meaning.only(*kinds, *extra) and not f.meaning.tags
        ]

    people = [field for field in fields if _names_people(field) and not _is_result(field)]
    teams = [
        f
        for f in people
        if f.meaning.has("team") and f.meaning.only("team", "id", "name") and not f.meaning.tags
    ]
    players = _best_names([field for field in people if field not in teams])
    players = _preferring(players, lambda m: m.has("player", "partner"))
    teams = _preferring(teams, lambda m: not m.has("id"))
    roles = {"player": players, "team": teams} if players else {"player": teams}
    ids = [f for f in fields if f.meaning.kinds == {"id"} and 2 * len(f.cells.values) <= len(f.cells.codes)]
    roles["event"] = _events(fields) or ids

    results = [field for field in fields if _is_result(field)]
    places = [field for field in of_kind("place") if field.cells.mostly(r"[t=#]?\d.*|dn[fsq]|dsq|ret|nc")]
    if places:
        roles["place"] = places
    else:
        roles["score"] = _preferring(of_kind("score", "points"), lambda m: m.has("score"))
        roles["result"] = results
    seated = len(roles["player"]) > 1 and not places
    return roles, "it is not clear which players were on which side" if seated else None


def _suggestion(layout: Layout, dates: list[_Field], fields: list[_Field]) -> Layout:
    """The nearest complete layout, filled in from what the cells look like."""
    if "loser_score" in layout and "winner_score" not in layout:
        seen = [cells.cells.texts for cells in fields if cells.position == layout["loser_score"][0]]
        highest = max((int(text) for text in seen[0] if text.isdecimal() and len(text) < 6), default=9)
        layout = Layout(layout.roles, highest + 1)
    single = (
        "score_a",
        "score_b",
        "winner_score",
        "loser_score",
        "place",
        "result",
        "draw",
        "neutral",
        "team",
    )
    trimmed = {role: columns[:1] if role in single else columns for role, columns in layout.roles.items()}
    layout = Layout(trimmed, layout.target)
    if layout.lack() is None and (layout.side_roles or len(layout["player"]) <= 1):
        return layout

    filled = [field for field in fields if field.cells.sample]
    pairs = [field for field in filled if field.cells.mostly(shapes.SCORE_PAIR)]
    numbers = [field for field in filled if field.cells.mostly(shapes.NUMBER)]
    if layout.side_roles:
        roles = {role: [f for f in fields if f.position in layout[role]] for role in layout.side_roles}
    else:
        texts = [field for field in filled if field not in pairs + numbers]
        texts = _preferring(texts, lambda m: m.known and m.tags and WINNER not in m.tags)
        if len(texts) == 1 and numbers:
            return _layout({"date": dates, "event": numbers[:-1][:1], "player": texts, "place": numbers[-1:]})
        if len(texts) < 2:
            texts = (numbers[:-2] if len(numbers) > 3 else numbers)[-4:] or fields
        half = max(len(texts) // 2, 1)
        roles = {"side_a": texts[:half], "side_b": texts[half : 2 * half]}
    first, second = roles.values()
    numbers = [field for field in numbers if field not in first + second]
    # Scores stand among or after the names, and a row number before them.
    numbers = [field for field in numbers if first and field.position > first[0].position] or numbers
    if len(numbers) > 1:
        roles |= {"score_a": numbers[:1], "score_b": numbers[1:2]}
    elif pairs:
        roles["score"] = pairs[:1]
    elif rest := [field for field in filled if field not in first + second]:
        roles["result"] = rest[-1:]
    else:
        roles = {"winner": first, "loser": second}
    return _layout({"date": dates, **roles})
