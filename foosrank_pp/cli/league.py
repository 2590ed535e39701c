"""The commands that run a league week by week, over its league.toml."""

from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path
from time import sleep
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from foosrank_pp.cli import league_displays as displays
from foosrank_pp.cli import output
from foosrank_pp.cli.board import Top
from foosrank_pp.cli.displays import GameDate, Home, Newcomers, PageEngine, exit_if_failed
from foosrank_pp.cli.log_options import LogOptions
from foosrank_pp.cli.options import FormatOption, Seed, with_option_groups
from foosrank_pp.cli.output import Format
from foosrank_pp.support.errors import InputError
from foosrank_pp.support.files import TABLE_SUFFIXES, require_writable

if TYPE_CHECKING:
    from foosrank_pp.league.league import League
    from foosrank_pp.results.checks.verdict import Check

league_app = typer.Typer(no_args_is_help=True, help="Run a league week by week, with a rating to publish.")

_FILE = Path("league.toml")
_SECONDS_BETWEEN_LOOKS = 2

LeagueFile = Annotated[Path, typer.Argument(metavar="[league.toml]", help="The league's file.")]
Until = Annotated[
    str | None, typer.Option(help="As of this day (default: the log's last).", metavar="YYYY-MM-DD")
]


@dataclass(frozen=True)
class FirstLog(LogOptions):
    logs: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[LOG]...",
            help="The games so far. With none, give --model, and an empty games.csv is written.",
        ),
    ] = None  # type: ignore[assignment]


def _open(path: Path) -> "League":
    from foosrank_pp.league.league import League

    league = League(path)
    output.warn(*league.warnings)
    return league


def _open_for(words: list[str]) -> tuple["League", list[str]]:
    """The league's file may come before the names, or be left out."""
    named = Path(words[0]).suffix.lower() in {".toml", *TABLE_SUFFIXES}
    return _open(Path(words[0]) if named else _FILE), words[named:]


def init(
    log: FirstLog,
    out: Annotated[Path, typer.Option(help="Write the league's file here.", metavar="FILE.toml")] = _FILE,
    title: Annotated[str | None, typer.Option(help="The league's name.", metavar="TEXT")] = None,
    start: Annotated[
        Path | None, typer.Option(help="Starting ratings: player,rating and optionally sd.", metavar="FILE")
    ] = None,
    count: Annotated[
        Literal["score", "result"] | None,
        typer.Option(help="With score a narrow win can cost points; with result it never does."),
    ] = None,
    model: Annotated[
        str | None,
        typer.Option(help="What is played: foosrank, goals, margin, glicko or placings.", metavar="NAME"),
    ] = None,
    prior_sd: Annotated[
        float | None, typer.Option(help="The doubt about a new player (default: learned).", metavar="POINTS")
    ] = None,
    drift: Annotated[
        float | None,
        typer.Option(help="The doubt that a day away adds (default: learned).", metavar="POINTS"),
    ] = None,
    hidden: Annotated[
        list[str] | None, typer.Option(help="A player never to show; may be repeated.", metavar="NAME")
    ] = None,
    guest: Annotated[
        list[str] | None,
        typer.Option(help="A name that stands for any visitor; may be repeated.", metavar="NAME"),
    ] = None,
    overwrite: Annotated[
        bool, typer.Option("--overwrite", help="Replace an existing league's file.")
    ] = False,
) -> None:
    """Set a league up: learn its settings from the games so far, and write them to league.toml.

    Example: foosrank league init games.csv --title "Office league" --start old_elo.csv
    """
    from foosrank_pp.league.league import League

    reading = asdict(log)
    league = League.init(
        reading.pop("logs") or None,
        out,
        title=title,
        model=model,
        count=count,
        prior_sd=prior_sd,
        drift=drift,
        start=start,
        hidden=hidden or (),
        guests=guest or (),
        overwrite=overwrite,
        **reading,
    )
    output.tell(*league.notes)
    output.warn(*league.warnings)
    displays.show_next_steps(league, None if out == _FILE else out)


def board(
    path: LeagueFile = _FILE,
    since: Annotated[
        str | None,
        typer.Option(
            help="Measure change from the end of this day (default: a week back).", metavar="YYYY-MM-DD"
        ),
    ] = None,
    until: Until = None,
    chat: Annotated[bool, typer.Option("--chat", help="A short board to paste into a chat.")] = False,
    top: Top = None,
    form: FormatOption = Format.table,
) -> None:
    """Show the ladder: ratings, how far they moved, wins, losses and streaks.

    Example: foosrank league board league.toml --since 2025-10-01 --chat
    """
    if chat and form is not Format.table:
        raise InputError("Give --chat or --format, not both.")
    league = _open(path)
    if chat:
        output.say(league.chat(since, until, top=top))
    else:
        displays.show_ladder(league, league.board(since, until), top, form)


