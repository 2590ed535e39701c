"""What values a set of moves, and how its engine is run. Engine workers import this, so it needs no
pandas."""

from collections.abc import Sequence
from dataclasses import dataclass
from importlib.util import find_spec

from foosrank_pp.support.errors import InputError
from foosrank_pp.support.files import PathLike

DEFAULT_DEPTH = 6


@dataclass(frozen=True)
class Judge:
    """A competence means something only beside its judge."""

    engine: str
    depth: int | None = None

    def __str__(self) -> str:
        return self.engine if self.depth is None else f"{self.engine} at depth {self.depth}"


def common_judge(judges: Sequence[Judge]) -> Judge:
    if len(distinct := list(dict.fromkeys(judges))) > 1:
        raise InputError(
            f"These moves have different judges: {' and '.join(map(str, distinct))}. Competence depends on "
            "the judge, so they cannot be compared. Analyse all the games with one engine and one `depth`."
        )
    return judges[0]


@dataclass(frozen=True)
class Engine:
    depth: int | None = None
    """None takes the depth of any saved analysis among the sources, or else 6."""
    uci: str | None = None
    """The program; None looks for Stockfish."""
    cache: PathLike | None = None
    """The folder for finished work; None is the user's cache folder."""
    timeout: float | None = None
    """Seconds on one position before the engine counts as hung; None is 30, doubled per depth above 6."""
    jobs: int = 1
    scheduler: str | None = None
    """The number of local processes, or the address of a Dask cluster to use instead."""

    def __post_init__(self) -> None:
        if self.depth is not None and not 1 <= self.depth <= 100:
            raise InputError("`depth` must lie between 1 and 100.")
        if self.timeout is not None and not 0 < self.timeout <= 1e6:
            raise InputError("`timeout` must lie above 0 and below a million seconds.")


def require_python_chess(purpose: str) -> None:
    if find_spec("chess") is None:
        raise InputError(f'{purpose} needs python-chess. In the checkout, run: pip install ".[chess]"')
