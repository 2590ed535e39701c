"""The commands that answer a league's questions from a saved fit."""

from typing import Annotated, Literal

import typer

from foosrank_pp.cli import output
from foosrank_pp.cli.board import BoardOptions
from foosrank_pp.cli.displays import Newcomers, percent, show_fit, show_history
from foosrank_pp.cli.options import FitFile, FormatOption, option
from foosrank_pp.cli.output import Format
from foosrank_pp.fits import load_ratings
from foosrank_pp.games.wording import worded
from foosrank_pp.results.fit import Fit
from foosrank_pp.results.forecasts.budget import next_comparisons
from foosrank_pp.support.errors import InputError


def standings(
    path: FitFile,
    shown: BoardOptions,
    as_of: Annotated[str | None, option("The board on this date, with hindsight.", "YYYY-MM-DD")] = None,
    form: FormatOption = Format.table,
) -> None:
    """Show a saved fit's leaderboard, and who is likeliest to be the best.

    Example: foosrank standings league.nc --as-of 2025-03-31 --hide-idle
    """
    fit = load_ratings(path, history=as_of is not None)
    board = shown.board(fit, form, as_of=as_of)
    show_fit(fit, board, form)
    if form is Format.table:
        leaders = board.dropna(subset="p_best").nlargest(3, "p_best")
        chances = ", ".join(leaders["player"] + " " + leaders["p_best"].map(percent))
        output.say(f"Chance of being the best: {chances}.")


def history(
    path: FitFile,
    players: Annotated[
        list[str] | None, typer.Argument(metavar="[PLAYER]...", help="Default: everyone.")
    ] = None,
    form: FormatOption = Format.table,
) -> None:
    """Show players' skill over time, with its band.

    Example: foosrank history league.nc Arlo Bina --format csv
    """
    show_history(load_ratings(path).history(*players or ()), form)


def _show_plan(fit: Fit, budget: int | None, top: int | None, form: Format) -> None:
    plan = next_comparisons(fit, budget)
    if not output.show_data(form, plan.iloc[:top], {"goal": "learn", "games": plan.iloc[:top]}):
        table = plan.assign(share=plan["p_a"] + plan["p_draw"] / 2)[["side_a", "side_b", "games", "share"]]
        headings = {"games": worded("games", fit.games), "share": "A's expected share"}
        output.show_table(table.iloc[:top].rename(columns=headings), {headings["share"]: ".0%"})
        spent = f"Of {plan['games'].sum():,} more games, these would teach the ratings most."
        output.say(worded(spent, fit.games))


def matchmake(
    path: FitFile,
    present: Annotated[
        list[str] | None,
        typer.Argument(metavar="[PLAYER]...", help="Who is here. With --goal learn, the default is all."),
    ] = None,
    team_size: Annotated[int | None, option("Players a side (default: as usual in the log).", "N")] = None,
    everyone: Annotated[bool, option("Put all who are here in one game.", None, "--everyone")] = False,
    goal: Annotated[Literal["fair", "learn"], option("An even game, or the one that teaches most.")] = "fair",
    top: Annotated[
        int | None, option("Show only the best N (default: 5, or a whole plan).", "N", least=1)
    ] = None,
    budget: Annotated[
        int | None, option("With no names: games or votes to plan (default: a tenth more).", "N", least=1)
    ] = None,
    newcomers: Newcomers = False,
    form: FormatOption = Format.table,
) -> None:
    """Pick the fairest teams from those present, or the game that would teach the ratings most.

    Example: foosrank matchmake league.nc Arlo Bina Cato Dara Emre --team-size 2
    """
    if not present:
        if goal != "learn" or team_size or everyone or newcomers:
            raise InputError("Name the players who are present, or give --goal learn alone to plan for all.")
        _show_plan(load_ratings(path, history=False), budget, top, form)
        return
    if budget:
        raise InputError("--budget plans for all players. Leave out the names, and give --goal learn.")
    games = load_ratings(path, history=False).matchmake(
        present, team_size=team_size, goal=goal, top=top or 5, newcomers=newcomers, everyone=everyone
    )
    if not output.show_data(form, games, {"goal": goal, "games": games}):
        table = games if games["p_draw"].any() else games.drop(columns="p_draw")
        # From bits: the share by which one game narrows the doubt about the gap between its sides.
        table = table.assign(information=1 - 2 ** -table["information"])
        headings = {"p_a": "A wins", "p_draw": "draw", "p_b": "B wins", "information": "doubt removed"}
        output.show_table(table.rename(columns=headings), dict.fromkeys(headings.values(), ".1%"))
        output.say("Doubt removed: how much better the gap between those sides is known after one game.")
