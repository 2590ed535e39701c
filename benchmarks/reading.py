"""CPU time of reading a log, beside `pandas.read_csv` with text columns on the same file.

Run: uv run python benchmarks/reading.py [GAMES]
"""

import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from foosrank_pp.games.reading import read

PLAYERS = 2_000
REPEATS = 3
ALLOWED_RATIO = 5


def league(games: int, doubles: bool, timed: bool) -> pd.DataFrame:
    """Random games over ten years. With doubles and times of day, hardly a cell occurs twice."""
    rng = np.random.default_rng(1)
    names = pd.Series([f"Player {number}" for number in range(PLAYERS)])
    # Steps that add up to less than a full turn never come back to the same player.
    seats = (
        rng.integers(PLAYERS, size=(games, 1)) + rng.integers(1, PLAYERS // 4, (games, 4)).cumsum(1)
    ) % PLAYERS
    a, b, c, d = (names.take(seat).reset_index(drop=True) for seat in seats.T)
    times = np.datetime64("2015-01-01T00:00:00") + np.sort(rng.integers(3650 * 86_400, size=games))
    a_wins, low = rng.random(games) < 0.5, rng.integers(10, size=games)
    return pd.DataFrame(
        {
            "date": np.datetime_as_string(times, "s" if timed else "D"),
            "side_a": a + " & " + c if doubles else a,
            "side_b": b + " & " + d if doubles else b,
            "score_a": np.where(a_wins, 10, low),
            "score_b": np.where(a_wins, low, 10),
        }
    )


def votes(games: int) -> pd.DataFrame:
    rng = np.random.default_rng(1)
    models = np.array([f"model-{number}" for number in range(129)])
    verdicts = rng.choice(["model_a", "model_b", "tie", "tie (bothbad)"], games)
    return pd.DataFrame(
        {"model_a": rng.choice(models, games), "model_b": rng.choice(models, games), "winner": verdicts}
    )


def cpu_seconds(work: Callable[[], object]) -> float:
    def once() -> float:
        start = time.process_time()
        work()
        return time.process_time() - start

    return min(once() for _ in range(REPEATS))


def main(largest: int) -> int:
    print(f"{'log':<16}{'games':>10}{'read, s':>9}{'pandas, s':>11}{'ratio':>7}{'µs a game':>11}")
    worst = 0.0
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "league.csv"
        for label, log in (
            ("singles by day", partial(league, doubles=False, timed=False)),
            ("timed doubles", partial(league, doubles=True, timed=True)),
            ("votes", votes),
        ):
            for games in (largest // 4, largest // 2, largest):
                log(games).to_csv(path, index=False)
                ours = cpu_seconds(partial(read, path))
                theirs = cpu_seconds(partial(pd.read_csv, path, dtype=str))
                ratio = ours / theirs
                each = 1e6 * ours / games
                print(f"{label:<16}{games:>10,}{ours:>9.2f}{theirs:>11.2f}{ratio:>7.1f}{each:>11.1f}")
            worst = max(worst, ratio)
    return int(worst > ALLOWED_RATIO)


if __name__ == "__main__":
    sys.exit(main(int(sys.argv[1]) if len(sys.argv) > 1 else 1_000_000))
