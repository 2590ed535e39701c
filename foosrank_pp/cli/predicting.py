"""The commands that forecast games, a knockout or a season from a saved fit or a league."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any

import numpy as np
import pandas as pd
import typer

from foosrank_pp.cli import output
from foosrank_pp.cli.displays import GameDate, GivenColumns, Home, Newcomers, Target, percent
from foosrank_pp.cli.log_options import LogOptions
from foosrank_pp.cli.options import FormatOption, Seed, by_name, option
from foosrank_pp.cli.output import Format
from foosrank_pp.fits import load_ratings
from foosrank_pp.games.logs import Games, Log
from foosrank_pp.games.scale import INTERVAL
from foosrank_pp.results.fit import Fit
from foosrank_pp.results.forecasts.games import Forecast
from foosrank_pp.support.arrays import Floats
from foosrank_pp.support.errors import InputError, counted

_SCORES_SHOWN, _PLACES_SHOWN = 20, 6
# Games that go to more are played for points.
_HIGHEST_GOALS = 10

FitOrLeague = Annotated[Path, typer.Argument(metavar="FIT.nc", help="A saved fit, or a league.toml.")]


def _open(path: Path, history: bool = True) -> Fit:
    """A saved fit, or the fit behind a league's odds."""
    if path.suffix.lower() != ".toml":
        return load_ratings(path, history)
    from foosrank_pp.league.league import League

    league = League(path)
    output.warn(*league.warnings)
    with output.progress_display() as progress:
        return league.fit(named=True, progress=progress)


def _numbers[Number](text: str, kind: type[Number], flag: str, example: str) -> list[Number]:
    try:
        return [kind(part) for part in text.split(",")]  # type: ignore[call-arg]
    except ValueError:
        raise InputError(f"Cannot read {flag} {text!r}. Write numbers with commas, like {example}.") from None


def _score(text: str | None) -> tuple[int, int] | None:
    if text is None:
        return None
    try:
        a, b = map(int, text.replace("-", ":").split(":"))
    except ValueError:
        raise InputError(f"Cannot read the score {text!r}. Write A's score first, like 7:4.") from None
    return a, b


def _show_forecast(a: str, b: str, forecast: Forecast, better: float | None, log: Log) -> None:
    output.say(f"{a} wins: {percent(forecast.p_a)}")
    if forecast.p_draw:
        output.say(f"Draw: {percent(forecast.p_draw)}")
    output.say(f"{b} wins: {percent(forecast.p_b)}")
    if better is not None:
        output.say(f"Chance that {a} really is the better side: {percent(better)}")
    if forecast.margin is not None:
        output.say(f"Typical margin: {a if forecast.margin > 0 else b} by {abs(forecast.margin):,.1f}")
        if len(totals := forecast.totals):
            line = totals.iloc[int((totals["p_over"] - 0.5).abs().argmin())]
            over = f"over {line['total'] + 0.5:,.1f} with chance {percent(line['p_over'])}"
            output.say(f"Total: {totals['total'] @ totals['p']:,.1f} expected, and {over}")
    if forecast.handicap is not None:
        high = isinstance(log, Games) and np.median(np.maximum(log.score_a, log.score_b)) > _HIGHEST_GOALS
        unit = "point" if high else "goal"
        start = f"give {a if forecast.handicap > 0 else b} {counted(abs(forecast.handicap), unit)}"
        output.say(f"For an even game: {start if forecast.handicap else 'no head start is needed'}.")
    if len(likeliest := forecast.scores.head(_SCORES_SHOWN)):
        ordered = likeliest.iloc[(likeliest["b"] - likeliest["a"]).argsort(kind="stable")]
        bars = ["█" * round(30 * chance / ordered["p"].max()) for chance in ordered["p"]]
        scores = [f"{x}:{y}" for x, y in zip(ordered["a"], ordered["b"], strict=True)]
        output.say()
        table = pd.DataFrame({"score": scores, "chance": ordered["p"], "": bars})
        output.show_table(table, {"chance": ".1%"})


def _show_fixtures(table: pd.DataFrame, form: Format) -> None:
    if not output.show_answer(form, table, {"forecasts": table}):
        output.show_table(table, dict.fromkeys(("p_a", "p_draw", "p_b"), ".1%") | {"margin": "+.1f"})


