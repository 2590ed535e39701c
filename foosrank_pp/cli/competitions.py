"""The commands that forecast a knockout or a season from a saved fit or a league."""

from dataclasses import asdict
from typing import Annotated

import numpy as np
import pandas as pd
import typer

from foosrank_pp.cli import output
from foosrank_pp.cli.displays import GameDate, GivenColumns, Newcomers, Target, percent
from foosrank_pp.cli.league import FitOrLeague, open_ratings
from foosrank_pp.cli.log_options import LogOptions
from foosrank_pp.cli.model_options import by_name
from foosrank_pp.cli.options import FormatOption, Seed
from foosrank_pp.cli.output import Format
from foosrank_pp.games.scale import INTERVAL
from foosrank_pp.support.arrays import Floats
from foosrank_pp.support.errors import InputError

_PLACES_SHOWN = 6


def _numbers[Number](text: str, kind: type[Number], flag: str, example: str) -> list[Number]:
    try:
        return [kind(part) for part in text.split(",")]  # type: ignore[call-arg]
    except ValueError:
        raise InputError(f"Cannot read {flag} {text!r}. Write numbers with commas, like {example}.") from None


def bracket(
    path: FitOrLeague,
    sides: Annotated[list[str], typer.Argument(metavar="SIDE...", help='Entrants, such as "A & B".')],
    best_of: Annotated[
        str, typer.Option(help="Games in a series: one number, or one a round, as 3,3,5.", metavar="N")
    ] = "1",
    keep_order: Annotated[bool, typer.Option("--keep-order", help="Seed as listed, not by rating.")] = False,
    target: Target = None,
    date: GameDate = None,
    given: GivenColumns = None,
    newcomers: Newcomers = False,
    form: FormatOption = Format.table,
) -> None:
    """Seed a knockout, and give each side's chance of reaching each round and of winning.

    Example: foosrank bracket league.nc Arlo Bina Cato Dara Emre --best-of 3
    """
    lengths = _numbers(best_of, int, "--best-of", "3 or 3,3,5")
    table = open_ratings(path).bracket(
        sides,
        best_of=lengths,
        keep_order=keep_order,
        target=target,
        date=date,
        given=by_name(given or [], "--given", "surface=Clay"),
        newcomers=newcomers,
    )
    warnings, pairs = table.attrs["warnings"], table.attrs["first_round"]
    output.warn(*warnings)
    first_round = [{"side_a": a, "side_b": b} for a, b in pairs]
    if output.show_data(form, table, {"entrants": table, "first_round": first_round, "warnings": warnings}):
        return
    output.say("First round, in the order of the sheet:")
    for a, b in pairs:
        output.say(f"  {a} v {b}" if b else f"  {a} has a bye")
    output.say()
    rounds = {column.removeprefix("p_"): table[column].map(percent) for column in table.columns[2:]}
    first = next(iter(rounds))
    rounds[first] = rounds[first].mask(table["side"].isin([a for a, b in pairs if b is None]), "bye")
    output.show_table(table[["seed", "side"]].assign(**rounds))
    output.say("Each side's chance of reaching each round, and of winning.")


def season(
    path: FitOrLeague,
    fixtures: LogOptions,
    points: Annotated[str, typer.Option(help="For a win, a draw and a loss.", metavar="W,D,L")] = "3,1,0",
    by_player: Annotated[
        bool, typer.Option("--by-player", help="Give a team's points to each member.")
    ] = False,
    newcomers: Newcomers = False,
    seed: Seed = 0,
    form: FormatOption = Format.table,
) -> None:
    """Play out a fixture list, and give each side's chance of each final place.

    In place of LOG, give a file of games to come, or a log whose unplayed rows are those games. Its results
    count as points so far, from --since on.

    Example: foosrank season league.nc fixtures.csv --points 3,1,0 --since 2025-09-01
    """
    reading, worth = asdict(fixtures), _numbers(points, float, "--points", "3,1,0")
    source, *others = reading.pop("logs")
    if others:
        raise InputError("Give one file of fixtures.")
    table = open_ratings(path).season(
        source, points=worth, by_player=by_player, newcomers=newcomers, seed=seed or 0, **reading
    )
    notes, warnings = table.attrs["notes"], table.attrs["warnings"]
    output.tell(*notes)
    output.warn(*warnings)
    places, totals = np.array(table["p_place"].tolist()), table.drop(columns="p_place")
    wide = totals.join(pd.DataFrame(places).rename(columns=lambda place: f"p_{int(place) + 1}"))
    if not output.show_data(form, wide, {"table": table, "notes": notes, "warnings": warnings}):
        formats = {"points": "g", "expected_points": ".1f"}
        output.show_table(totals.assign(**_place_columns(places)), formats)


def _place_columns(places: Floats) -> dict[str, list[str]]:
    """Every place of a small table; of a large one its ends, and the range of likely places."""
    from foosrank_pp.league.reasons import ordinal

    if len(places) <= _PLACES_SHOWN:
        return {ordinal(place): list(map(percent, column)) for place, column in enumerate(places.T, 1)}
    reached = places.cumsum(axis=1)
    best, worst = (1 + (reached < (1 + sign * INTERVAL) / 2).sum(axis=1) for sign in (-1, 1))
    ends = {"first": places[:, 0], "top_three": reached[:, 2], "last": places[:, -1]}
    spans = [str(a) if a == b else f"{a} to {b}" for a, b in zip(best, worst, strict=True)]
    return {name: list(map(percent, column)) for name, column in ends.items()} | {"could_finish": spans}
