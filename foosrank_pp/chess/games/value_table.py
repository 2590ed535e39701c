"""Move values from any game, supplied as a table with a row for each option."""

import hashlib
import re
from pathlib import Path

import numpy as np
import pandas as pd

from foosrank_pp.chess.games.seats import known_date, spelling_key
from foosrank_pp.chess.judge import Judge
from foosrank_pp.chess.moves import COLUMNS, Moves
from foosrank_pp.games.reading.pgn import known_elo
from foosrank_pp.games.reading.sources import tables_of
from foosrank_pp.support.arrays import starts_from_sizes
from foosrank_pp.support.errors import InputError, counted, listing

_REQUIRED = ("game", "position", "value", "played")
_OPTIONAL = ("player", "elo", "date", "phase")
_PLAYED = dict.fromkeys(("1", "true", "yes", "y", "x"), 1) | dict.fromkeys(("", "0", "false", "no", "n"), 0)
_KEYS = ["game", "player", "position"]


def read_values(source: Path | pd.DataFrame) -> Moves:
    name, table = _cells(source)

    def refuse(bad: "pd.Series[bool]", problem: str) -> None:
        if len(lines := table.index[bad]):
            raise InputError(f"{name}, line {listing(lines, len(lines))}: {problem}.")

    refuse((table["game"] == "") | (table["position"] == ""), "the game or the position is missing")
    year_first = table["date"].str.fullmatch(r"(\d{4}([-./].*)?)?")
    refuse(~year_first, "the date does not start with its year. Write YYYY-MM-DD")
    table["player"] = table.groupby(table["player"].map(spelling_key))["player"].transform("first")
    text = table["value"].str.replace("−", "-")
    grouped = text.str.fullmatch(r"[-+]?[1-9]\d{0,2},\d{3}")
    if grouped.sum() == text.str.contains(",").sum():
        refuse(grouped, "the comma could mark decimals or thousands. Write values as 1.25 or 1250")
    table["value"] = pd.to_numeric(text.str.replace(",", "."), errors="coerce").astype(float)
    refuse(~(table["value"].abs() <= 1e6), "the value is not a number between -1e6 and 1e6")
    table["played"] = table["played"].str.lower().replace(r"[.,]0+$", "", regex=True).map(_PLAYED)
    refuse(table["played"].isna(), "`played` is neither 1 nor 0")
    refuse(
        table.groupby(_KEYS)["played"].transform("sum") != 1,
        "the rows of one game, player and position need exactly one played option",
    )

    table["number"] = table.groupby(_KEYS, sort=False).ngroup()
    table["order"] = pd.factorize(table["game"])[0]
    table = table.sort_values(["order", "number"], kind="stable")
    options = table.groupby("number", sort=False)
    table["option"] = options.cumcount()
    played = table[table["played"] == 1]
    identity = {
        game: hashlib.sha256(f"{game}{rows[['player', 'value', 'played']].to_numpy().tolist()}".encode())
        for game, rows in table.groupby("game")
    }
    positions = pd.DataFrame(dict.fromkeys(COLUMNS, ""), index=played.index).assign(
        game=[identity[game].hexdigest()[:16] for game in played["game"]],
        title=f"{name} game " + played["game"],
        source=name,
        side=played["player"].replace("", "?"),
        player=played["player"],
        elo=played["elo"].map(known_elo),
        date=played["date"].map(known_date),
        move_number=played.groupby(["game", "player"]).cumcount() + 1,
        phase=played["phase"].str.lower(),
        played=played["option"],
    )
    sizes = options.size().to_numpy()
    forced = int(np.sum(sizes == 1))
    return Moves(
        positions.astype(COLUMNS).reset_index(drop=True),
        table["value"].to_numpy(),
        starts_from_sizes(sizes),
        Judge("a table of values"),
        (f"Left out {counted(forced, 'position')} of {name} with only one option.",) if forced else (),
    ).where(sizes > 1)


def _cells(source: Path | pd.DataFrame) -> tuple[str, pd.DataFrame]:
    """The source's name, and the text of the known columns under its header, indexed by line."""
    table, *others = tables_of(source)
    if others or table.faults:
        problem = "has several sheets" if others else f"line {table.faults[0][0]}: {table.faults[0][1]}"
        raise InputError(f"{table.name} {problem}. Save the values as one plain table.")
    name = Path(table.name).name
    cells = pd.DataFrame({n: column.cells.to_pandas() for n, column in enumerate(table.columns)})
    cells = cells.set_axis(table.lines)
    if table.headers:
        cells = pd.concat([pd.DataFrame([table.headers], index=[-1]), cells])
    for row, texts in enumerate(cells.head(20).itertuples(index=False)):
        header = [re.sub(r"\W", "", text).lower() for text in texts]
        if set(_REQUIRED) <= set(header):
            if twice := [column for column in (*_REQUIRED, *_OPTIONAL) if header.count(column) > 1]:
                raise InputError(f"{name} has two columns named {twice[0]}. Remove one.")
            body = cells.iloc[row + 1 :]
            body = body[(body != "").any(axis=1) & (body != list(texts)).any(axis=1)]
            if body.empty:
                raise InputError(f"{name} has no rows under its header.")
            columns = {c: body.iloc[:, header.index(c)] if c in header else "" for c in _REQUIRED + _OPTIONAL}
            return name, pd.DataFrame(columns, dtype="str")
    raise InputError(
        f"{name} is not a table of move values. It needs the columns {', '.join(_REQUIRED)}, with a row for "
        f"each option, and may have {', '.join(_OPTIONAL)}."
    )
