"""A likely layout for a table whose headers leave doubt. It is only ever shown, never applied."""

from foosrank_pp.reading import shapes
from foosrank_pp.reading.layout import SIDE_ROLES, Layout
from foosrank_pp.reading.recognition.fields import (
    Field,
    Roles,
    layout_of,
    preferring,
)
from foosrank_pp.reading.vocabulary import WINNER

_OF_SEVERAL = ("date", "event", "score", "score_ba", *(role for pair in SIDE_ROLES for role in pair))


def suggested_layout(layout: Layout, dates: list[Field], fields: list[Field]) -> Layout:
    """The nearest complete layout, filled in from what the cells look like."""
    filled = [field for field in fields if field.cells.sample]
    target = None
    if "loser_score" in layout and "winner_score" not in layout:
        scores = (text for f in filled if f.position == layout["loser_score"][0] for text in f.cells.texts)
        target = 1 + max((int(text) for text in scores if text.isdecimal() and len(text) < 6), default=9)
    trimmed = Layout(
        {role: found if role in _OF_SEVERAL else found[:1] for role, found in layout.roles.items()}, target
    )
    if trimmed.lack() is None and len(layout["player"]) <= 1:
        return trimmed
    if layout.side_roles:
        sides = {role: [f for f in fields if f.position in layout[role]] for role in layout.side_roles}
        return layout_of({"date": dates, **_with_outcome(sides, filled)})
    return layout_of({"date": dates, **_from_cells(filled or fields, bool(dates))})


def _from_cells(fields: list[Field], dated: bool) -> Roles:
    numbers = [field for field in fields if field.is_numeric]
    texts = [field for field in fields if field not in numbers and not field.cells.mostly(shapes.SCORE_PAIR)]
    texts = preferring(
        texts, lambda m: m.known and m.tags and WINNER not in m.tags, lambda m: m.kinds != {"event"}
    )
    if len(texts) == 1 and numbers:
        role = "place" if "1" in numbers[-1].cells.sample else "points"
        return {"event": [] if dated else numbers[:-1][:1], "player": texts, role: numbers[-1:]}
    if len(texts) == len(own := [field for field in numbers if field.meaning.tags]) > 2:
        return {"player": texts, "place" if own[0].meaning.has("place") else "points": own}
    if not texts and len(numbers) > 2 and any(field.cells.blank.any() for field in numbers):
        return {"place_of": [field for field in numbers if not field.meaning.kinds]}
    if len(texts) < 2:
        # Players known by number stand before the two scores.
        texts = (numbers[:-2] if len(numbers) > 3 else numbers)[-4:] or fields
    half = max(len(texts) // 2, 1)
    return _with_outcome({"side_a": texts[:half], "side_b": texts[half : 2 * half]}, fields)


def _with_outcome(sides: Roles, fields: list[Field]) -> Roles:
    first, second = sides.values()
    rest = [field for field in fields if field not in first + second]
    # Scores stand among or after the names, and a row number before them.
    rest = [field for field in rest if first and field.position > first[0].position] or rest
    numbers = [field for field in rest if field.is_numeric]
    if len(numbers) > 1:
        return sides | {"score_a": numbers[:1], "score_b": numbers[1:2]}
    written = [field for field in rest if field.meaning.has("score") and not field.is_numeric]
    if pairs := [field for field in rest if field.cells.mostly(shapes.SCORE_PAIR)] or written:
        return sides | {"score": pairs[:1]}
    if rest and "loser" not in sides:
        return sides | {"result": rest[-1:]}
    return {"winner": first, "loser": second}
