"""The command that forecasts games from a saved fit or a league."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import pandas as pd
import typer

from foosrank_pp.cli import output
from foosrank_pp.cli.displays import GameDate, GivenColumns, Home, Newcomers, Target, percent, score_unit
from foosrank_pp.cli.league import FitOrLeague, open_ratings
from foosrank_pp.cli.model_options import by_name
from foosrank_pp.cli.options import FormatOption
from foosrank_pp.cli.output import Format
from foosrank_pp.support.errors import InputError, counted

if TYPE_CHECKING:
    from foosrank_pp.results.forecasts.games import Forecast

_SCORES_SHOWN = 20


def _score(text: str | None) -> tuple[int, int] | None:
    if text is None:
        return None
    try:
        a, b = map(int, text.replace("-", ":").split(":"))
    except ValueError:
        raise InputError(f"Cannot read the score {text!r}. Write A's score first, like 7:4.") from None
    return a, b


def _show_forecast(a: str, b: str, forecast: "Forecast", better: float | None, unit: str) -> None:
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
            mean = totals["total"] @ totals["p"]
            output.say(
                f"Total: {mean:,.1f} expected, and over {line['total'] + 0.5:,.1f} with chance "
                f"{percent(line['p_over'])}"
            )
    if forecast.handicap is not None:
        start = f"give {a if forecast.handicap > 0 else b} {counted(abs(forecast.handicap), unit)}"
        output.say(f"For an even game: {start if forecast.handicap else 'no head start is needed'}.")
    if len(likeliest := forecast.scores.head(_SCORES_SHOWN)):
        ordered = likeliest.iloc[(likeliest["b"] - likeliest["a"]).argsort(kind="stable")]
        bars = ["█" * round(30 * chance / ordered["p"].max()) for chance in ordered["p"]]
        scores = [f"{x}:{y}" for x, y in zip(ordered["a"], ordered["b"], strict=True)]
        output.say()
        output.show_table(
            pd.DataFrame({"score": scores, "chance": ordered["p"], "": bars}), {"chance": ".1%"}
        )


def _show_fixtures(table: pd.DataFrame, form: Format) -> None:
    output.tell(*table.attrs["notes"])
    output.warn(*table.attrs["warnings"])
    if not output.show_data(form, table, {"forecasts": table, "warnings": table.attrs["warnings"]}):
        output.show_table(table, dict.fromkeys(("p_a", "p_draw", "p_b"), ".1%") | {"margin": "+.1f"})


def predict(
    path: FitOrLeague,
    sides: Annotated[
        list[str] | None,
        typer.Argument(metavar="SIDE...", help='Two sides such as "A & B", or the entrants.'),
    ] = None,
    fixtures: Annotated[
        Path | None, typer.Option(help="Forecast each row of this file instead.", metavar="FILE")
    ] = None,
    given: GivenColumns = None,
    target: Target = None,
    date: GameDate = None,
    home: Home = False,
    best_of: Annotated[
        int | None, typer.Option(help="Forecast a series of up to N games.", metavar="N")
    ] = None,
    score: Annotated[str | None, typer.Option(help="The score so far.", metavar="A:B")] = None,
    remaining: Annotated[
        float | None, typer.Option(help="Share of a timed game left.", metavar="SHARE")
    ] = None,
    newcomers: Newcomers = False,
    form: FormatOption = Format.table,
) -> None:
    """Forecast a game: chances, scores and a fair handicap. For placings, the chance of each place.

    Example: foosrank predict league.nc "Arlo & Bina" "Cato & Dara" --score 7:4
    """
    fit, columns = open_ratings(path), by_name(given or [], "--given", "surface=Clay")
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
        places = fit.predict_places(sides, date=date, newcomers=newcomers, given=columns)
        output.warn(*places.attrs["warnings"])
        rows = [{"entrant": entrant, "p": row.tolist()} for entrant, row in places.iterrows()]
        if not output.show_data(
            form, places.reset_index(), {"places": rows, "warnings": places.attrs["warnings"]}
        ):
            output.show_table(places.reset_index(), {str(place): ".0%" for place in places})
        return
    a, b = sides
    game: dict[str, Any] = {"target": target, "date": date, "home": home, "newcomers": newcomers}
    if score is not None or remaining is not None:
        game |= {"score": _score(score), "remaining": remaining}
    forecast = fit.predict(a, b, given=columns, best_of=best_of, **game)
    better = None if newcomers else fit.chance_better(a, b, date=date)
    output.warn(*forecast.warnings)
    chances = {"p_a": forecast.p_a, "p_draw": forecast.p_draw, "p_b": forecast.p_b}
    table = forecast.scores if len(forecast.scores) else pd.DataFrame([chances])
    if not output.show_data(form, table, vars(forecast) | {"totals": forecast.totals, "p_a_better": better}):
        if best_of is not None:
            output.say(f"Best of {best_of}, with scores in games won; a drawn game is replayed.")
        _show_forecast(a, b, forecast, better, score_unit(fit.games))