def _show_places(places: pd.DataFrame, form: Format) -> None:
    rows = [{"entrant": entrant, "p": row.tolist()} for entrant, row in places.iterrows()]
    if not output.show_answer(form, places.reset_index(), {"places": rows}):
        output.show_table(places.reset_index(), {str(place): ".0%" for place in places})


def predict(
    path: FitOrLeague,
    sides: Annotated[
        list[str] | None,
        typer.Argument(metavar="SIDE...", help='Two sides such as "A & B", or the entrants.'),
    ] = None,
    fixtures: Annotated[Path | None, option("Forecast each row of this file instead.", "FILE")] = None,
    given: GivenColumns = None,
    target: Target = None,
    date: GameDate = None,
    home: Home = False,
    best_of: Annotated[int | None, option("Forecast a series of up to N games.", "N")] = None,
    score: Annotated[str | None, option("The score so far.", "A:B")] = None,
    remaining: Annotated[float | None, option("Share of a timed game left.", "SHARE")] = None,
    newcomers: Newcomers = False,
    form: FormatOption = Format.table,
) -> None:
    """Forecast a game: chances, scores and a fair handicap. For placings, the chance of each place.

    Example: foosrank predict league.nc "Arlo & Bina" "Cato & Dara" --score 7:4
    """
    fit = _open(path, history=bool(date or fixtures))
    columns = by_name(given or [], "--given", "surface=Clay")
    if fixtures is not None:
        if sides or columns or target or date or home or score or remaining or best_of is not None:
            raise InputError(
                "--fixtures takes the sides and everything about each game from the file. Give it alone."
            )
        _show_fixtures(fit.forecast(fixtures, newcomers=newcomers), form)
        return
    if not sides:
        raise InputError("Name the sides, or give --fixtures FILE.")
    if len(sides) != 2:
        if target or home or score or remaining or best_of is not None:
            raise InputError(
                "--target, --home, --best-of, --score and --remaining apply to exactly two sides."
            )
        _show_places(fit.predict_places(sides, date=date, newcomers=newcomers, given=columns), form)
        return
    a, b = sides
    game: dict[str, Any] = {"target": target, "date": date, "home": home, "newcomers": newcomers}
    forecast = fit.predict(
        a, b, given=columns, best_of=best_of, score=_score(score), remaining=remaining, **game
    )
    better = None if newcomers else fit.chance_better(a, b, date=date)
    output.warn(*forecast.warnings)
    chances = {"p_a": forecast.p_a, "p_draw": forecast.p_draw, "p_b": forecast.p_b}
    table = forecast.scores if len(forecast.scores) else pd.DataFrame([chances])
    if not output.show_data(form, table, vars(forecast) | {"totals": forecast.totals, "p_a_better": better}):
        if best_of is not None:
            output.say(f"Best of {best_of}, with scores in games won; a drawn game is replayed.")
        _show_forecast(a, b, forecast, better, fit.games)


def bracket(
    path: FitOrLeague,
    sides: Annotated[list[str], typer.Argument(metavar="SIDE...", help='Entrants, such as "A & B".')],
    best_of: Annotated[str, option("Games in a series: one number, or one a round, as 3,3,5.", "N")] = "1",
    keep_order: Annotated[bool, option("Seed as listed, not by rating.", None, "--keep-order")] = False,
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
    game: dict[str, Any] = {"target": target, "date": date, "newcomers": newcomers}
    fit, columns = _open(path, history=bool(date)), by_name(given or [], "--given", "surface=Clay")
    table = fit.bracket(sides, best_of=lengths, keep_order=keep_order, given=columns, **game)
    pairs = table.attrs["first_round"]
    first_round = [{"side_a": a, "side_b": b} for a, b in pairs]
    if output.show_answer(form, table, {"entrants": table, "first_round": first_round}):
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
    points: Annotated[str, option("For a win, a draw and a loss.", "W,D,L")] = "3,1,0",
    by_player: Annotated[bool, option("Give a team's points to each member.", None, "--by-player")] = False,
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
    table = _open(path).season(
        source, points=worth, by_player=by_player, newcomers=newcomers, seed=seed or 0, **reading
    )
    places, totals = np.array(table["p_place"].tolist()), table.drop(columns="p_place")
    wide = totals.join(pd.DataFrame(places).rename(columns=lambda place: f"p_{int(place) + 1}"))
    wide.attrs = table.attrs
    if not output.show_answer(form, wide, {"table": table, "notes": table.attrs["notes"]}):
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
