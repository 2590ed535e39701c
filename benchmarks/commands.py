"""Whole commands, in CPU time, beside the last release and beside kickscore.

Both versions are cloned and installed afresh, so commit first. A run that fails its checks stops this.
Run: uv run --group peers python benchmarks/commands.py DATA
"""

from timing import Cost, arguments, command, show_ratio  # isort: skip

import json
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np

HERE = Path(__file__).parent
RELEASE = "a1d2956"
REPEATS = 3


@dataclass(frozen=True)
class Clone:
    folder: Path

    @classmethod
    def of(cls, commit: str, folder: Path) -> "Clone":
        command("git", "clone", "--quiet", HERE.parent, folder)
        command("git", "-C", folder, "checkout", "--quiet", commit)
        command("uv", "sync", "--quiet", "--locked", "--no-dev", "--compile-bytecode", folder=folder)
        return cls(folder)

    def run(self, *words: object, caches: str = "warm") -> Cost:
        """`caches` names a folder of compiled code, which is empty the first time that it is named."""
        kept = self.folder / f"caches-{caches}"
        settings = {
            "NUMBA_CACHE_DIR": str(kept),
            "PYTENSOR_FLAGS": f"base_compiledir={kept}",
            "PYTHONPATH": "",
        }
        return command(self.folder / ".venv/bin/foosrank", *words, folder=self.folder, settings=settings)

    def fit(self, log: Path, *words: object, caches: str = "warm", seed: int = 1) -> Cost:
        cost = self.run("fit", log, *words, f"--seed={seed}", "--out=fit.nc", "--format=json", caches=caches)
        figures, size = json.loads(cost.output)["diagnostics"], (self.folder / "fit.nc").stat().st_size
        print(
            f"  {log.name}, {self.folder.name}: {cost.seconds:.1f} s, {cost.gigabytes:.2f} GB, saved in "
            f"{size / 1e6:.0f} MB, R-hat {figures['max_rhat']:.3f}, ESS {figures['min_ess_bulk']:.0f}",
            flush=True,
        )
        return cost


def beside(
    work: str, clones: list[Clone], measure: Callable[[Clone, int], Cost], repeats: int = REPEATS
) -> None:
    """Means over turns, each with a seed of its own, since the length of a fit depends on its luck."""
    turns = [[measure(clone, turn)[:2] for clone in clones] for turn in range(1, repeats + 1)]
    (now, memory), (then, before) = np.mean(turns, axis=0)
    show_ratio(f"{work} ({memory:.2f} GB against {before:.2f})", now, RELEASE, then)


def cold(data: Path, clones: list[Clone]) -> None:
    for log in (data / "foosey.csv", data / "nfl.csv"):
        beside(
            f"fit of {log.name}, cold",
            clones,
            lambda c, seed, log=log: c.fit(log, caches=f"{log.stem}{seed}", seed=seed),
            2,
        )


def warm(data: Path, clones: list[Clone]) -> None:
    for clone in clones:
        clone.fit(data / "foosey.csv")
        clone.run("league", "init", data / "foosey.csv", "--out=league.toml")
    beside("fit of foosey.csv, warm", clones, lambda clone, seed: clone.fit(data / "foosey.csv", seed=seed))
    for words, repeats in (
        (("predict", "fit.nc", "P01", "P02"), 9),
        (("league", "publish", "league.toml", "--out=league.html"), REPEATS),
        (("rate", data / "atp.csv"), REPEATS),
        (("--help",), 9),
    ):
        for clone in clones:
            clone.run(*words)
        beside(
            " ".join(Path(word).name for word in words),
            clones,
            lambda c, _, words=words: c.run(*words),
            repeats,
        )


def tennis(data: Path, clones: list[Clone]) -> None:
    ours = clones[0].fit(data / "atp.csv", caches="atp").seconds
    peer = command(sys.executable, HERE / "kickscore_fit.py", data / "atp.csv").seconds
    show_ratio("fit of atp.csv, cold", ours, "kickscore", peer)


if __name__ == "__main__":
    parts = {part.__name__: part for part in (cold, warm, tennis)}
    given = arguments(__doc__, list(parts))
    with tempfile.TemporaryDirectory() as scratch:
        head = command("git", "-C", HERE, "rev-parse", "HEAD").output.strip()
        both = [Clone.of(head, Path(scratch, "present")), Clone.of(RELEASE, Path(scratch, "released"))]
        for name in given.only:
            parts[name](given.data.resolve(), both)
