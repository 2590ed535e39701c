"""Simulated logs under scrambled headers and among decoy columns: each is read rightly, or refused."""

import io
import os
import random
from collections import Counter

import pandas as pd
import pytest

from foosrank_pp.games.reading import read
from foosrank_pp.support.errors import InputError

ROUNDS = int(os.environ.get("FOOSRANK_FUZZ_ROUNDS", "60"))
NAMES = ["Orla", "Bram", "Cleo", "Dov", "Enid", "Finn", "Gita", "Hugo"]
SIDES = [
    ("player 1", "player 2"),
    ("home", "away"),
    ("team a", "team b"),
    ("red", "blue"),
    ("model a", "model b"),
]


def restyled(rng, header):
    words = header.split()
    return rng.choice(
        [" ".join(words), "_".join(words), "".join(words).upper(), "".join(map(str.title, words))]
    )


def nonsense(rng):
    return "".join(rng.choice("qzxkj") + rng.choice("uy") for _ in range(3))


def standings(rng, players, lowest, highest):
    """A number that belongs to the player, and may creep from game to game."""
    level, creep = dict(zip(NAMES, rng.sample(range(lowest, highest), 8), strict=True)), rng.choice([0, 1])
    return [[level[name] + rng.randint(0, creep) for name in side] for side in players]


def two_sided(rng):
    """The columns that hold the games, blocks of decoys, and each game's winner, loser and their scores."""
    count, by_outcome = rng.randint(20, 40), rng.random() < 0.3
    games = [(*rng.sample(NAMES, 2), 10, rng.randrange(10)) for _ in range(count)]
    rows = [(w, lo, x, y) if by_outcome or rng.random() < 0.5 else (lo, w, y, x) for w, lo, x, y in games]
    a, b, score_a, score_b = zip(*rows, strict=True)
    sides = ("winner", "loser") if by_outcome else rng.choice(SIDES)

    def pair(noun, values):
        return {f"{side} {noun}": own for side, own in zip(sides, values, strict=True)}

    outcomes = [pair(rng.choice(["score", "goals", "points"]), (score_a, score_b))]
    outcomes += [{"score": [f"{x}-{y}" for x, y in zip(score_a, score_b, strict=True)]}]
    winner = {} if by_outcome else {"winner": [game[0] for game in games]}
    outcome = rng.choice([*outcomes, winner, outcomes[0] | winner])
    decoys = [
        pair(rng.choice(["rank", "seed"]), standings(rng, (a, b), 1, 12)),
        pair(rng.choice(["elo", "pts", "ranking points"]), standings(rng, (a, b), 300, 4000)),
        pair("odds", [[round(rng.uniform(1, 5), 2) for _ in games] for _ in sides]),
        pair("id", [[100 + NAMES.index(name) for name in side] for side in (a, b)]),
        {rng.choice(["total", "total points", "total goals"]): [x + y for _, _, x, y in games]},
        {rng.choice(["margin", "result"]): [x - y for _, _, x, y in rows]},
        {rng.choice(["id", "match id", "game"]): range(1, count + 1)},
        {"attendance": [rng.randrange(40) for _ in games]},
        {"city": [rng.choice(["Leeds", "York"]) for _ in games]},
    ]
    return {sides[0]: a, sides[1]: b} | outcome, decoys, games


def placings(rng):
    fields = [rng.sample(NAMES, rng.randint(3, 6)) for _ in range(rng.randint(6, 10))]
    rows = [
        (f"Cup {n}", name, place) for n, field in enumerate(fields) for place, name in enumerate(field, 1)
    ]
    event, player, place = zip(*rows, strict=True)
    decoys = [
        {rng.choice(["rank", "seed", "world ranking"]): standings(rng, [player], 1, 30)[0]},
        {"odds": [round(rng.uniform(1, 5), 2) for _ in rows]},
        {"player id": [100 + NAMES.index(name) for name in player]},
        {rng.choice(["points", "total"]): standings(rng, [player], 20, 90)[0]},
        {"id": range(1, len(rows) + 1)},
    ]
    headers = rng.choice([("event", "player", "place"), ("race", "driver", "position")])
    return dict(zip(headers, (event, player, place), strict=True)), decoys, [tuple(field) for field in fields]


def scrambled(rng, columns, decoys):
    """CSV text. Columns may change places only while their headers still say what they hold."""
    hidden = rng.sample(list(columns), rng.choice([0, 0, 1, len(columns)]))
    blocks = [[(nonsense(rng) if header in hidden else header, cells)] for header, cells in columns.items()]
    if not hidden and "score" not in columns and rng.random() < 0.5:
        rng.shuffle(blocks)
    for decoy in rng.sample(decoys, rng.randrange(5)):
        blocks.insert(rng.choice([0, len(blocks)]), list(decoy.items()))
    headers, cells = zip(*(column for block in blocks for column in block), strict=True)
    frame = pd.DataFrame(zip(*cells, strict=True), columns=[restyled(rng, header) for header in headers])
    return frame.to_csv(index=False)


def is_right(log, truth):
    """Whether the log has the true games, with their scores or as bare results."""
    by_id = {str(100 + number): name for number, name in enumerate(NAMES)}
    names = ["+".join(log.side_names(side)) for side in range(len(log.side_sizes))]
    if set(names) <= set(by_id):
        names = [by_id[name] for name in names]
    if hasattr(log, "places"):
        starts = log.game_starts
        return [tuple(names[starts[g] : starts[g + 1]]) for g in range(len(log))] == truth
    rows = zip(names[::2], names[1::2], log.score_a, log.score_b, strict=True)
    found = [(a, b, x, y) if x > y else (b, a, y, x) for a, b, x, y in rows]
    return found in (truth, [(*game[:2], 1, 0) for game in truth])


@pytest.mark.parametrize("simulate", [two_sided, placings])
def test_every_reading_and_every_proposal_gives_the_true_games(simulate, proposals):
    ends = Counter()
    for seed in range(2 * ROUNDS):
        rng = random.Random(seed)
        columns, decoys, truth = simulate(rng)
        text = scrambled(rng, columns, decoys)
        try:
            logs, end = [read(io.StringIO(text))], "read"
        except InputError as refusal:
            logs = [read(io.StringIO(text), columns=own) for own in proposals(str(refusal))]
            end = "proposed" if logs else "refused"
        assert all(is_right(log, truth) for log in logs), f"seed {seed} was {end} wrongly:\n{text[:400]}"
        ends[end] += 1
    # Refusing everything would pass too.
    assert min(ends["read"], ends["proposed"]) > ends.total() / 5, ends
