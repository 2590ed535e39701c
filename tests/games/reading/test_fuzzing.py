"""Whatever arrives, reading ends in a log or in our own error. FOOSRANK_FUZZ_ROUNDS lengthens the run."""

import contextlib
import io
import os
import random
import re
import zipfile

import pandas as pd
import pytest

from foosrank_pp.games.reading import read
from foosrank_pp.support.errors import InputError

ROUNDS = int(os.environ.get("FOOSRANK_FUZZ_ROUNDS", "60"))
HEADERS = [
    "date,side_a,side_b,score_a,score_b,neutral",
    "time,winner,loser,score,draw",
    "red1,red2,blue1,blue2,winner,result",
    "event,date,player,place,team",
    "game,player,team,score,result,neutral",
    "date,1st,2nd,3rd,event",
    "p1,p2,set 1,set 2,loser score,year,month,day",
]
CELLS = [
    *(
        "",
        "",
        "a",
        "b",
        "c",
        "a & b",
        "c/d",
        "a,",
        "&",
        "-",
        "#N/A",
        "'=x",
        '"',
        "\n",
        "²",
        "٣",
        "Total",
        "x" * 300,
    ),
    *(
        "0",
        "1",
        "2",
        "10",
        "0.5",
        "-1",
        "1e99",
        "9" * 30,
        "10-3",
        "1-0 0-1",
        "½-½",
        "W",
        "draw",
        "red",
        "DNF",
    ),
    *(
        "2024-01-01",
        "2024-01-02 10:00",
        "13/01/24",
        "1700000000",
        "45000",
        "12:30",
        ":",
        "Mar 3",
        "0000-00-00",
    ),
]
# Most cells suit their header, so that the run gets past the first checks.
FITTING = {
    "date|time": ["2024-01-01", "2024-01-02", "2024-01-02 10:00"],
    "score_|loser score|place|event|game|year|month|day": ["1", "2", "10"],
    "score|set": ["10-3", "3", "1-0 0-1"],
    "result|draw|neutral": ["1", "0"],
    "team": ["A", "B"],
    "": ["a", "b", "c", "d", "e", "f", "g & h"],
}
OPTIONS = [
    {"skip_bad_rows": True},
    {"skip_bad_rows": True},
    {"drop_duplicates": True},
    {"fill_down": True},
    {"since": "2024-01-02"},
    {"date_format": "%d/%m/%y"},
    {"header_line": 0},
    {"header_line": 2},
    {"team_separator": "/"},
    {"columns": "side_a,side_b,result"},
    {"columns": "place_of,place_of,date"},
    {"columns": "player,points,event"},
]


def attempt(source, rng):
    options = {
        name: value for option in rng.sample(OPTIONS, rng.randrange(4)) for name, value in option.items()
    }
    with contextlib.suppress(InputError):
        read(source, **options).to_frame()


def damaged(content, rng):
    content = bytearray(content)
    for _ in range(rng.randint(1, 4)):
        start = rng.randrange(len(content) + 1)
        filler = rng.choice([b"", rng.randbytes(1), rng.choice(CELLS).encode(), content[start // 2 :][:20]])
        content[start : start + rng.choice([0, 1, 1, 9, 10_000])] = filler
    return bytes(content)


@pytest.mark.filterwarnings("error")
def test_random_tables():
    for seed in range(3 * ROUNDS):
        rng = random.Random(seed)
        header = [word for word in rng.choice(HEADERS).split(",") if rng.random() < 0.9]
        header += rng.sample(",".join(HEADERS).split(","), rng.randrange(2))
        fitting = [
            next(cells for start, cells in FITTING.items() if re.match(start, word)) for word in header
        ]
        pools = [cells * rng.choice([0, 3, 3, 3]) + rng.sample(CELLS, rng.randint(1, 2)) for cells in fitting]
        frame = pd.DataFrame(
            [[rng.choice(pool) for pool in pools] for _ in range(rng.randrange(12))], columns=header
        )
        attempt(frame if seed % 2 else io.StringIO(frame.to_csv(index=False)), rng)


@pytest.mark.filterwarnings("error")
def test_damaged_files(samples):
    files = [path.read_bytes() for path in sorted((samples / "layouts").iterdir())]
    frame = pd.read_csv(samples / "layouts/clean.csv")
    files += [frame.to_parquet(), frame.to_json().encode(), frame.to_json(orient="records").encode()]
    for seed in range(2 * ROUNDS):
        rng = random.Random(seed)
        attempt(io.BytesIO(damaged(rng.choice(files), rng)), rng)


def test_workbooks_damaged_inside(samples):
    with zipfile.ZipFile(samples / "layouts/workbook.xlsx") as book:
        parts = {name: book.read(name) for name in book.namelist()}
    for seed in range(ROUNDS):
        rng = random.Random(seed)
        hit = rng.choice([name for name in parts if name.startswith("xl/")])
        with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
            for name, content in parts.items():
                archive.writestr(name, damaged(content, rng) if name == hit else content)
        attempt(io.BytesIO(file.getvalue()), rng)
