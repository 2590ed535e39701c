"""Trying each kind of layout in turn, and asking where none fits."""

from dataclasses import replace
from itertools import combinations

from foosrank_pp.games.reading import shapes
from foosrank_pp.games.reading.layout import ROLES_HELP, Layout, Roles, ordinal
from foosrank_pp.games.reading.recognition.fields import (
    PEOPLE,
    best_names,
    count_fields,
    date_fields,
    is_result,
    meet,
    names_people,
    preferring,
    tally_fields,
)
from foosrank_pp.games.reading.recognition.suggestion import answers
from foosrank_pp.games.reading.recognition.two_sided import game_roles
from foosrank_pp.games.reading.sheet import Question, Sheet
from foosrank_pp.games.reading.table import Column, labels
from foosrank_pp.games.reading.vocabulary import LOSER, WINNER, Meaning, words_of
from foosrank_pp.games.reading.votes import voted_columns
from foosrank_pp.support.errors import InputError

_VERDICT = "((human|judge|final) )?(verdict|preference|preferred|choice|vote|label|judge?ment|decision|grade)"


def recognise(sheet: Sheet) -> Layout:
    """The layout that the headers describe, or an error that shows how to state it."""
    reserved = [column for column in sheet.reserved() if not _may_group_rows(column)]
    fields = [column.read_as(column.header) for column in sheet.columns if column not in reserved]
    if voted := voted_columns(sheet.headers or ()):
        fields = [_among_votes(field, voted) for field in fields]
    # "Local" is the home side in Spanish, but the venue in Portuguese.
    hosts = [
        f for f in filter(names_people, fields) if f.meaning.rank("venue") == 0 and not f.has_word("local")
    ]
    if hosts or not any(field.meaning.rank("venue") == 1 for field in fields):
        fields = [f.read_as("venue") if f.is_called("local") else f for f in fields]
    dates, doubt = date_fields(fields)
    venues = list(filter(_is_venue, fields))[:1]
    others = _with_namesakes([field for field in fields if field not in dates + venues])
    known = [field for field in others if field.meaning.known]
    roles, other_doubt = game_roles(others) or _wide_roles(known) or _entrant_roles(known)
    layout = Layout(roles).on(others)
    if "player" in layout and not layout.measures and not layout.says_who_won:
        # With no other result, a time is how long each took.
        roles["time"] = [field for field in dates[1:] + others if _is_time_taken(field)]
        dates = [field for field in dates if field not in roles["time"]]
    if "wins_a" not in layout and (layout.side_roles or layout.is_wide or "winner" in layout):
        free = sheet.reserved("count") + [field for field in others if field not in layout.used]
        roles["count"] = count_fields(free, bool(dates or layout.measures))
    if "neutral" not in layout and (layout.side_roles or "score" in layout or "result" in layout):
        roles["venue"] = venues
    layout = Layout({"date": dates, **roles}).on(others)
    if not (doubt := doubt or other_doubt or layout.lack(sheet.settings.fixtures)):
        return layout
    outline = sheet.outline + f" Kept for a term, and given no role: {labels(reserved)}." * bool(reserved)
    scores = [f for f in others if f.meaning.has("score") and f.meaning.tags and f.is_numeric]
    if len(scores) == 2 and len(others) == 3:
        # No `columns` could help.
        raise InputError(
            f"{sheet.name} has scores for two sides but names only one. Add a column of opponents.\n{outline}"
        )
    raise Question(
        f"Cannot tell how to read {sheet.name}: {doubt}.\n{outline}",
        *answers(layout, others),
        otherwise="If a row is one game, one event or one player's part in it, give `columns`. "
        f"{ROLES_HELP}\nOther layouts, such as cross-tables and score cards, are not read.",
    )


def _may_group_rows(field: Column) -> bool:
    """A date, an event or a team can serve a term and still hold the rows together."""
    groups = field.meaning.has("date", "year", "event", "team", "colour") and not field.is_called("t")
    return groups and not (field.meaning.tags or field.meaning.has("score", "points", "result"))


def _among_votes(field: Column, voted: tuple[int, int]) -> Column:
    """Only the models are players, whoever else is named, and a verdict names the winner."""
    meaning = field.meaning
    if field.position in voted:
        tags = meaning.tags or (("letter", voted.index(field.position)),)
        return replace(field, meaning=Meaning(frozenset({"player"}), tags, known=True))
    if field.is_called(_VERDICT) or (meaning.tags == (WINNER,) and field.has_word("model")):
        return field.read_as("winner")
    if meaning.rank("outcome") is None:
        return replace(field, meaning=replace(meaning, known=meaning.known and not names_people(field)))
    return field.read_as(" ".join(w for w in words_of(field.header) if w != "model"))


def _is_venue(field: Column) -> bool:
    """Whether a column says if side A was at home. Its cells alone could as well say who won."""
    if field.is_called("(is|at|was) home( game)?|home( game)?"):
        return bool(field.matches("[01]|true|false|yes|no|[yn]").all())
    called = field.has_word("w?loc|location|venue|site|ground|where|ha|han")
    called |= field.is_called("(h|home) (a|away).*")
    told = field.mostly(r"h|a|n|home|away|neutral|@|vs?\.?") and field.matches("h|a|home|away|@").any()
    return bool(told and (called or field.equals("@").any())) and LOSER not in field.meaning.tags


