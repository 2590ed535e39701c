"""Messages are written of players and games. A log of votes gets them in the words of models and votes."""

import datetime
import re

from foosrank_pp.games.logs import Games, Log

_OF_VOTES = {
    "the home side (side A)": "the first slot",
    "is at home": "is shown first",
    "a newcomer typically is from the usual start": "a model typically is from the average",
    "this league": "these votes",
    "the league's": "the models'",
    "Every regular": "Every model",
    "were drawn": "were ties",
    "games drawn": "ties",
    "draws per win": "ties per win",
    "Games": "Votes",
    "games": "votes",
    "game": "vote",
    "players": "models",
    "player": "model",
}


def is_votes(log: Log) -> bool:
    return isinstance(log, Games) and log.votes


def worded(text: str, log: Log) -> str:
    """Settings, and the names of the log's files, columns and players, stay as they are."""
    if not is_votes(log):
        return text
    names = [
        name for name in (*log.files, *log.game_columns, *log.side_columns, *log.players) if name in text
    ]
    words = _OF_VOTES | {name: name for name in names}
    either = "|".join(map(re.escape, sorted(words, key=len, reverse=True)))
    return re.sub(
        rf"`[^`]*`|(?<![\w-])(?:{either})(?![\w-])", lambda found: words.get(found[0], found[0]), text
    )


def day_text(date: datetime.date) -> str:
    return f"{date.day} {date:%b} {date.year}"
