"""`foosrank inspect`: what was understood of a log, before any rating."""

from typing import Any

import numpy as np
import pandas as pd

from foosrank_pp.cli import output
from foosrank_pp.cli.log_options import LogOptions
from foosrank_pp.cli.options import FormatOption
from foosrank_pp.cli.output import Format
from foosrank_pp.games.groups import group_of_player, separate_groups_warning
from foosrank_pp.games.logs import Games, Log
from foosrank_pp.games.rules import UNFINISHED, Rules, kind_of, read_rules
from foosrank_pp.model.chess_defaults import elo_tags
from foosrank_pp.support.errors import counted, listing

_PLAYERS_SHOWN = 20
_MARKINGS = {
    "home": "side A is at home",
    "venue": "side A is at home unless the venue is neutral",
    "colour": "side A is always the same colour",
}


def inspect_log(log_options: LogOptions, form: FormatOption = Format.table) -> None:
    """Show what was understood of a log: games, players, dates, rules and oddities.

    CSV gives the games themselves, sorted and in the clean layout.

    Example: foosrank inspect league.csv
    """
    log = log_options.read()
    kind, evidence = kind_of(log)
    rules = read_rules(log) if isinstance(log, Games) and kind == "race" else None
    warnings = [*log.warnings, *_oddities(log, rules)]
    output.warn(*warnings)
    if form is Format.csv:
        output.show_data(form, log.to_frame(), {})
        return

    groups = group_of_player(log)
    players = _players(log).assign(group=groups + 1).sort_values("games", ascending=False, kind="stable")
    first, last = (None, None) if log.times is None else map(str, log.times[[0, -1]].astype("datetime64[D]"))
    facts: dict[str, Any] = {
        "games": log.total_games,
        "first_date": first,
        "last_date": last,
        "kind": kind,
        "rules": rules and str(rules),
        "groups": int(groups.max()) + 1,
        "columns": [*log.game_columns, *log.side_columns],
        **(_game_facts(log) if isinstance(log, Games) else _event_facts(log)),
    }
    if form is Format.json:
        output.show_json({**facts, "notes": log.notes, "warnings": warnings, "players": players})
    else:
        _show(facts, evidence, players)


def _players(log: Log) -> pd.DataFrame:
    players = pd.DataFrame({"player": log.players, "games": log.games_played})
    if log.times is not None:
        players["last_played"] = np.datetime_as_string(log.times[log.last_game], "D")
    return players


def _game_facts(games: Games) -> dict[str, Any]:
    totals = pd.Series(games.repeats).groupby([*np.sort(games.side_sizes.reshape(-1, 2)).T[::-1]]).sum()
    totals = totals.sort_values(ascending=False, kind="stable")
    sides = {f"{larger} v {smaller}": int(totals[larger, smaller]) for larger, smaller in totals.index}
    b_wins, draws, a_wins = np.bincount(games.result + 1, games.counts, 3).astype(int).tolist()
    return {"sides": sides, "a_wins": a_wins, "draws": draws, "b_wins": b_wins, "marking": games.marking}


def _event_facts(log: Log) -> dict[str, Any]:
    fields = np.diff(log.game_starts)
    return {"fewest_entrants": int(fields.min()), "most_entrants": int(fields.max())}


def _oddities(log: Log, rules: Rules | None) -> list[str]:
    oddities = list(filter(None, [separate_groups_warning(log, elo_tags(log))]))
    if not isinstance(log, Games):
        return oddities
    odd = {"had uneven sides": log.short_handed != 0}
    if rules:
        unfinished = rules.target_of(log.score_a, log.score_b) == UNFINISHED
        odd = {f"did not end by the rules ({rules})": unfinished} | odd
    found = {what: np.flatnonzero(games) for what, games in odd.items() if games.any()}
    return oddities + [f"{counted(len(at), 'game')} {what}: {log.locate(at)}." for what, at in found.items()]


def _show(facts: dict[str, Any], evidence: str, players: pd.DataFrame) -> None:
    if "sides" in facts:
        sides = (f"{count:,} of {size}" for size, count in facts["sides"].items())
        results = f"side A won {facts['a_wins']:,}, side B won {facts['b_wins']:,}, drawn {facts['draws']:,}"
        lines = {
            "Games": f"{facts['games']:,} ({listing(sides, len(facts['sides']))})",
            "Results": results,
            "Sides": _MARKINGS.get(facts["marking"], "not marked as home or by colour"),
        }
    else:
        entrants = f"{facts['fewest_entrants']} to {facts['most_entrants']} entrants"
        lines = {"Events": f"{facts['games']:,} ({entrants})"}
    lines |= {
        "Players": f"{len(players):,} in {counted(facts['groups'], 'group')} linked by games",
        "Dates": f"{facts['first_date']} to {facts['last_date']}" if facts["first_date"] else "none",
        "Kind": f"{facts['kind']}: {evidence}",
    }
    for label, text in lines.items():
        output.say(f"{label:<8} {text}")
    output.say()
    output.show_table(players.drop(columns=["group"] if facts["groups"] == 1 else []).head(_PLAYERS_SHOWN))
    if len(players) > _PLAYERS_SHOWN:
        output.say(f"and {len(players) - _PLAYERS_SHOWN:,} more; --format json lists all.")
