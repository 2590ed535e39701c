"""Random logs, written in each layout and format, come back as they were."""

import csv
import datetime
import io
import json

import openpyxl
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from foosrank_pp.games.reading import read

NAMES = ["Arlo", "Émile", "李雷", "O'Neil", "Mary Ann", "NA", "None", "007", "7", "7.0", "Red", 'The "Wall"']
DATE_STYLES = ["%Y-%m-%d", "%Y-%m-%dT%H:%M:%SZ", "%d %b %Y", "%B %d, %Y %I:%M %p", "%Y/%m/%d"]
quick = settings(derandomize=True, deadline=None, database=None, max_examples=20)


@st.composite
def games(draw):
    """Rows of (day, side A, side B, score A, score B), oldest first."""
    days = sorted(draw(st.lists(st.integers(0, 400), min_size=1, max_size=6)))
    rows = []
    for day in days:
        order, size_a, size_b = draw(st.tuples(st.permutations(NAMES), st.integers(1, 2), st.integers(1, 2)))
        low = draw(st.integers(0, 9))
        scores = (10, low) if draw(st.booleans()) else (low, 10)
        rows.append(
            (datetime.date(2024, 1, 1) + datetime.timedelta(day), order[:size_a], order[2:][:size_b], *scores)
        )
    return rows


def pair(side):
    return [*side, ""][:2]


def team(side):
    return " & ".join(side)


LAYOUTS = {
    "date,side_a,side_b,score_a,score_b": lambda n, day, a, b, x, y: [[day, team(a), team(b), x, y]],
    "Score,Home,Away,When": lambda n, day, a, b, x, y: [[f"{x}:{y}", team(a), team(b), day]],
    "id,t1p1,t1p2,t2p1,t2p2,goals1,goals2,date": lambda n, day, a, b, x, y: [
        [n, *pair(a), *pair(b), x, y, day]
    ],
    "BlueScore,RedScore,Date,BlueFront,BlueBack,RedFront,RedBack": lambda n, day, a, b, x, y: [
        [y, x, day, *pair(b), *pair(a)]
    ],
    "Played,Winners,Losers,Winner goals,Loser goals": lambda n, day, a, b, x, y: [
        [day, team(a), team(b), x, y]
    ],
    "game,player,team,score,date": lambda n, day, a, b, x, y: [
        *([n, player, "B", y, day] for player in b),
        *([n, player, "A", x, day] for player in a),
    ],
}


def as_csv(rows, separator):
    csv.writer(text := io.StringIO(), delimiter=separator).writerows([["Office league"], [], *rows])
    return io.BytesIO(text.getvalue().encode())


def as_workbook(rows):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    book.save(file := io.BytesIO())
    return io.BytesIO(file.getvalue())


def as_json_lines(rows):
    return io.StringIO("\n".join(json.dumps(dict(zip(rows[0], row, strict=True))) for row in rows[1:]))


formats = st.sampled_from(
    [
        *(lambda rows, separator=separator: as_csv(rows, separator) for separator in ",;\t|"),
        as_workbook,
        as_json_lines,
        lambda rows: pd.DataFrame(rows[1:], columns=rows[0]),
    ]
)


@pytest.mark.parametrize("header", LAYOUTS)
@quick
@given(games(), formats, st.sampled_from(DATE_STYLES))
def test_games_come_back(summary, header, played, write, style):
    if "Winners" in header:
        played = [(day, a, b, x, y) if x > y else (day, b, a, y, x) for day, a, b, x, y in played]
    rows = [
        row for n, (day, *game) in enumerate(played) for row in LAYOUTS[header](n, day.strftime(style), *game)
    ]
    # A few games may hold too little evidence of what "&" means.
    log = read(
        write([header.split(","), *rows]), team_separator="&", accept=["names", "copies", "dates", "scores"]
    )
    assert summary(log) == [f"{'+'.join(a)} {x}:{y} {'+'.join(b)}" for _, a, b, x, y in played]
    assert log.times.astype("datetime64[D]").tolist() == [game[0] for game in played]


@pytest.mark.parametrize("wide", [False, True])
@quick
@given(
    st.lists(st.lists(st.sampled_from(NAMES), min_size=2, max_size=4, unique=True), min_size=1, max_size=5),
    formats,
)
def test_placings_come_back(summary, wide, events, write):
    if wide:
        rows = [
            ["Event", "1st", "2nd", "3rd", "4th"],
            *([f"E{n}", *order, "", ""][:5] for n, order in enumerate(events)),
        ]
    else:
        rows = [["Place", "Name", "Race"]]
        rows += [
            [k + 1, name, n] for n, order in enumerate(events) for k, name in list(enumerate(order))[::-1]
        ]
    expected = [" ".join(f"{name}={k + 1}" for k, name in enumerate(order)) for order in events]
    assert summary(read(write(rows))) == expected
