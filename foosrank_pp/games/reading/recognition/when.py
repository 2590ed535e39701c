"""Which columns say when a game was played."""

import numpy as np

from foosrank_pp.games.reading import shapes
from foosrank_pp.games.reading.recognition.fields import PEOPLE, Field, preferring


def date_fields(fields: list[Field]) -> tuple[list[Field], str | None]:
    parts = [
        [f for f in fields if f.meaning.known and f.meaning.kinds == {k}] for k in ("year", "month", "day")
    ]
    parts[0].sort(key=lambda field: not field.has_word("year"))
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
        # In a table of standings, "played" is a count.
        and not field.cells.mostly(r"\d{1,3}")
    ]
    if not dated and all(parts) and parts[0][0].cells.mostly(r"\d+"):
        return [part[0] for part in parts], None
    dated = dated or [
        field
        for field in fields
        if not (field.meaning.has(*PEOPLE, "score", "result") or field.meaning.tags)
        and field.cells.mostly(shapes.WRITTEN_DATE)
    ]
    dated = preferring(
        dated,
        lambda m: m.known,
        lambda m: not m.has("entered"),
        lambda m: m.has("date"),
        lambda m: m.only("date"),
    )
    if not dated:
        return [field for field in parts[0] if _orders_games(field)][:1], None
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
    if len(clocks) == 1 and not timed_race and not any(":" in text for text in dated[0].cells.sample):
        return [dated[0], *clocks], None
    return dated[:1], None


def _orders_games(years: Field) -> bool:
    """Years of play come in a few runs of rows, unlike years of birth."""
    cells = years.cells
    runs = 1 + np.count_nonzero(np.diff(cells.codes))
    return bool(
        cells.matches(shapes.YEAR).all()
        and not years.meaning.tags
        and 1 < runs <= min(2 * len(cells.values), max(2, len(cells.codes) / 2))
    )
