"""Whatever a public function takes as its games, as a log."""

from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

from foosrank_pp.games.logs import Log
from foosrank_pp.games.reading.options import ReadOptions
from foosrank_pp.games.reading.reader import read_with
from foosrank_pp.model.model import Model
from foosrank_pp.support.examples import example_path
from foosrank_pp.support.files import PathLike

type Source = Log | pd.DataFrame | PathLike | Sequence[Mapping[str, Any]]


def as_log(games: Source, *models: Model) -> Log:
    named = [column for model in models for column in model.named_columns()]
    return games if isinstance(games, Log) else read_with(games, ReadOptions(term_columns=named))


def example() -> Log:
    """The bundled, simulated office league."""
    return as_log(example_path("simulated_office_league.csv"))
