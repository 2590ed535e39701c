"""Whether forecasts of 70% come true 70% of the time."""

import numpy as np
import pandas as pd

from foosrank_pp.support.arrays import Floats, Integers

EDGES = (0.6, 0.7, 0.8, 0.9)
_BANDS = ("up to 60%", "60-70%", "70-80%", "80-90%", "over 90%")


def forecast_bands(chances: Floats, results: Integers) -> pd.DataFrame:
    """By the favourite's chance: games, the mean forecast, the share won and its standard error."""
    favourite = np.sign(np.round(chances[0] - chances[2], 9))
    chance, picked = np.maximum(chances[0], chances[2]), favourite != 0
    games = pd.DataFrame(
        {"forecast": chance, "observed": results == favourite, "noise": chance * (1 - chance)}
    )
    grouped = games[picked].groupby(np.searchsorted(EDGES, chance[picked]))
    table: pd.DataFrame = grouped.mean().assign(games=grouped.size())
    table["band"] = [_BANDS[band] for band in table.index]
    table["se"] = np.sqrt(table["noise"] / table["games"])
    return table[["band", "games", "forecast", "observed", "se"]].reset_index(drop=True)
