"""Files and data frames to records: tables, column roles, dates and names."""

from foosrank_pp.games.reading.fixtures import read_fixtures
from foosrank_pp.games.reading.reader import read
from foosrank_pp.games.reading.spellings import name_key
from foosrank_pp.games.reading.teams import split_team

__all__ = ["name_key", "read", "read_fixtures", "split_team"]
