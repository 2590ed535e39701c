"""What the tags of a PGN imply for the settings that the user left open."""

from dataclasses import replace

import numpy as np
import pandas as pd

from foosrank_pp.games.logs import Games, Log
from foosrank_pp.games.reading.engine_games import OPENING_PAIR
from foosrank_pp.games.reading.pgn import known_elo
from foosrank_pp.model.settings import Settings
from foosrank_pp.support.errors import counted


def elo_tags(log: Log) -> dict[str, float]:
    """Each player's earliest Elo tag."""
    found = [
        pd.DataFrame({"player": log.members[log.side_starts[side:-1:2]], "tag": log.game_columns[name]})
        for side, name in enumerate(("whiteelo", "blackelo"))
        if isinstance(log, Games) and name in log.game_columns
    ]
    if not found:
        return {}
    tags = pd.concat(found).sort_index(kind="stable").drop_duplicates()
    earliest = tags["tag"].astype(object).map(str).map(known_elo).groupby(tags["player"].to_numpy()).first()
    known = earliest.dropna()
    return dict(zip((log.players[player] for player in known.index), known.tolist(), strict=True))


def with_chess_defaults[Given: Settings](model: Given, log: Log, notes: list[str]) -> Given:
    return _for_engines(starting_from_tags(model, log, notes), log, notes)


def starting_from_tags[Given: Settings](model: Given, log: Log, notes: list[str]) -> Given:
    """A `prior_sd` is then the doubt about each tag, so that a wide one leaves the ratings to the results."""
    if model.start is None and model.elo_tags and (tags := elo_tags(log)):
        notes.append(
            f"{counted(len(tags), 'player')} started from their Elo tags (`elo_tags=False` ignores them)."
        )
        sd = model.prior_sd
        model = replace(model, start={name: (elo, sd) if sd else elo for name, elo in tags.items()})
    return model


def _for_engines[Given: Settings](model: Given, log: Log, notes: list[str]) -> Given:
    if not isinstance(log, Games) or OPENING_PAIR not in log.game_columns:
        return model
    if model.drift is None and not model.dynamics and "drift" not in (model.priors or {}):
        notes.append("The players are engines, so skill is static (`drift` lets it move).")
        model = replace(model, drift=0)
    # An engine that always has White cannot be told from White's advantage.
    white, black = log.members[log.side_starts[:-1]].reshape(-1, 2).T
    if model.side_effect is None and np.isin(white, black).any():
        model = replace(model, side_effect=True)
    return model
