"""The roles in a table with a row for each two-sided game."""

import numpy as np

from foosrank_pp.games.reading import shapes
from foosrank_pp.games.reading.layout import SCORE_ROLES, Layout, Roles
from foosrank_pp.games.reading.recognition.fields import (
    PEOPLE,
    best_names,
    holds_flags,
    is_result,
    names_people,
    preferring,
    tally_fields,
    tally_roles,
)
from foosrank_pp.games.reading.table import Column
from foosrank_pp.games.reading.vocabulary import LOSER, WINNER, words_of

_SIDE_ROLES = {"outcome": ("winner", "loser"), "venue": ("home", "away"), "colour": ("colour_a", "colour_b")}
_LATER = (("number", 2), ("letter", 1), ("rival", 1), ("venue", 1), ("hand", 1))
_FATES = "wins?|w|loss(es)?|lost|lose|l"

type _Sides = dict[int, list[Column]]
"""The fields of two sides under the ranks of their tags, side A first."""


def game_roles(fields: list[Column]) -> tuple[Roles, str | None] | None:
    """The roles and any doubt about them, or None where the players do not fall into two sides."""
    tallies = tally_fields(fields)
    known = _with_sets([field for field in fields if field.meaning.known])
    marks = sum(field.matches(shapes.YES).astype(int) for field in tallies)
    # One mark in each row is a verdict, not a count.
    are_flags = all(holds_flags(field) for field in tallies) and np.mean(np.less(marks, 2)) > 0.8
    if len(tallies) > 1 and not are_flags and (found := _game_roles([f for f in known if f not in tallies])):
        roles, doubt = found
        layout = Layout(roles)
        if not layout.lack():
            return found
        if totals := tally_roles(tallies, layout.sides[0][0], layout.sides[1][0]):
            return roles | totals, doubt
    return _game_roles(known)


def _with_sets(fields: list[Column]) -> list[Column]:
    """In "Winner, Loser, W1, L1", numbers beside the names of both sides are the scores of sets."""
    if not _two_sides([f for f in fields if names_people(f) and f.sample and not f.is_numeric], "outcome"):
        return fields
    numbered = [field for field in fields if field.is_called(r"[wl] \d")]
    sets = [field for field in numbered if field.mostly(rf"\d+(\.0)?|{shapes.MISSING}") or not field.sample]
    return [f.read_as(f"{words_of(f.header)[0]} set") if f in sets else f for f in fields]


def _game_roles(fields: list[Column]) -> tuple[Roles, str | None] | None:
    pairs = [field for field in fields if _holds_both_scores(field)]
    counts = [field for field in fields if field not in pairs and _holds_a_score(field)]
    if not pairs and not counts:
        # Numbers under "Result A" and "Result B" are scores, unless they are just 1 and 0.
        own = [f for f in filter(is_result, fields) if f.meaning.has("result") and f.meaning.tags]
        own = [field for field in own if field.is_numeric]
        if len(own) == 2 and sum(f.matches(r"[2-9].*|1\d.*").mean() for f in own) > 0.2:
            counts = own
    people, results = _people_and_results([field for field in fields if field not in pairs + counts])
    if (found := _sides(people, counts)) is None:
        return None
    family, sides = found
    if len({side[0].meaning.has("id") for side in _players(sides)}) > 1:
        # One side's id is never the other side's name.
        return _game_roles([f for f in fields if not f.meaning.has("id")])
    roles, doubt = _score_roles(pairs, counts, family, sides)
    roles |= dict(zip(_SIDE_ROLES.get(family, ("side_a", "side_b")), _players(sides), strict=True))

    # "10-7" and "won" speak first of the side that stands first in the file, which need not be side A.
    first, second = (side[0] for side in sides.values())
    b_first = family in ("venue", "colour") and second.position < first.position
    if b_first and "score" in roles and not _is_chess_result(roles["score"][0], first):
        roles["score_ba"] = roles.pop("score")
        if family == "venue":
            doubt = "the score could start with either side"

    placed = [field for side in sides.values() for field in side]
    strays = [f for f in people if f not in placed and f.meaning.tags and f.meaning.has("player")]
    if any(field.meaning.rank("outcome") is None for field in strays):
        doubt = "some player columns belong to neither side"
    if family != "outcome":
        for role, tag in (("winner", WINNER), ("beaten", LOSER)):
            naming = [field for field in people if tag in field.meaning.tags]
            best = best_names(naming)
            roles[role] = best + [f for f in naming if f not in best and not f.meaning.has("id")]
    scored = Layout(roles).of(*SCORE_ROLES)
    # Every column that says who won is held to the others.
    for result in dict.fromkeys(field for field in results + pairs if field not in scored):
        if result not in results and result.meaning.has("set"):
            continue
        tags = [tag for tag in result.meaning.tags if tag[0] != "outcome"]
        if tags:
            rank = result.meaning.rank(family)
            of_b = rank == max(sides) if rank is not None else tags[0] in _LATER
        else:
            of_b = b_first and not (result in pairs and _is_chess_result(result, first))
            if of_b and family == "venue" and _is_margin(result) and not (scored or roles.get("winner")):
                doubt = "the margin could be either side's"
        role = "result_b" if of_b != (LOSER in result.meaning.tags) else "result"
        roles.setdefault(role, []).append(result)
    for kind in ("draw", "neutral"):
        roles[kind] = [f for f in fields if f.meaning.has(kind) and f.meaning.only(kind, "event")]
    return roles, doubt


