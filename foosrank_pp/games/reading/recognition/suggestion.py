"""Layouts that might suit a table whose headers leave doubt. They are tried and shown, never applied."""

from dataclasses import replace
from itertools import islice, pairwise, product

import numpy as np

from foosrank_pp.games.reading import shapes
from foosrank_pp.games.reading.layout import SINGLE_ROLES, Layout, Roles
from foosrank_pp.games.reading.recognition.fields import holds_flags, is_result, meet
from foosrank_pp.games.reading.sheet import Answer
from foosrank_pp.games.reading.table import Column
from foosrank_pp.games.reading.vocabulary import LOSER, WINNER

_LIKELY = "If this is right, add it to the command; if not, change it to fit:"
_NO_RESULT = r".*(rank|seed|odds|elo|rating|total|id)(s|ing)?|margin|attendance|age|year|week|round|day|no"
_USUAL_TARGETS = (5, 10, 11, 15, 21, 25)
_MOST_RIVALS = 24
_EARLIER_SIDES, _LATER_SIDES = {("letter", 0), WINNER}, {("letter", 1), LOSER}

type _Guesses = list[tuple[str, list[Roles]]]


def answers(layout: Layout, fields: list[Column]) -> list[Answer]:
    """The best first. Rivals are equally likely, so that two which both fit rule each other out."""
    if len(layout["player"]) < 2 and (whole := [own for own in _narrowed(layout, fields) if not own.lack()]):
        for away, home in (("score_ba", "score"), ("result_b", "result")):
            if "home" in layout and away in layout:
                caption = f"If column {layout[away][0].label} puts the"
                ways = {"away": whole[0], "home": whole[0].recast(away, home)}
                return [(f"{caption} {side} side first:", [own]) for side, own in ways.items()]
        return [(_LIKELY, whole)]
    free = [field for field in fields if field.sample and not field.has_word(_NO_RESULT)]
    guesses = _seated(layout, free) if len(layout["player"]) > 1 else _games(layout, free)
    return [
        (caption, [Layout({"date": layout["date"], **_with_the_understood(own, fields)}) for own in rivals])
        for caption, rivals in guesses or _events(layout, free, fields)
        if len(rivals) <= _MOST_RIVALS
    ]


def _with_the_understood(roles: Roles, fields: list[Column]) -> Roles:
    """A guess at two sides keeps what the headers do say: who is at home, and whatever else says who won."""
    if "side_a" not in roles:
        return roles
    rest = [f for f in fields if f.meaning.known and f not in Layout(roles).used]
    said = {
        "result": [f for f in rest if is_result(f) and not f.meaning.tags and not f.is_numeric],
        "draw": [f for f in rest if f.meaning.kinds == {"draw"} and holds_flags(f)],
        "neutral": [f for f in rest if f.meaning.kinds == {"neutral"}][:1],
    }
    roles = roles | {role: roles.get(role, []) + own for role, own in said.items()}
    venues = [roles[side][0].meaning.rank("venue") for side in ("side_a", "side_b")]
    names = {}
    if venues in ([0, None], [None, 1], [0, 1]):
        names = {"side_a": "home", "side_b": "away"}
    elif venues in ([1, None], [None, 0], [1, 0]):
        names = {"side_a": "away", "side_b": "home", "score_a": "score_b", "score_b": "score_a"}
        names |= {"score": "score_ba", "result": "result_b"}
    return {names.get(role, role): own for role, own in roles.items()}


def _narrowed(layout: Layout, fields: list[Column]) -> list[Layout]:
    """The layouts that keep one column wherever several could have a role."""
    if "loser_score" in layout and "winner_score" not in layout:
        score = layout["loser_score"][0]
        if LOSER not in score.meaning.tags:
            # It may as well be the margin.
            return [layout.without(layout["loser_score"])]
        most = max((int(text) for text in score.texts if text.isdecimal() and len(text) < 6), default=9)
        layout = replace(layout, target=next((k for k in _USUAL_TARGETS if k > most), most + 1))
    in_sets = any(field.meaning.has("set") for field in fields)
    single = [r for r in (*SINGLE_ROLES, "place", "score", "score_a", "score_b") if len(layout[r]) > 1]
    single = [role for role in single if not (in_sets and role in ("score", "score_a", "score_b"))]
    choices = islice(product(*(layout[role] for role in single)), _MOST_RIVALS)
    narrowed = [
        replace(layout, roles={**layout.roles, **{r: [c] for r, c in zip(single, own, strict=True)}})
        for own in choices
    ]
    return [
        own for own in narrowed if not single or in_sets or len({c.meaning.stem for c in own.measures}) < 2
    ]


