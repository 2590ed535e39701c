"""Two jobs against one: the wall time of `chess analyse` on the same games, each from an empty cache.

python benchmarks/chess_jobs.py [PGN OPTIONS...]      # on an idle machine with two cores or more
"""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

BUNDLED = Path(__file__).parent.parent / "data" / "chess_engine_games.pgn"


def analyse(jobs, games, folder):
    out = Path(folder, f"{jobs}.parquet")
    command = [Path(sys.executable).with_name("foosrank"), "chess", "analyse", *games, "--depth=6"]
    command += [f"--out={out}", f"--jobs={jobs}", f"--cache={Path(folder, str(jobs))}"]
    start = time.perf_counter()
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    return time.perf_counter() - start, out.read_bytes()


if __name__ == "__main__":
    games = sys.argv[1:] or [BUNDLED]
    with tempfile.TemporaryDirectory() as folder:
        (one, first), (two, second) = (analyse(jobs, games, folder) for jobs in (1, 2))
    print(f"one job {one:.1f} s, two jobs {two:.1f} s: {one / two:.2f} times as fast")
    print("the files are identical" if first == second else "THE FILES DIFFER")
