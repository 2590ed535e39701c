import os
import sys
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from foosrank_pp import competence
from foosrank_pp.chess.engine.uci import find_engine
from foosrank_pp.chess.human.constants import load_constants
from foosrank_pp.chess.human.features import describe
from foosrank_pp.chess.judge import Judge
from foosrank_pp.chess.moves import COLUMNS, Moves
from foosrank_pp.support.errors import InputError

# Values each move by the square that it reaches. While a file named after a fault exists beside it,
# it shows that fault on its third search; a fault's file that says "once" is then removed.
STUB_ENGINE = """\
import pathlib, sys, time
import chess

here, searches = pathlib.Path(__file__).parent, 0

def fault(name):
    flag = here / name
    if not flag.exists() or (searches != 3 and flag.read_text() != "always"):
        return False
    if flag.read_text() == "once":
        flag.unlink()
    return True

for line in sys.stdin:
    word, *rest = line.split()
    if word == "uci":
        print("id name Stub 1", "option name MultiPV type spin default 1 min 1 max 500", "uciok", sep="\\n")
    elif word == "isready":
        print("readyok")
    elif word == "position":
        board = chess.Board() if rest == ["startpos"] else chess.Board(" ".join(rest[1:]))
    elif word == "go":
        searches += 1
        if fault("die"):
            sys.exit(1)
        if fault("hang"):
            time.sleep(600)
        if (here / "stall").exists() and searches == 3 and (here / "log").read_text().count("\\n") > 30:
            (here / "stalled").touch()
            sys.stdin.read()
        with open(here / "log", "a") as log:
            print(board.fen(), file=log)
        moves = list(board.legal_moves)[fault("omit") :]
        for depth, scale in ((1, -1), (int(rest[1]), 1)):
            for rank, move in enumerate(moves, 1):
                print(f"info depth {depth} multipv {rank} score cp {scale * move.to_square} pv {move}")
        print("bestmove", moves[0])
    sys.stdout.flush()
"""


def softmax(logs):
    weights = np.exp(logs - logs.max())
    return weights / weights.sum()


def drawn(chances, rng):
    return chances.cumsum().searchsorted(rng.random())


@pytest.fixture(autouse=True)
def _private_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("FOOSRANK_CACHE", str(tmp_path / "cache"))


@pytest.fixture
def stub(tmp_path):
    path = tmp_path / "stub" / "engine"
    path.parent.mkdir()
    path.write_text(f"#!{sys.executable}\n{STUB_ENGINE}")
    path.chmod(0o755)
    (path.parent / "log").touch()
    return path


@pytest.fixture(scope="session")
def stockfish():
    try:
        return find_engine(None)
    except InputError:
        if os.environ.get("CI"):
            raise
        pytest.skip("Stockfish is not installed")


@pytest.fixture(scope="session")
def example():
    return competence.example()


@pytest.fixture(scope="session")
def chances():
    """One position's move probabilities, straight from the formulas of the manual."""

    def of(values, c, likelihood):
        loss = values.max() - values
        if likelihood == "power":
            return softmax(-c * np.log(np.minimum(loss, 10) + 0.5))
        sigma = 1 / (c - 0.5) - 2
        if likelihood == "gaussian-paper":
            return softmax(-0.5 * ((values - c * values.max()) / sigma) ** 2)
        weights = np.exp(-0.5 * (loss / sigma) ** 2) / (sigma * np.sqrt(2 * np.pi)) + 0.01
        return weights / weights.sum()

    return of


@pytest.fixture(scope="session")
def make_moves():
    def make(options, played, game=None, player="Ann"):
        game = np.zeros(len(played), int) if game is None else game
        known = {"game": game, "title": game, "side": "white", "player": player, "played": played}
        positions = pd.DataFrame(dict.fromkeys(COLUMNS, "") | known | {"elo": np.nan, "move_number": 20})
        starts = np.cumsum([0, *map(len, options)])
        return Moves(positions.astype(COLUMNS), np.concatenate(options), starts, Judge("test", 1))

    return make


@pytest.fixture(scope="session")
def simulate(chances, make_moves):
    """Games of random positions, one for each c given."""

    def games(cs, likelihood, seed, moves=30, player="Ann"):
        rng = np.random.default_rng(seed)
        game = np.repeat(np.arange(len(cs)), moves)
        options = [(rng.normal(1) - rng.exponential(1.5, rng.integers(2, 15))).round(2) for _ in game]
        played = [drawn(chances(v, cs[g], likelihood), rng) for v, g in zip(options, game, strict=True)]
        return make_moves(options, played, [f"{player} {seed} {g}" for g in game], player)

    return games


@pytest.fixture(scope="session")
def human_chances(example):
    """The chances of the options of each of the example's positions, at a level for each position."""

    weights = load_constants().weights
    apart = replace(example, positions=example.positions.assign(move_number=20))
    table = pd.concat([pd.DataFrame(features) for _, features in describe(apart)])[list(weights)]
    logs = np.split(table.to_numpy(float) @ np.array(list(weights.values())), example.starts[1:-1])
    return lambda row, level: softmax(logs[row] @ [1, level])


@pytest.fixture(scope="session")
def people(example, human_chances):
    """Simulated games at the given Elos: the example's positions, with moves drawn by the human likelihood.

    A drawn move does not lead to the next position, so the features that look a move back would change.
    Calling every move the twentieth turns those off, here and in `human_chances`.
    """

    def games(elos, seed, moves=30, **columns):
        rng = np.random.default_rng(seed)
        levels = rng.normal((np.array(elos) - 1700) / 550, load_constants().spread)
        game = np.repeat(np.arange(len(elos)), moves)
        rows = rng.choice(len(example), len(game))
        chances = map(human_chances, rows, levels[game])
        taken = example.take(rows)
        known = {"elo": elos, "player": "Ann", "date": ""} | columns
        positions = taken.positions.assign(
            **{name: np.broadcast_to(values, len(elos))[game] for name, values in known.items()},
            game=[f"{seed} {g}" for g in game],
            title=[f"game {g}" for g in game],
            side="white",
            move_number=20,
            played=[drawn(p, rng) for p in chances],
        )
        return replace(taken, positions=positions.astype(COLUMNS))

    return games