def _seated(layout: Layout, free: list[Column]) -> _Guesses:
    """Several players in a row, and no sides."""
    seats, winner = layout["player"], layout["winner"]
    own = [field for field in free if field.is_numeric and field.meaning.tags and field.meaning.known]
    if len(own) == len(seats):
        if own[0].meaning.has("place"):
            return [(_LIKELY, [{"player": seats, "place": own}])]
        caption = "If the highest score wins (for the lowest, add `lowest_wins=True`):"
        return [(caption, [{"player": seats, "points": own}])]
    if len(seats) != 4:
        return []
    sides = {"side_a": seats[:2], "side_b": seats[2:]}
    pairs = "If the first two played the last two:"
    alone = [("If each played alone:", [{"player": seats, "winner": winner}])] * bool(winner)
    return [(pairs, rivals) for rivals in _outcomes(sides, winner, free)] + alone


def _games(layout: Layout, free: list[Column]) -> _Guesses:
    texts = [field for field in free if not field.is_numeric and not field.mostly(shapes.SCORE_PAIR)]
    if layout.side_roles:
        sides = {role: layout[role] for role in layout.side_roles}
    else:
        met = {one: sum(meet(one, other) for other in texts[:50] if other is not one) for one in texts[:50]}
        names = [field for field, count in met.items() if count]
        # Two pools of names, such as teams and their coaches, are not doubles.
        if len(names) not in (2, 4) or min(met[field] for field in names) < len(names) / 2 - 0.5:
            return []
        sides = {"side_a": names[: len(names) // 2], "side_b": names[len(names) // 2 :]}
    first, second = sides.values()
    named = np.array([field.head for field in first + second])
    winner = [f for f in texts if f not in first + second and (named == f.head).any(axis=0).mean() > 0.5][:1]
    guesses = [(_LIKELY, rivals) for rivals in _outcomes(sides, winner, free)]
    if not layout.side_roles and len(free) == len(named):
        label = first[0].header or f"#{first[0].position + 1}"
        guesses.append((f"If {label} always holds the winner:", [{"winner": first, "loser": second}]))
    return guesses


def _outcomes(sides: Roles, winner: list[Column], free: list[Column]) -> list[list[Roles]]:
    """Scores beside the names, and failing those a column that says who won."""
    if "loser" in sides:
        return [[sides]]
    first, second = sides.values()
    rest = [field for field in free if field not in first + second + winner]
    numbers = [field for field in rest if field.mostly(r"\d+([.,][05])?") and not field.numbers_rows]
    after = [f for f in numbers if f.position > first[0].position]
    # Only a name may stand between two scores, which come in the order of the names.
    scores: list[Roles] = [
        {"score_a": [a], "score_b": [b]}
        for a, b in pairwise(after)
        if set(range(a.position + 1, b.position)) <= {field.position for field in second}
        and first[0].position < second[0].position
        and not _LATER_SIDES.intersection(first[0].meaning.tags + a.meaning.tags)
        and not _EARLIER_SIDES.intersection(second[0].meaning.tags + b.meaning.tags)
    ]
    scores += [{"score": [field]} for field in rest if field.mostly(shapes.SCORE_PAIR)]
    words = [f for f in rest if not f.mostly(f"{shapes.NUMBER}|{shapes.YES}|{shapes.NO}|{shapes.SCORE_PAIR}")]
    verdicts = [{"winner": winner}] if winner else [{"result": [field]} for field in words] * (not scores)
    return [[sides | {"winner": winner} | own for own in scores], [sides | own for own in verdicts]]


def _events(layout: Layout, free: list[Column], fields: list[Column]) -> _Guesses:
    """Places that run from 1, in a row for each entrant or under each player's name."""
    numbers = [field for field in free if field.is_numeric and "1" in field.sample]
    players = layout["player"] or [field for field in free if not field.is_numeric]
    events = [layout["event"]] if layout.of("date", "event") else [[field] for field in fields]
    rivals: list[Roles] = [
        {"event": event, "player": [player], "place": [place]}
        for event, player, place in islice(product(events, players, numbers), 1000)
        if player not in event and place not in event
    ]
    by_header = [field for field in fields if field.is_numeric and not field.meaning.kinds]
    return [(_LIKELY, rivals), (_LIKELY, [{"place_of": by_header}] * (len(by_header) > 2))]
