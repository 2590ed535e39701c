"""What a column may hold, by its header and its cells: names, results, counts or dates."""

from collections.abc import Callable

import numpy as np

from foosrank_pp.games.reading import shapes
from foosrank_pp.games.reading.layout import Roles
from foosrank_pp.games.reading.table import Column
from foosrank_pp.games.reading.vocabulary import LOSER, WINNER, Meaning

PEOPLE = ("player", "partner", "name", "id", "team")
_TALLY = "wins?|won|w|victories|loss(es)?|lost|l|defeats|draws?|drawn|ties?|tied|both(bad|good)|d|t"
_COUNT = r"((game|match|win) ?)?(counts?|freq(uency)?)|(n|num|number|no)( of)? ?(games|matches|wins)|anzahl"


def holds_flags(field: Column) -> bool:
    """Ones and zeros, or yes and no, but for a slip."""
    return bool(field.matches(f"|{shapes.YES}|{shapes.NO}").mean() > 0.9)


def meet(one: Column, other: Column) -> bool:
    """Whether two columns draw on the same names, yet differ within a row, as those of two sides do."""
    shared = np.isin(one.head, other.sample).mean()
    same = ((one.head == other.head) & (one.head != "")).mean()
    return bool((shared >= 0.2 or len(one.head) < 5) and same <= 0.1)


def preferring(fields: list[Column], *tests: Callable[[Meaning], object]) -> list[Column]:
    """Narrow the fields by each test in turn, unless none would be left."""
    for test in tests:
        fields = [field for field in fields if test(field.meaning)] or fields
    return fields


def is_result(field: Column) -> bool:
    """Whether a column is a result: "Result" and "home_win" say how it went, "Winner" says who."""
    meaning = field.meaning
    if meaning.has("result") and meaning.only("result", "event", "team", "player"):
        return True
    flags = field.mostly(shapes.VERDICT)
    return meaning.rank("outcome") is not None and meaning.only("team", "player") and flags


def names_people(field: Column) -> bool:
    meaning = field.meaning
    if not meaning.only(*PEOPLE, "ordinal") or (meaning.has("ordinal") and not meaning.has(*PEOPLE)):
        return False
    if not meaning.kinds and all(family == "number" for family, _ in meaning.tags):
        return False
    return bool(meaning.tags or meaning.has("player", "partner", "team", "name"))


def best_names(fields: list[Column]) -> list[Column]:
    """Players rather than their club, and names rather than ids."""
    partners = [field for field in fields if field.meaning.has("partner")]
    leads = preferring(
        [field for field in fields if field not in partners],
        lambda m: not m.has("id"),
        lambda m: m.has("player") or not m.has("team"),
        lambda m: not m.has("team"),
        lambda m: not m.has("team") or "side" in m.stem,
        lambda m: "club" not in m.stem,
    )
    return leads + preferring(partners, lambda m: not m.has("id"))


def count_fields(fields: list[Column], dated: bool) -> list[Column]:
    """A bare "n" may also number the rows, or describe a game that has its own date."""
    bare = [] if dated else [f for f in fields if f.is_called("n|times|wins|matches") and not f.numbers_rows]
    return [field for field in fields if (field.is_called(_COUNT) or field in bare) and field.is_numeric][:1]


def tally_fields(fields: list[Column]) -> list[Column]:
    """Whole numbers under "wins", "lost", "home wins" or "D", and ones and zeros under "winner A"."""

    def tallies(field: Column) -> bool:
        meaning = field.meaning
        about_outcome = meaning.rank("outcome") is not None or meaning.has("draw") or field.has_word("won")
        about_outcome &= meaning.only("team", "player", "draw", "result", "event")
        if not (about_outcome or field.is_called("d|t")):
            return False
        if field.has_word(_TALLY):
            return field.mostly(r"\d+(\.0+)?|\d(\.\d+)?e\+?\d+|\d{1,3}(,\d{3})+")
        return len(meaning.tags) > 1 and holds_flags(field)

    return list(filter(tallies, fields))


def tally_roles(tallies: list[Column], side_a: Column, side_b: Column) -> Roles | None:
    """Whose wins each column counts; None unless there is one for each side."""
    roles: Roles = {"wins_a": [], "wins_b": [], "draws": []}
    tags_a, tags_b = set(side_a.meaning.tags), set(side_b.meaning.tags)
    for field in tallies:
        tags = set(field.meaning.tags) - {WINNER, LOSER}
        if field.meaning.has("draw") or field.is_called("d|t"):
            roles["draws"].append(field)
        elif not tags or tags & (tags_a ^ tags_b):
            of_b = bool(tags & (tags_b - tags_a)) != (LOSER in field.meaning.tags)
            roles["wins_b" if of_b else "wins_a"].append(field)
    return roles if len(roles["wins_a"]) == len(roles["wins_b"]) == 1 else None


def date_fields(fields: list[Column]) -> tuple[list[Column], str | None]:
    known = [field for field in fields if field.meaning.known]
    parts = [[f for f in known if f.meaning.kinds == {kind}] for kind in ("year", "month", "day")]
    parts[0].sort(key=lambda field: not field.has_word("year"))
    timed = [
        f for f in fields if f.meaning.has("date", "clock", "entered", "day") and f.mostly(shapes.ANY_DATE)
    ]
    dated = [field for field in timed if field.meaning.has("date") or not field.mostly(r"\d{5}(\.\d+)?")]
    # Under a plain "date", whatever is not a date is an error and not some other column.
    dated = dated or [
        field
        for field in known
        if field.meaning.kinds - {"event"} == {"date"}
        and not field.mostly(rf"{shapes.YES}|{shapes.NO}|{shapes.CLOCK}")
        # In a table of standings, "played" is a count.
        and not field.mostly(r"\d{1,3}")
    ]
    if not dated and all(parts) and parts[0][0].mostly(r"\d+"):
        return [part[0] for part in parts], None
    others = [f for f in fields if not (f.meaning.has(*PEOPLE, "score", "result") or f.meaning.tags)]
    dated = dated or [field for field in others if field.mostly(shapes.WRITTEN_DATE)]
    dated = preferring(dated, lambda m: m.known, lambda m: not m.has("entered"))
    dated = preferring(dated, lambda m: m.has("date"), lambda m: m.only("date"))
    if not dated:
        return [field for field in parts[0] if _orders_games(field)][:1], None
    if len({tuple(text[:10] for text in field.sample) for field in dated}) > 1:
        return dated[:1], "several columns could be the date"
    clocks = [f for f in known if f.meaning.only("clock", "entered") and f.mostly(shapes.CLOCK)]
    clocks = [field for field in clocks if field.matches(r"|([01]?\d|2[0-3]):[0-5]\d.*").all()]
    # Beside places, a time is how long the race took.
    timed_race = any(field.meaning.has("place") for field in known)
    if len(clocks) == 1 and not timed_race and not any(":" in text for text in dated[0].sample):
        return [dated[0], *clocks], None
    return dated[:1], None


def _orders_games(years: Column) -> bool:
    """Years of play come in a few runs of rows, unlike years of birth."""
    runs = 1 + np.count_nonzero(np.diff(years.codes))
    few = min(2 * len(years.values), max(2, len(years.codes) / 2))
    return bool(years.matches(shapes.YEAR).all() and not years.meaning.tags and 1 < runs <= few)
