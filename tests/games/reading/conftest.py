import io
import shlex
import textwrap
from pathlib import Path

import pytest

from foosrank_pp.cli.flags import as_flags
from foosrank_pp.games.reading import read
from foosrank_pp.support.errors import InputError


@pytest.fixture(scope="session")
def samples():
    return Path(__file__).parents[2] / "data"


@pytest.fixture(scope="session")
def read_text():
    """Read a log typed in a test; " ~ " also ends a line."""

    def typed(text, **options):
        return read(io.StringIO(textwrap.dedent(text).replace(" ~ ", "\n")), **options)

    return typed


@pytest.fixture(scope="session")
def refusal(read_text):
    """The message with which a typed log is refused."""

    def message(text, **options):
        with pytest.raises(InputError) as refused:
            read_text(text, **options)
        return str(refused.value)

    return message


@pytest.fixture(scope="session")
def summary():
    """Each game as "a+b 10:5 c+d", and each event as "a=1 b=2"."""

    def games(log):
        sides = ["+".join(log.side_names(side)) for side in range(len(log.side_sizes))]
        if hasattr(log, "places"):
            placed = [f"{side}={place:g}" for side, place in zip(sides, log.places, strict=True)]
            return [" ".join(placed[log.game_starts[g] : log.game_starts[g + 1]]) for g in range(len(log))]
        rows = zip(sides[::2], log.score_a, log.score_b, sides[1::2], strict=True)
        return [f"{a} {score_a:g}:{score_b:g} {b}" for a, score_a, score_b, b in rows]

    return games


@pytest.fixture(scope="session")
def proposals():
    """Each `--columns` that a refusal prints on a line of its own, as a shell would pass it on."""

    def printed(message):
        return [
            shlex.split(line)[1] for line in as_flags(message).splitlines() if line.startswith("  --columns ")
        ]

    return printed
