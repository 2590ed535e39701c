"""A leaderboard in the terminal, and the options that shape it."""

from dataclasses import dataclass
from functools import partial
from typing import Annotated, Any, Literal

import numpy as np
import pandas as pd

from foosrank_pp.cli import output
from foosrank_pp.cli.options import option
from foosrank_pp.cli.output import Format
from foosrank_pp.games.scale import INTERVAL
from foosrank_pp.support.errors import InputError

ROWS_UNASKED = 50

_option = partial(option, panel="The board")
Top = Annotated[
    int | None, _option(f"Show the best N (default: {ROWS_UNASKED} in a table, otherwise all).", "N", least=1)
]


@dataclass(frozen=True)
class ViewOptions:
    anchor: Annotated[
        list[str] | None,
        _option("Put the league's mean, or a player, at 1500 or at RATING.", "league|PLAYER[=RATING]"),
    ] = None
    scale: Annotated[Literal["points", "logit"] | None, _option("The unit of ratings and effects.")] = None

    def settings(self) -> dict[str, Any]:
        if len(anchors := set(self.anchor or ())) > 1:
            raise InputError(
                "--anchor shifts every rating alike, so it can hold only one. To fix several, give --start "
                "FILE with the columns player, rating and sd, and an sd of 0."
            )
        chosen = {"anchor": next(iter(anchors), None), "scale": self.scale}
        return {name: value for name, value in chosen.items() if value is not None}


@dataclass(frozen=True)
class BoardOptions:
    min_games: Annotated[int, _option("Hide players with fewer games.", "N")] = 0
    hide_idle: Annotated[bool, _option("Hide players idle for over 180 days.", None, "--hide-idle")] = False
    top: Top = None
    matrix: Annotated[
        bool, _option("Add the chance that each is better than each other.", None, "--matrix")
    ] = False

    def board(self, result: Any, form: Format, **more: Any) -> pd.DataFrame:
        """The rows to show. Any matrix is `attrs["better"]`, by row and then column."""
        board = self._rows(result, form, **more)
        if self.matrix:
            if more.get("as_of"):
                raise InputError("--matrix is for the log's last date. Leave out --as-of.")
            leaders = list(board["player"].head(self.top or ROWS_UNASKED))
            board.attrs["better"] = result.better_matrix(leaders).to_dict("index")
        return board

    def _rows(self, result: Any, form: Format, **more: Any) -> pd.DataFrame:
        """Best first; but a table ranks the active among themselves, and the idle follow unranked."""
        board: pd.DataFrame = result.leaderboard(min_games=self.min_games, hide_idle=self.hide_idle, **more)
        if form is not Format.table:
            return board.iloc[: self.top]
        if board["idle"].any() and not board["idle"].all():
            active = result.leaderboard(min_games=self.min_games, hide_idle=True, **more)
            idle = board[board["idle"]].drop(columns=["rank", "rank_low", "rank_high", "p_best"])
            board = pd.concat([active, idle], ignore_index=True)
        return first_rows(board, self.top)


def first_rows(board: pd.DataFrame, top: int | None) -> pd.DataFrame:
    shown = board.head(top or ROWS_UNASKED)
    shown.attrs = board.attrs | {"unasked": 0 if top else len(board) - len(shown)}
    return shown


def say_what_is_left(board: pd.DataFrame) -> None:
    if left := board.attrs.get("unasked"):
        output.say(
            f"{left:,} more are not shown. For everyone, give --top {left + len(board)} or --format csv."
        )


def remarks(board: pd.DataFrame) -> "pd.Series[str]":
    marks = zip(board["idle"], board["few_games"], strict=True)
    texts = [", ".join(["idle"] * idle + ["few games"] * few) or None for idle, few in marks]
    return pd.Series(texts, board.index, "str")


def show_matrix(better: pd.DataFrame) -> None:
    numbers = [str(number) for number in range(1, len(better) + 1)]
    table = pd.DataFrame(100 * better.to_numpy(), columns=numbers).mask(np.eye(len(better), dtype=bool))
    table.insert(0, "player", [f"{n} {name}" for n, name in zip(numbers, better.index, strict=True)])
    output.say("\nThe chance, in per cent, that the row's player is better than the column's:")
    output.show_table(table, dict.fromkeys(numbers, ".1f"))


def show_board(board: pd.DataFrame, digits: int = 0, votes: bool = False) -> None:
    def span(low: str, high: str, form: str) -> list[str]:
        return [
            "" if pd.isna(a) else f"{a:{form}}" if a == b else f"{a:{form}} to {b:{form}}"
            for a, b in zip(board[low], board[high], strict=True)
        ]

    table = board[["rank", "player", "rating"]].assign(
        **{f"{INTERVAL:.0%} interval": span("low", "high", f".{digits}f")},
        could_be=span("rank_low", "rank_high", ".0f"),
        games=board["games"],
        last_played=board["last_played"].dt.strftime("%Y-%m-%d"),
        note=remarks(board),
    )
    if votes:
        table = table.drop(columns="last_played").rename(columns={"player": "model", "games": "votes"})
        table["note"] = table["note"].str.replace("games", "votes")
    output.show_table(table.dropna(axis="columns", how="all"), {"rank": ".0f", "rating": f".{digits}f"})
    say_what_is_left(board)
    output.say(
        f'True skill is {INTERVAL:.0%} likely to lie in the interval, and the true rank within "could be".'
        + " Idle players are not ranked." * bool(board["rank"].isna().any())
    )
