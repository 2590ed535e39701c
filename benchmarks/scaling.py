"""Time and peak memory of `rate` and the Laplace engine on simulated logs of 75,000 and 750,000 games.

Run: uv run python benchmarks/scaling.py
"""

import timing  # isort: skip  # noqa: F401

import os
import subprocess
import sys
import tempfile
from pathlib import Path

FOOSRANK = str(Path(sys.executable).with_name("foosrank"))
COMMANDS = {"rate": ["rate"], "Laplace": ["fit", "--engine", "laplace", "--seed", "1"]}


def run(*words: str) -> tuple[float, float]:
    """The whole command's CPU seconds and peak gigabytes."""
    process = subprocess.Popen([FOOSRANK, *words], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"foosrank {' '.join(words)} failed")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1e6


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        logs = {games: str(Path(folder, f"{games}.csv")) for games in (750, 75_000, 750_000)}
        for games, log in logs.items():
            run(
                "simulate",
                f"--games={games}",
                f"--players={games // 30}",
                "--days=1800",
                "--seed=1",
                "--out",
                log,
            )
        for name, command in COMMANDS.items():
            # The first, tiny log only fills the compile caches.
            _, small, large = (run(*command, log, "--format", "csv") for log in logs.values())
            print(
                f"{name}: {small[0]:.1f} s and {small[1]:.2f} GB, then {large[0]:.1f} s and "
                f"{large[1]:.2f} GB; "
                f"{large[0] / small[0]:.1f} times the time and {large[1] / small[1]:.1f} times the memory",
                flush=True,
            )
