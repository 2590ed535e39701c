"""Logs in the clean layouts."""

from typing import Any

import numpy as np
import pandas as pd

from foosrank_pp.reading.spellings import name_key, tidy
from foosrank_pp.records.arrays import starts_from_sizes
from foosrank_pp.records.errors import InputError
from foosrank_pp.records.logs import Games, Placings


def read(source: Any, **options: Any) -> Games | Placings:
    """Read one log in a clean layout."""
    if isinstance(source, list):
        (source,) = source
    framed = isinstance(source, pd.DataFrame)
    name = "data frame" if framed else str(source)
    try:
        rows = source.astype(str).fillna("") if framed else pd.read_csv(source, dtype=str, na_filter=False)
    except OSError as error:
        raise InputError(f"Cannot read {name}: {error.strerror}.") from error
    rows = rows.assign(line=np.arange(len(rows)) + 2)
    dated = "date" in rows and (rows["date"] != "").any()
    rows["time"] = pd.to_datetime(rows["date"], format="ISO8601") if dated else 0
    placings = "place" in rows
    if placings:
        rows["place"] = pd.to_numeric(rows["place"].replace("", "inf"))
        rows["game"] = pd.factorize(rows["event"])[0]
    rows = rows.sort_values(["time", "game", "place"] if placings else "time", kind="stable")
    cells = rows["player"] if placings else rows[["side_a", "side_b"]].to_numpy().ravel()
    shown: dict[str, str] = {}
    sides = [[shown.setdefault(name_key(n), tidy(n)) for n in cell.split(" & ")] for cell in cells]
    players, members = np.unique([n for side in sides for n in side], return_inverse=True)
    games = rows.drop_duplicates("game") if placings else rows
    common: dict[str, Any] = {
        "players": tuple(players.tolist()),
        "members": members,
        "side_starts": starts_from_sizes(np.array([len(side) for side in sides])),
        "times": games["time"].to_numpy("datetime64[s]") if dated else None,
        "lines": games["line"].to_numpy(),
        "file_of_game": np.zeros(len(games), np.int64),
        "files": (name,),
    }
    if placings:
        starts = starts_from_sizes(rows.groupby("game", sort=False).size().to_numpy())
        places = rows["place"].to_numpy(float)
        return Placings(**common, events=tuple(games["event"]), event_starts=starts, places=places)
    if "neutral" in rows:
        common |= {"marking": "venue", "neutral": (rows["neutral"].str.lower() == "true").to_numpy()}
    a, b = (pd.to_numeric(rows[s], errors="coerce").to_numpy(float) for s in ("score_a", "score_b"))
    return Games(**common, score_a=a, score_b=b)
