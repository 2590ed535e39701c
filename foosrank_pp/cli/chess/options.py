"""The options of the chess commands."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

import typer

from foosrank_pp.chess.engine.options import Engine
from foosrank_pp.chess.games.grouping import By, Grouping
from foosrank_pp.chess.games.selection import Selection
from foosrank_pp.chess.moves import Likelihood
from foosrank_pp.cli import options
from foosrank_pp.support.execution import Workers


def _option(panel: str, help_text: str, metavar: str | None = None, **rest: Any) -> Any:
    return typer.Option(help=help_text, metavar=metavar, rich_help_panel=panel, **rest)


_GAMES, _GROUPS, _ENGINE, _MODEL = "Which games", "Groups", "Engine", "Model"

Sources = Annotated[
    list[Path],
    typer.Argument(help="PGN (also .gz, .bz2, .zst), saved analyses or tables of values.", metavar="PGN..."),
]
FitOut = Annotated[
    Path | None, typer.Option("--out", help="Save the fit, for check and report.", metavar="FIT.nc")
]
SingleC = Annotated[
    bool,
    typer.Option(
        "--single-c", help="One c for all of a group's games, as in the paper.", rich_help_panel=_MODEL
    ),
]

LikelihoodOption = Annotated[
    Likelihood, _option(_MODEL, "How a move's chance follows from its value; human gives Elo.")
]
UsualLikelihood = Annotated[
    Likelihood | None,
    _option(
        _MODEL,
        "How a move's chance follows from its value (default: human, which gives Elo; gaussian "
        "for a table of values, or another engine or depth).",
    ),
]
SkipOpening = Annotated[
    int | None,
    _option(_GAMES, "Skip the first N moves (default: 8 to compare groups, screen or give Elo).", "N", min=0),
]
Drift = Annotated[
    float | None, _option(_MODEL, "Fix the sd that skill gains per √day.", "POINTS", min=0, max=1000)
]
ConstantsOption = Annotated[
    Path | None,
    _option(_MODEL, "An Elo scale from chess learn (default: Lichess blitz).", "CONSTANTS.json"),
]


@dataclass(frozen=True)
class ScaleOptions:
    constants: ConstantsOption = None
    elo_tags: Annotated[
        bool | None,
        _option(_MODEL, "Give Elo on the scale of the games' tags (default: unless there are --constants)."),
    ] = None


@dataclass(frozen=True)
class GameOptions:
    player: Annotated[
        list[str] | None, _option(_GAMES, 'Only this player; repeatable. "A|B" joins spellings.', "NAME")
    ] = None
    min_elo: Annotated[int | None, _option(_GAMES, "Only players rated at least this.", "ELO")] = None
    max_elo: Annotated[int | None, _option(_GAMES, "Only players rated at most this.", "ELO")] = None
    since: Annotated[str | None, _option(_GAMES, "Only games from this year, month or day on.", "DATE")] = (
        None
    )
    until: Annotated[str | None, _option(_GAMES, "Only games up to this year, month or day.", "DATE")] = None
    time_control: Annotated[
        str | None,
        _option(_GAMES, "bullet, blitz, rapid, classical, correspondence, or as in 300+3.", "SPEED"),
    ] = None
    max_games: Annotated[
        int | None, _option(_GAMES, "The first N usable games of each group.", "N", min=1)
    ] = None
    skip_opening: SkipOpening = None

    def selection(self, grouping: Grouping, skip_opening: int = 0) -> Selection:
        return Selection(
            tuple(self.player or ()),
            self.min_elo,
            self.max_elo,
            self.since,
            self.until,
            self.time_control,
            skip_opening if self.skip_opening is None else self.skip_opening,
            self.max_games,
            grouping,
        )


@dataclass(frozen=True)
class GroupOptions:
    by: Annotated[By | None, _option(_GROUPS, "What shares a competence.")] = None
    band_width: Annotated[int, _option(_GROUPS, "Elo points in a band.", "N", min=1)] = Grouping.band_width
    era: Annotated[
        list[str] | None,
        _option(_GROUPS, "A group such as 1920-1927 or 2012-01..2012-06; repeatable.", "SPAN"),
    ] = None
    phases: Annotated[
        bool,
        typer.Option(
            "--phases", help="Split groups into opening, middlegame, endgame.", rich_help_panel=_GROUPS
        ),
    ] = False

    def grouping(self, games: GameOptions, otherwise: By) -> Grouping:
        by = self.by or (By.era if self.era else By.player if games.player else otherwise)
        return Grouping(by, self.band_width, tuple(self.era or ()), self.phases)


@dataclass(frozen=True)
class EngineOptions:
    depth: Annotated[int | None, _option(_ENGINE, "Search depth (default: 6).", "N")] = None
    uci: Annotated[str | None, _option(_ENGINE, "The engine's program (default: Stockfish).", "PATH")] = None
    cache: Annotated[
        Path | None, _option(_ENGINE, "Folder for finished work.", "DIR", envvar="FOOSRANK_CACHE")
    ] = None
    timeout: Annotated[
        float | None, _option(_ENGINE, "Restart an engine that spends this long on one position.", "SECONDS")
    ] = None
    jobs: options.Jobs = None
    scheduler: options.Scheduler = None

    def engine(self) -> Engine:
        return Engine(
            self.depth,
            self.uci,
            self.cache,
            self.timeout,
            Workers(**options.workers(self.jobs, self.scheduler)),
        )


@dataclass(frozen=True)
class SamplerOptions:
    seed: options.Seed = None
    draws: options.Draws = None
    chains: options.Chains = None
    target_accept: Annotated[
        float | None, _option(_MODEL, "Higher takes smaller, safer steps.", "P", min=0.5, max=0.9999)
    ] = None