def _is_margin(result: Column) -> bool:
    return result.is_numeric and not result.matches(r"|[012](\.0)?|0[.,]5|\D+").all()


def _is_chess_result(score: Column, side_a: Column) -> bool:
    """These start with White, wherever that column stands."""
    return side_a.meaning.rank("colour") == 0 and score.meaning.has("result")


def _holds_both_scores(field: Column) -> bool:
    written = f"{shapes.SCORE_PAIR}|{shapes.UNPLAYED}|{shapes.BROKEN_OFF}"
    return field.meaning.has("score", "points", "set", "result") and field.mostly(written)


def _holds_a_score(field: Column) -> bool:
    meaning = field.meaning
    unplayed_set = meaning.has("set") and field.matches(f"|{shapes.MISSING}").all()
    allowed = meaning.only("score", "points", "set", "result", "event", "ordinal", *PEOPLE)
    return allowed and meaning.has("score", "points", "set") and not unplayed_set


def _people_and_results(fields: list[Column]) -> tuple[list[Column], list[Column]]:
    results = [field for field in fields if is_result(field)]
    people = [field for field in fields if names_people(field)]
    # A player may be called X or 1, but winners and losers are not all called so.
    by_outcome = [field for field in people if field.meaning.rank("outcome") is not None]
    fates = (holds_flags(f) and (f.has_word(_FATES) or f.matches("no?|false").any()) for f in by_outcome)
    are_flags = set(by_outcome) <= set(results) and (by_outcome != people or all(fates))
    if _two_sides(by_outcome, "outcome") and not are_flags:
        results = [field for field in results if field not in people]
    # Under a bare "winner", a 0 could be the first side or the second.
    if not _two_sides(people, "rival"):
        bare = [f for f in results if not f.meaning.kinds and len(f.meaning.tags) <= 1 and f.is_numeric]
        results = [field for field in results if field not in bare or field.has_word(_FATES)]
    return [field for field in people if field not in results], results


def _players(sides: _Sides) -> list[list[Column]]:
    named = [best_names([f for f in own if not f.has_word("wins|losses")] or own) for own in sides.values()]
    # Numbers beside names, such as "wins" beside "winner", are not team mates.
    if all(any(f.sample and not f.is_numeric for f in side) for side in named):
        return [[f for f in side if f.meaning.kinds or not f.is_numeric] for side in named]
    return named


def _score_roles(
    pairs: list[Column], counts: list[Column], family: str, sides: _Sides
) -> tuple[Roles, str | None]:
    """The finest scores there are: by set, then by side, then in one cell."""
    per_set = [field for field in pairs if field.meaning.has("set")]
    if per_set and not any(field.meaning.has("set") for field in counts):
        return {"score": per_set}, None
    # Beside a score, mere points may be those for the table.
    mere_points = not any(field.meaning.has("score", "set") for field in counts)
    outdone = mere_points and any(field.meaning.has("score") for field in pairs)
    if not outdone and (roles := _scores_by_side(counts, family, sides)):
        if len({own[0].meaning.has("score") for own in roles.values()}) > 1:
            return {}, "one side has a score and the other points"
        clear = all(len(own) == 1 or own[0].meaning.has("set") for own in roles.values())
        return roles, None if clear else "several columns could be a side's score"
    if pairs := preferring(pairs, lambda m: m.has("score")):
        return {"score": pairs[:1]}, None if len(pairs) == 1 else "several columns could be the score"
    if lone := [field for field in counts if field.meaning.has("score") and field.sample]:
        return {"loser_score": lone[:1]}, "it is not clear whose score is given; the loser's is loser_score"
    return {}, None


def _sides(people: list[Column], counts: list[Column]) -> tuple[str, _Sides] | None:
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
    numbered = best_names([field for field in people if field.meaning.rank("number") is not None])
    numbered.sort(key=lambda field: field.meaning.rank("number") or 0)
    scores = _two_sides(counts, "number")
    if [field.meaning.rank("number") for field in numbered] == [1, 2, 3, 4] and list(scores or ()) == [1, 2]:
        return "number", {1: numbered[:2], 2: numbered[2:]}
    if len(people) == 2 and people[0].meaning == people[1].meaning and not people[0].meaning.tags:
        return "number", {1: people[:1], 2: people[1:]}
    return None


def _scores_by_side(counts: list[Column], family: str, sides: _Sides) -> Roles:
    def best(fields: list[Column]) -> list[Column]:
        finest = preferring(fields, lambda m: m.has("set"), lambda m: len(m.tags) <= 1)
        return preferring(finest, lambda m: m.has("score"), lambda m: not m.has("player"))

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


def _two_sides(fields: list[Column], family: str) -> _Sides | None:
    """The fields under each of a family's two sides, side A first."""
    groups: _Sides = {}
    challenged = {field.meaning.rank("rival") for field in fields} - {None} == {0}
    for field in fields:
        rank = field.meaning.rank(family)
        # Whoever is not the opponent is the first side, and whoever is not the challenger the second.
        if rank is None and family == "rival" and not field.meaning.tags:
            rank = int(challenged)
        if rank is not None:
            groups.setdefault(rank, []).append(field)
    return dict(sorted(groups.items())) if len(groups) == 2 else None
