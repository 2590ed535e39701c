"""How a league's answers are shown."""

import shlex
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from foosrank_pp.cli import output
from foosrank_pp.cli.board import first_rows, remarks, say_what_is_left
from foosrank_pp.cli.output import Format
from foosrank_pp.games.logs import TEAM_JOINER
from foosrank_pp.support.errors import counted

if TYPE_CHECKING:
    from foosrank_pp.league.league import League
    from foosrank_pp.league.rota import Rota
    from foosrank_pp.league.tables import PlayerRecord, SeasonTable

_PEOPLE_SHOWN = 10
_RESULTS = {"wins": "won", "draws": "drew", "losses": "lost"}
_FORMATS = {"rank": ".0f", "rating": ".0f", "change": "+z.0f", "points": "g", "average_place": ".1f"}


def _show(table: pd.DataFrame, **formats: str) -> None:
    """Without the columns that say nothing in this league."""
    table = table.replace("", None).dropna(axis="columns", how="all")
    if "draws" in table and not table["draws"].any():
        table = table.drop(columns="draws")
    output.show_table(table.rename(columns=_RESULTS), _FORMATS | formats)


def _is_placings(league: "League") -> bool:
    return league.settings.scoring.model == "placings"


def show_next_steps(league: "League", file: Path | None) -> None:
    log, named = league.settings.logs[-1], f" {shlex.quote(str(file))}" if file else ""
    output.say(f"Wrote {league.path}, whose comments explain seasons, guests and starting ratings.")
    if not league.has_games:
        row = (
            "Week 1,2025-03-31,Arlo,1" if _is_placings(league) else "2025-03-31,Arlo & Bina,Cato & Dara,10,7"
        )
        output.say(f"A row of {log} looks like this: {row}")
    output.say(f"Each week, add the games to {log} and run: foosrank league publish{named}")


def show_ladder(league: "League", board: pd.DataFrame, top: int | None, form: Format) -> None:
    from foosrank_pp.league.reasons import change_span
    from foosrank_pp.league.tables import ranked_first

    since, until, season = (board.attrs[key] for key in ("since", "until", "season"))
    revised = league.revised(since, until)
    about: dict[Any, Any] = {
        "revised": revised,
        "title": league.title,
        **board.attrs,
        "warnings": league.warnings,
    }
    if output.show_data(form, board.iloc[:top], about | {"players": board.iloc[:top]}):
        return
    if board.empty:
        output.say(f"Nobody has played {'by then' if league.has_games else 'yet'}.")
        return
    board = first_rows(ranked_first(board), top)
    record = ["games", "wins", "average_place"] if _is_placings(league) else [*_RESULTS, "streak"]
    table = board[["rank", "player", "rating", "change", *record]].assign(note=remarks(board))
    table["note"] = table["note"].mask(board["provisional"] & ~board["idle"], "provisional")
    output.say(", ".join(str(part) for part in (league.title, season, until) if part))
    _show(table.assign(change=table["change"].where(table["change"] != 0)))
    say_what_is_left(board)
    pulled = ", from games alone" * bool(board["pull"].any())
    output.say(f"Change is {change_span(since)}{pulled}. Records cover {season or 'the whole log'}.")
    for sentence in revised:
        output.say(sentence)


def show_player(league: "League", record: "PlayerRecord", last: int, form: Format) -> None:
    entries = record.entries
    if output.show_data(form, entries, vars(record) | {"warnings": league.warnings}):
        return
    results, noun = entries["result"].value_counts(), "event" if _is_placings(league) else "game"
    won, drew, lost = (int(results.get(result, 0)) for result in "WDL")
    tally = f"won {won}" + (f", drew {drew}" * (drew > 0) + f", lost {lost}") * (noun == "game")
    output.say(
        f"{record.player}: {record.rating:.0f}, from a start of {record.start:.0f}. "
        f"Played {counted(won + drew + lost, noun)}: {tally}."
    )
    if len(entries):
        output.say()
        table = entries.tail(last)[["date", "partners", "opponents", "change", "rating", "reason"]]
        headings = {"partners": "with", "opponents": "against"}
        _show(table.rename(columns=headings), date="%Y-%m-%d", change="+.1f", rating=".1f")
    if len(entries) > last:
        output.say(f"These are the last {last} changes. For all, give --last {len(entries)} or --format csv.")
    for heading, met in (("against", record.opponents), ("with", record.partners)):
        ahead = {"wins": "ahead", "losses": "behind"} if noun == "event" and heading == "against" else {}
        if len(met):
            output.say()
            _show(met.head(_PEOPLE_SHOWN).rename(columns={"player": heading, "games": f"{noun}s"} | ahead))
        if len(met) > _PEOPLE_SHOWN:
            output.say(f"And {len(met) - _PEOPLE_SHOWN:,} more, which --format json lists.")


def show_stakes(league: "League", stakes: pd.DataFrame, first_side: str, form: Format) -> None:
    results = [{"result": result, "changes": row.to_dict()} for result, row in stakes.iterrows()]
    rows = stakes.rename_axis(columns="player").stack().rename("change").reset_index()  # type: ignore[call-overload]
    ratings = stakes.attrs["ratings"]
    if output.show_data(form, rows, {"ratings": ratings, "results": results}):
        return
    output.say("Now: " + ", ".join(f"{name} {rating:.0f}" for name, rating in ratings.items()))
    output.show_table(stakes.rename_axis("").reset_index(), dict.fromkeys(stakes.columns, "+.1f"), names=True)
    output.say(
        "Each player's change for their own place, if the others finish in order of rating."
        if _is_placings(league)
        else f"Results are those of {first_side}."
    )


def show_seasons(seasons: Sequence["SeasonTable"], top: int | None, form: Format) -> None:
    rows = [season.table.assign(season=season.name) for season in seasons]
    if output.show_data(form, pd.concat(rows or [pd.DataFrame()]), {"seasons": list(map(vars, seasons))}):
        return
    if not seasons:
        output.say("No season has started yet.")
    for season in seasons:
        champions = " and ".join(season.champions) or "nobody"
        state = f"champion {champions}" if season.finished else "still being played"
        output.say(f"{season.name}, from {season.start}{f' to {season.end}' if season.end else ''}: {state}")
        table = first_rows(season.table, top)
        if len(table):
            note = table["qualified"].map({True: "", False: "too few games"})
            _show(table.drop(columns="qualified").assign(note=note))
            say_what_is_left(table)
        output.say()


def show_rota(rota: "Rota", form: Format) -> None:
    output.tell(*rota.notes)
    rows = [
        {"round": number, "table": table}
        | vars(game)
        | {"side_a": TEAM_JOINER.join(game.side_a), "side_b": TEAM_JOINER.join(game.side_b)}
        | {"resting": ", ".join(turn.resting) if table == 1 else ""}
        for number, turn in enumerate(rota.rounds, 1)
        for table, game in enumerate(turn.games, 1)
    ]
    games = pd.DataFrame(rows)
    if not output.show_data(form, games, asdict(rota)):
        dull = ["p_draw", "p_b"] if not games["p_draw"].any() else []
        games = games.drop(columns=dull + ["table"] * (len(rota.rounds[0].games) == 1))
        headings = {"p_a": "A wins", "p_draw": "draw", "p_b": "B wins"}
        _show(games.rename(columns=headings), **dict.fromkeys(headings.values(), ".0%"))