def _is_time_taken(field: Column) -> bool:
    called = field.meaning.has("clock", "result") or field.has_word("duration|elapsed|seconds|secs?")
    return called and not field.meaning.has("entered") and field.mostly(f"{shapes.DURATION}|{shapes.NUMBER}")


def _with_namesakes(fields: list[Column]) -> list[Column]:
    """Where no header names players, "model A" and "model B" do, if they draw on the same names."""
    if any(names_people(field) and field.meaning.rank("outcome") is None for field in fields):
        return fields
    marked = [f for f in fields if f.meaning.stem and not f.meaning.known and not f.is_numeric][:50]
    stems = [
        a.meaning.stem
        for a, b in combinations(marked, 2)
        if a.meaning.stem == b.meaning.stem and a.meaning.tags != b.meaning.tags and meet(a, b)
    ]
    tallies = tally_fields(fields)
    if len(set(stems)) != 1 or game_roles([f for f in fields if not is_result(f) and f not in tallies]):
        return fields
    return [f.read_as(" ".join("player" if w in stems[0] else w for w in words_of(f.header))) for f in fields]


def _wide_roles(fields: list[Column]) -> tuple[Roles, str | None] | None:
    roles: Roles = {}
    meanings = [field.meaning for field in fields]
    for field, meaning in zip(fields, meanings, strict=True):
        place = 1 if meaning.tags == (WINNER,) else meaning.rank("number")
        placed = meaning.has("ordinal", "place") or meaning.only("name")
        # Numbers under "player 1 rank" are places, not players.
        placed &= not (field.is_numeric and meaning.has("place") and meaning.has("player", "team"))
        if place and placed and meaning.only("ordinal", "place", *PEOPLE):
            roles.setdefault(ordinal(place), []).append(field)
    if len(roles) < 2:
        return None
    roles = {role: best_names(named) for role, named in roles.items()}
    seats = any(m.tags and m.has("player") and not m.has("ordinal", "place") for m in meanings)
    if seats and any(field.is_numeric for named in roles.values() for field in named):
        return None
    scored = any(meaning.has("score", "result") for meaning in meanings) and len(roles) == 2
    doubt = "the numbered columns may not be finishing places" if seats or scored else None
    if any(len(named) > 1 for named in roles.values()):
        doubt = "several columns have one place, and are read as tied, not as a team"
    return roles | {"event": _events(fields)}, doubt


def _of_kind(fields: list[Column], *kinds: str, also: tuple[str, ...]) -> list[Column]:
    return [field for field in fields if field.meaning.has(*kinds) and field.meaning.only(*kinds, *also)]


def _events(fields: list[Column]) -> list[Column]:
    return [field for field in _of_kind(fields, "event", also=("id", "name")) if field.sample]


def _entrant_roles(fields: list[Column]) -> tuple[Roles, str | None]:
    unmarked = [field for field in fields if not field.meaning.tags]
    people = [field for field in fields if names_people(field) and not is_result(field)]
    winners = best_names([field for field in people if WINNER in field.meaning.tags])[:1]
    people = [field for field in people if field.meaning.rank("outcome") is None]
    teams = [field for field in _of_kind(unmarked, "team", also=("id", "name")) if field in people]
    players = best_names([field for field in people if field not in teams])
    players = preferring(players, lambda m: m.has("player", "partner"))
    if len(players) == 1 and players[0].meaning.tags and players[0].meaning.rank("rival") is None:
        # "Team A" has an opponent, under some header that is not known.
        return {}, None
    colours = [field for field in fields if field.meaning.has("colour")]
    teams = preferring(teams, lambda m: not m.has("id")) or colours
    roles = {"player": players, "team": teams} if players else {"player": teams}
    ids = [f for f in fields if f.meaning.kinds == {"id"} and 2 * len(f.values) <= len(f.codes)]
    roles["event"] = _events(fields) or ids

    results = [field for field in fields if is_result(field) and not field.mostly(shapes.DURATION)]
    owners = ("event", "player", "team", "id")
    place = rf"[t=#]?\d.*|dn[fsq]|dsq|ret|nc|cut|{shapes.MISSING}"
    roles["place"] = places = [
        field for field in _of_kind(unmarked, "place", also=owners) if field.mostly(place)
    ]
    scores = [] if places else _of_kind(unmarked, "score", "points", also=owners)
    roles["score"] = preferring(scores, lambda m: m.has("score"))
    if places or roles["score"]:
        results = [f for f in results if f.mostly(shapes.VERDICT) and LOSER not in f.meaning.tags][:1]
    roles["result"], roles["winner"] = results, [] if results else winners
    if len(results) == 1 and not roles.get("team"):
        won = results[0].matches(f"{shapes.YES}|w|win|won").mean()
        # One winner among several is a free-for-all, not a lone player against a team.
        if 0 < won < 0.4 and not results[0].matches("d|draw|tie|0[.,]5").any():
            roles["result"], roles["winner"] = [], results
    seats = roles["player"]
    free_for_all = winners and not any(field.meaning.has("score", "points") for field in fields)
    seated = (
        len(seats) > 1 and not places and (not free_for_all or (len(seats) == 4 and seats[0].meaning.tags))
    )
    return roles, "it is not clear which players were on which side" if seated else None
