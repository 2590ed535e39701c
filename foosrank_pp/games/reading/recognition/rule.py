"""Trying each kind of layout in turn, and asking where none fits."""

from dataclasses import replace
from itertools import combinations

from foosrank_pp.games.reading import shapes
from foosrank_pp.games.reading.findings import Question
from foosrank_pp.games.reading.layout import ROLES_HELP, Layout, columns_found, ordinal
from foosrank_pp.games.reading.recognition.counts import count_fields, tally_fields
from foosrank_pp.games.reading.recognition.fields import (
    PEOPLE,
    Field,
    Roles,
    best_names,
    is_result,
    layout_of,
    names_people,
    preferring,
)
from foosrank_pp.games.reading.recognition.suggestion import answers
from foosrank_pp.games.reading.recognition.two_sided import game_roles
from foosrank_pp.games.reading.recognition.when import date_fields
from foosrank_pp.games.reading.table import Table
from foosrank_pp.games.reading.vocabulary import LOSER, WINNER, Meaning, meaning_of, words_of
from foosrank_pp.games.reading.votes import voted_columns
from foosrank_pp.support.errors import InputError

_VERDICT = "((human|judge|final) )?(verdict|preference|preferred|choice|vote|label|judge?ment|decision|grade)"


def recognise(table: Table, fixtures: bool) -> Layout:
    """The layout that the headers describe, or an error that shows how to state it."""
    headers = table.headers or [""] * len(table.columns)
    fields = [Field(c, headers[c], meaning_of(headers[c]), cells) for c, cells in enumerate(table.columns)]
    if voted := voted_columns(headers):
        fields = [_among_votes(field, voted) for field in fields]
    # "Local" is the home side in Spanish, but the venue in Portuguese.
    hosts = [
        f for f in fields if names_people(f) and f.meaning.rank("venue") == 0 and not f.has_word("local")
    ]
    if hosts or not any(field.meaning.rank("venue") == 1 for field in fields):
        fields = [replace(f, meaning=meaning_of("venue")) if f.is_called("local") else f for f in fields]
    dates, doubt = date_fields(fields)
    venues = list(filter(_is_venue, fields))[:1]
    others = _with_namesakes([field for field in fields if field not in dates + venues])
    known = [field for field in others if field.meaning.known]
    roles, other_doubt = game_roles(others) or _wide_roles(known) or _entrant_roles(known)
    layout = layout_of(roles)
    if "player" in layout and not layout.measures and not layout.says_who_won:
        # With no other result, a time is how long each took.
        roles["time"] = [field for field in dates[1:] + others if _is_time_taken(field)]
        dates = [field for field in dates if field not in roles["time"]]
    if "wins_a" not in layout and (layout.side_roles or layout.is_wide or "winner" in layout):
        free = [field for field in others if field.position not in layout.used]
        roles["count"] = count_fields(free, bool(dates or layout.measures))
    if "neutral" not in layout and (layout.side_roles or "score" in layout or "result" in layout):
        roles["venue"] = venues
    layout = layout_of({"date": dates, **roles})
    if doubt := doubt or other_doubt or layout.lack(fixtures):
        if _lacks_opponents(others):
            raise InputError(
                f"{table.name} has scores for two sides but names only one. Add a column of opponents."
                f"\n{columns_found(table)}"
            )
        raise Question(
            f"Cannot tell how to read {table.name}: {doubt}.\n{columns_found(table)}",
            answers(table, layout, dates, others),
            f"If a row is one game, one event or one player's part in it, give `columns`. {ROLES_HELP}\n"
            "Other layouts, such as cross-tables and score cards, are not read.",
        )
    return layout


def _among_votes(field: Field, voted: tuple[int, int]) -> Field:
    """Only the models are players, whoever else is named, and a verdict names the winner."""
    meaning = field.meaning
    if field.position in voted:
        tags = meaning.tags or (("letter", voted.index(field.position)),)
        return replace(field, meaning=Meaning(frozenset({"player"}), tags, known=True))
    if field.is_called(_VERDICT) or (meaning.tags == (WINNER,) and field.has_word("model")):
        return replace(field, meaning=meaning_of("winner"))
    if meaning.rank("outcome") is None:
        return replace(field, meaning=replace(meaning, known=meaning.known and not names_people(field)))
    return replace(field, meaning=meaning_of(" ".join(w for w in words_of(field.header) if w != "model")))


def _is_venue(field: Field) -> bool:
    """Whether a column says if side A was at home. Its cells alone could as well say who won."""
    if field.is_called("(is|at|was) home( game)?|home( game)?"):
        return bool(field.cells.matches("[01]|true|false|yes|no|[yn]").all())
    called = field.has_word("w?loc|location|venue|site|ground|where|ha|han") or field.is_called(
        "(h|home) (a|away).*"
    )
    told = (
        field.cells.mostly(r"h|a|n|home|away|neutral|@|vs?\.?")
        and field.cells.matches("h|a|home|away|@").any()
    )
    return bool(told and (called or field.cells.equals("@").any())) and LOSER not in field.meaning.tags


def _is_time_taken(field: Field) -> bool:
    called = field.meaning.has("clock", "result") or field.has_word("duration|elapsed|seconds|secs?")
    return (
        called
        and not field.meaning.has("entered")
        and field.cells.mostly(f"{shapes.DURATION}|{shapes.NUMBER}")
    )


