"""Columns that count games: a row's repeats, or a pair's wins, losses and draws."""

from foosrank_pp.games.reading.recognition.fields import Field
from foosrank_pp.games.reading.vocabulary import LOSER, WINNER

_COUNT = r"((game|match|win) ?)?(counts?|freq(uency)?)|(n|num|number|no)( of)? ?(games|matches|wins)|anzahl"


def count_fields(fields: list[Field], dated: bool) -> list[Field]:
    """A bare "n" may also number the rows, or describe a game that has its own date."""
    return [
        field
        for field in fields
        if field.is_numeric
        and (
            field.is_called(_COUNT)
            or (field.is_called("n|times|wins|matches") and not dated and not field.cells.numbers_rows)
        )
    ][:1]


def tally_fields(fields: list[Field]) -> list[Field]:
    """Whole numbers under "wins", "lost", "home wins" or "D", and ones and zeros under "winner A"."""

    def tallies(field: Field) -> bool:
        meaning = field.meaning
        about_outcome = meaning.rank("outcome") is not None or meaning.has("draw") or field.has_word("won")
        if not (
            field.is_called("d|t")
            or (about_outcome and meaning.only("team", "player", "draw", "result", "event"))
        ):
            return False
        if field.has_word(
            "wins?|won|w|victories|loss(es)?|lost|l|defeats|draws?|drawn|ties?|tied|both(bad|good)|d|t"
        ):
            return field.cells.mostly(r"\d+(\.0+)?|\d(\.\d+)?e\+?\d+|\d{1,3}(,\d{3})+")
        return len(meaning.tags) > 1 and field.holds_flags

    return list(filter(tallies, fields))


def tally_roles(tallies: list[Field], side_a: Field, side_b: Field) -> dict[str, list[Field]] | None:
    """Whose wins each column counts; None unless there is one for each side."""
    roles: dict[str, list[Field]] = {"wins_a": [], "wins_b": [], "draws": []}
    tags_a, tags_b = set(side_a.meaning.tags), set(side_b.meaning.tags)
    for field in tallies:
        tags = set(field.meaning.tags) - {WINNER, LOSER}
        if field.meaning.has("draw") or field.is_called("d|t"):
            roles["draws"].append(field)
        elif not tags or tags & (tags_a ^ tags_b):
            of_b = bool(tags & (tags_b - tags_a)) != (LOSER in field.meaning.tags)
            roles["wins_b" if of_b else "wins_a"].append(field)
    return roles if len(roles["wins_a"]) == len(roles["wins_b"]) == 1 else None
