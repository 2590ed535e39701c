from .fixtures import read_fixtures as read_fixtures
from .reader import read as read
from .spellings import name_key as name_key
from .teams import split_team as split_team