def _with_namesakes(fields: list[Field]) -> list[Field]:
    """Where no header names players, "model A" and "model B" do, if they draw on the same names."""
    if any(names_people(field) and field.meaning.rank("outcome") is None for field in fields):
        return fields
    marked = [f for f in fields if f.meaning.stem and not f.meaning.known and not f.is_numeric][:50]
    stems = [
        a.meaning.stem
        for a, b in combinations(marked, 2)
        if a.meaning.stem == b.meaning.stem and a.meaning.tags != b.meaning.tags and a.meets(b)
    ]
    tallies = tally_fields(fields)
    if len(set(stems)) != 1 or game_roles([f for f in fields if not is_result(f) and f not in tallies]):
        return fields
    renamed = (
        " ".join("player" if word in stems[0] else word for word in words_of(f.header)) for f in fields
    )
    return [replace(field, meaning=meaning_of(header)) for field, header in zip(fields, renamed, strict=True)]


def _lacks_opponents(fields: list[Field]) -> bool:
    """Whether two sides' scores stand beside a single column, so that no `columns` could help."""
    scores = [f for f in fields if f.meaning.has("score") and f.meaning.tags and f.is_numeric]
    return len(scores) == 2 and len(fields) == 3


def _wide_roles(fields: list[Field]) -> tuple[Roles, str | None] | None:
    roles: Roles = {}
    for field in fields:
        meaning = field.meaning
        place = 1 if meaning.tags == (WINNER,) else meaning.rank("number")
        placed = meaning.has("ordinal", "place") or meaning.only("name")
        # Numbers under "player 1 rank" are places, not players.
        placed &= not (field.is_numeric and meaning.has("place") and meaning.has("player", "team"))
        if place and placed and meaning.only("ordinal", "place", *PEOPLE):
            roles.setdefault(ordinal(place), []).append(field)
    if len(roles) < 2:
        return None
    roles = {role: best_names(named) for role, named in roles.items()}
    seats = any(
        f.meaning.tags and f.meaning.has("player") and not f.meaning.has("ordinal", "place") for f in fields
    )
    if seats and any(field.is_numeric for named in roles.values() for field in named):
        return None
    scored = any(field.meaning.has("score", "result") for field in fields) and len(roles) == 2
    doubt = "the numbered columns may not be finishing places" if seats or scored else None
    if any(len(named) > 1 for named in roles.values()):
        doubt = "several columns have one place, and are read as tied, not as a team"
    return roles | {"event": _events(fields)}, doubt


def _events(fields: list[Field]) -> list[Field]:
    named = [f for f in fields if f.meaning.has("event") and f.meaning.only("event", "id", "name")]
    return [field for field in named if field.cells.sample]


def _entrant_roles(fields: list[Field]) -> tuple[Roles, str | None]:
    def of_kind(*kinds: str) -> list[Field]:
        extra = ("event", "player", "team", "id")
        return [
            f
            for f in fields
            if f.meaning.has(*kinds) and f.meaning.only(*kinds, *extra) and not f.meaning.tags
        ]

    people = [field for field in fields if names_people(field) and not is_result(field)]
    winners = best_names([field for field in people if WINNER in field.meaning.tags])[:1]
    people = [field for field in people if field.meaning.rank("outcome") is None]
    teams = [
        f
        for f in people
        if f.meaning.has("team") and f.meaning.only("team", "id", "name") and not f.meaning.tags
    ]
    players = best_names([field for field in people if field not in teams])
    players = preferring(players, lambda m: m.has("player", "partner"))
    if len(players) == 1 and players[0].meaning.tags and players[0].meaning.rank("rival") is None:
        # "Team A" has an opponent, under some header that is not known.
        return {}, None
    colours = [field for field in fields if field.meaning.has("colour")]
    teams = preferring(teams, lambda m: not m.has("id")) or colours
    roles = {"player": players, "team": teams} if players else {"player": teams}
    ids = [f for f in fields if f.meaning.kinds == {"id"} and 2 * len(f.cells.values) <= len(f.cells.codes)]
    roles["event"] = _events(fields) or ids

    results = [field for field in fields if is_result(field) and not field.cells.mostly(shapes.DURATION)]
    places = [
        field
        for field in of_kind("place")
        if field.cells.mostly(rf"[t=#]?\d.*|dn[fsq]|dsq|ret|nc|cut|{shapes.MISSING}")
    ]
    roles["place"] = places
    roles["score"] = [] if places else preferring(of_kind("score", "points"), lambda m: m.has("score"))
    if places or roles["score"]:
        results = [f for f in results if f.cells.mostly(shapes.VERDICT) and LOSER not in f.meaning.tags][:1]
    roles["result"], roles["winner"] = results, [] if results else winners
    if len(results) == 1 and "team" not in layout_of(roles):
        won = results[0].cells.matches(f"{shapes.YES}|w|win|won").mean()
        # One winner among several is a free-for-all, not a lone player against a team.
        if 0 < won < 0.4 and not results[0].cells.matches("d|draw|tie|0[.,]5").any():
            roles["result"], roles["winner"] = [], results
    seats = roles["player"]
    free_for_all = (
        winners and not roles["score"] and not any(f.meaning.has("score", "points") for f in fields)
    )
    seated = (
        len(seats) > 1
        and not places
        and not (free_for_all and (len(seats) != 4 or not seats[0].meaning.tags))
    )
    return roles, "it is not clear which players were on which side" if seated else None
