"""The options of the chess commands, and the reading of their files."""

from dataclasses import asdict, dataclass
from functools import partial
from pathlib import Path
from typing import Annotated, Any

import typer

from foosrank_pp.chess.games.grouping import By, Grouping
from foosrank_pp.chess.games.selection import Selection
from foosrank_pp.chess.human.constants import PoolConstants, load_constants
from foosrank_pp.chess.judge import Engine, Judge
from foosrank_pp.chess.moves import MoveLikelihood, Moves
from foosrank_pp.cli import options, output
from foosrank_pp.support.errors import InputError
from foosrank_pp.support.files import TABLE_SUFFIXES


def _option(panel: str, description: str, metavar: str | None = None, *names: str, **rest: Any) -> Any:
    return typer.Option(*names, help=description, metavar=metavar, rich_help_panel=panel, **rest)


_games, _groups, _engine, model_option = (
    partial(_option, panel) for panel in ("Which games", "Groups", "Engine", "Model")
)

FitOut = Annotated[Path | None, typer.Option(help="Save the fit, for check and report.", metavar="FIT.nc")]
SkipOpening = Annotated[
    int | None,
    _games("Skip the first N moves (default: 8 to compare groups, screen or give Elo).", "N", min=0),
]
Drift = Annotated[
    float | None, model_option("Fix the sd that skill gains per √day.", "POINTS", min=0, max=1000)
]
ConstantsOption = Annotated[
    Path | None, model_option("An Elo scale from chess learn (default: Lichess blitz).", "CONSTANTS.json")
]


@dataclass(frozen=True)
class GameOptions:
    player: Annotated[
        list[str] | None, _games('Only this player; repeatable. "A|B" joins spellings.', "NAME")
    ] = None
    min_elo: Annotated[int | None, _games("Only players rated at least this.", "ELO")] = None
    max_elo: Annotated[int | None, _games("Only players rated at most this.", "ELO")] = None
    since: Annotated[str | None, _games("Only games from this year, month or day on.", "DATE")] = None
    until: Annotated[str | None, _games("Only games up to this year, month or day.", "DATE")] = None
    time_control: Annotated[
        str | None, _games("bullet, blitz, rapid, classical, correspondence, or as in 300+3.", "SPEED")
    ] = None
    max_games: Annotated[int | None, _games("The first N usable games of each group.", "N", min=1)] = None
    skip_opening: SkipOpening = None

    def selection(self, grouping: Grouping, skip_opening: int = 0) -> Selection:
        """`skip_opening` is the default."""
        given = {name: value for name, value in asdict(self).items() if value is not None}
        given.setdefault("skip_opening", skip_opening)
        return Selection(tuple(given.pop("player", ())), grouping=grouping, **given)

    def require_one_player(self, sources: list[Path], reason: str) -> None:
        """Before the engine starts. A saved analysis may hold one player's moves already."""
        if len(self.player or ()) > 1 or (not self.player and any(".pgn" in s.name.lower() for s in sources)):
            raise InputError(f"{reason} Choose one with --player.")


@dataclass(frozen=True)
class GroupOptions:
    by: Annotated[By | None, _groups("What shares a competence.")] = None
    band_width: Annotated[int, _groups("Elo points in a band.", "N", min=1)] = Grouping.band_width
    era: Annotated[
        list[str] | None, _groups("A group such as 1920-1927 or 2012-01..2012-06; repeatable.", "SPAN")
    ] = None
    phases: Annotated[bool, _groups("Split by opening, middlegame and endgame.", None, "--phases")] = False

    def grouping(self, games: GameOptions, otherwise: By) -> Grouping:
        by = self.by or (By.era if self.era else By.player if games.player else otherwise)
        return Grouping(by, self.band_width, tuple(self.era or ()), self.phases)


@dataclass(frozen=True)
class SourceOptions:
    sources: Annotated[
        list[Path],
        typer.Argument(
            help="PGN (also .gz, .bz2, .zst), saved analyses or tables of values.", metavar="PGN..."
        ),
    ]
    depth: Annotated[int | None, _engine("Search depth (default: 6).", "N")] = None
    uci: Annotated[str | None, _engine("The engine's program (default: Stockfish).", "PATH")] = None
    cache: Annotated[Path | None, _engine("Folder for finished work.", "DIR", envvar="FOOSRANK_CACHE")] = None
    timeout: Annotated[
        float | None, _engine("Restart an engine that spends this long on one position.", "SECONDS")
    ] = None
    jobs: options.Jobs = None
    scheduler: options.Scheduler = None

    def engine(self, pool: PoolConstants | None = None) -> Engine:
        """Where all is still to be analysed, it goes by default to the depth of the `pool`'s constants."""
        depth = self.depth
        if pool and all(file.suffix.lower() not in {".parquet", *TABLE_SUFFIXES} for file in self.sources):
            depth = depth or pool.judge.depth
        return Engine(depth, self.uci, self.cache, self.timeout, **options.workers(self.jobs, self.scheduler))

    def judge(self, pool: PoolConstants | None = None) -> Judge:
        from foosrank_pp.chess.sources import judge_of, open_source

        return judge_of(list(map(open_source, self.sources)), self.engine(pool))

    def pool(self, constants: Path | None) -> PoolConstants:
        """The constants in use, read and held against the judge before the engine spends any time."""
        pool = load_constants(constants)
        pool.correction_for(self.judge(pool))
        return pool

    def read(self, selection: Selection, pool: PoolConstants | None = None, *, warn: bool = True) -> Moves:
        from foosrank_pp.chess.sources import analyse

        with output.progress_display() as progress:
            moves = analyse(*self.sources, selection=selection, engine=self.engine(pool), progress=progress)
        if warn:
            output.warn(*moves.warnings)
        return moves


@dataclass(frozen=True)
class ChainOptions:
    seed: options.Seed = None
    draws: options.Draws = None
    chains: options.Chains = None
    target_accept: Annotated[
        float | None, model_option("Higher takes smaller, safer steps.", "P", min=0.5, max=0.9999)
    ] = None


@dataclass(frozen=True)
class EloOptions(ChainOptions):
    constants: ConstantsOption = None
    elo_tags: Annotated[
        bool | None,
        model_option("Give Elo on the scale of the games' tags (default: unless there are --constants)."),
    ] = None

    def pool(self, files: SourceOptions, likelihood: MoveLikelihood) -> PoolConstants | None:
        from foosrank_pp.chess.weighing import constants_for

        return constants_for(likelihood, self.constants) and files.pool(self.constants)


@dataclass(frozen=True)
class CompetenceOptions(EloOptions):
    likelihood: Annotated[
        MoveLikelihood | None,
        model_option(
            "How a move's chance follows from its value (default: human, which gives Elo; gaussian "
            "for a table of values, or another engine or depth)."
        ),
    ] = None
    single_c: Annotated[
        bool, model_option("One c for all of a group's games, as in the paper.", None, "--single-c")
    ] = False