def player(
    words: Annotated[list[str], typer.Argument(metavar="[league.toml] NAME", help="Whose record to show.")],
    last: Annotated[int, typer.Option(min=1, help="Changes to list in a table.", metavar="N")] = 15,
    form: FormatOption = Format.table,
) -> None:
    """Show a player's record, each change with its reason, and their opponents and partners.

    Example: foosrank league player league.toml Arlo
    """
    league, names = _open_for(words)
    if not names:
        raise InputError("Name the player, after the league's file.")
    displays.show_player(league, league.player(" ".join(names)), last, form)


def stakes(
    words: Annotated[
        list[str],
        typer.Argument(metavar="[league.toml] SIDE...", help='Two sides such as "A & B", or entrants.'),
    ],
    date: GameDate = None,
    home: Home = False,
    newcomers: Newcomers = False,
    form: FormatOption = Format.table,
) -> None:
    """Show what each result of a game would gain or cost its players.

    Example: foosrank league stakes league.toml "Arlo & Bina" "Cato & Dara"
    """
    league, sides = _open_for(words)
    table = league.stakes(*sides, date=date, home=home, newcomers=newcomers)
    displays.show_stakes(league, table, sides[0], form)


def seasons(
    path: LeagueFile = _FILE, until: Until = None, top: Top = None, form: FormatOption = Format.table
) -> None:
    """Show each season's table and champion.

    Example: foosrank league seasons league.toml
    """
    league = _open(path)
    if not league.settings.seasons:
        raise InputError(f"{path} has no seasons. Add a [[seasons]] block, as its comments show.")
    displays.show_seasons(league.seasons(until), top, form)


def rota(
    words: Annotated[list[str], typer.Argument(metavar="[league.toml] NAME...", help="Who is here.")],
    tables: Annotated[int, typer.Option(help="Games played at once.", metavar="N")] = 1,
    rounds: Annotated[int, typer.Option(help="Games at each table.", metavar="N")] = 5,
    team_size: Annotated[
        int | None, typer.Option(help="Players a side (default: as usual in the log).", metavar="N")
    ] = None,
    newcomers: Newcomers = False,
    seed: Seed = 0,
    form: FormatOption = Format.table,
) -> None:
    """Plan an evening: equal rests, changing partners and even games.

    Example: foosrank league rota league.toml Arlo Bina Cato Dara Emre --tables 1 --rounds 5
    """
    league, names = _open_for(words)
    planned = league.rota(
        names, tables=tables, rounds=rounds, team_size=team_size, newcomers=newcomers, seed=seed or 0
    )
    displays.show_rota(planned, form)


def publish(
    path: LeagueFile = _FILE,
    out: Annotated[
        Path | None,
        typer.Option(help="Write the page here (default: as league.toml says).", metavar="PAGE.html"),
    ] = None,
    engine: PageEngine = None,
    seed: Seed = 1,
    watch: Annotated[
        bool, typer.Option("--watch", help="Keep running, and publish again whenever the log changes.")
    ] = False,
) -> None:
    """The weekly routine: write the league's page, and print the board to paste into a chat.

    Example: foosrank league publish
    """
    if not watch:
        exit_if_failed(_publish(path, out, engine, seed))
        return
    published = None
    while True:
        if (now := _last_changes(path)) != published:
            published = now
            try:
                checks = _publish(path, out, engine, seed)
                output.warn(*(check.message for check in checks if not (check.ok or check.advice)))
            except InputError as error:
                output.warn(f"The page was left as it was. {error}")
            output.tell("Waiting for the log to change. Ctrl-C stops.")
        sleep(_SECONDS_BETWEEN_LOOKS)


def _last_changes(path: Path) -> list[tuple[int, int]]:
    """The time and size of each file that the league is read from."""
    from foosrank_pp.league.settings import read_settings

    files, changes = [path], []
    with suppress(InputError):
        settings = read_settings(path)
        files += [*settings.logs, *(value for value in settings.reading.values() if isinstance(value, Path))]
    for file in files:
        # A spreadsheet removes the file for a moment as it saves.
        with suppress(OSError):
            changes.append((file.stat().st_mtime_ns, file.stat().st_size))
    return changes


def _publish(
    path: Path, out: Path | None, engine: Literal["mcmc", "laplace"] | None, seed: int | None
) -> list["Check"]:
    league = _open(path)
    page = out or league.settings.page
    require_writable(page, path, *league.settings.logs, kind=".html")
    with output.progress_display() as progress:
        fit = league.fit(engine=engine, seed=seed or 0, progress=progress)
        checks = league.publish(page, fit=fit, progress=progress)
    output.warn(*fit.warnings)
    output.say(league.chat())
    output.tell(f"Wrote the league's page to {page}.")
    return checks


for command in (init, board, player, stakes, seasons, rota, publish):
    league_app.command()(with_option_groups(command))
