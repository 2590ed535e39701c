"""Boards of models beside arena-rank's and evalica's: the cost of whole commands, and intervals' coverage.

The peers live in an environment of their own, as they bring JAX:
    uv venv .peers && uv pip install --python .peers arena-rank==0.1.1 evalica==0.4.2
Run: PEERS=.peers/bin/python uv run python benchmarks/votes.py DATA
ENGINE and PROMPTS choose the engine and the numbers of prompts for the coverage.
"""

from timing import Cost, arguments, command  # isort: skip

import json
import os
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.optimize import root
from scipy.special import expit

import foosrank_pp as fr

PEERS = ("arena-rank", "evalica")
VERDICTS = {"wins_a": "model_a", "wins_b": "model_b", "ties": "tie", "both_bad": "tie (bothbad)"}
POINTS = 400 / np.log(10)
MODELS, SPREAD, BY_PROMPT, VOTES, BOARDS = 20, 150, 100, 3000, 25


def peer(name: str, goal: str, *files: Path) -> tuple[Cost, list[pd.DataFrame]]:
    script = Path(__file__).with_name("votes_peer.py")
    cost = command(os.environ.get("PEERS", sys.executable), script, name, goal, *files)
    return cost, [pd.DataFrame(table) for table in json.loads(cost.output)]


def ours(file: Path, *options: str) -> tuple[Cost, pd.DataFrame]:
    """A fit that fails a check stops the benchmark."""
    program = Path(sys.executable).with_name("foosrank")
    cost = command(program, "fit", file, "--seed=1", "--format=json", *options)
    return cost, pd.DataFrame(json.loads(cost.output)["players"]).set_index("player")


def arena(data: Path, scratch: Path) -> None:
    """Each command runs once on the smaller file, untimed, to fill its caches."""
    counts = pd.read_csv(data / "arena_pairs.csv").rename(columns=VERDICTS)
    counts.columns = ["first", "second", *counts.columns[2:]]
    counts = counts.melt(["first", "second"], var_name="winner").astype({"winner": "category"})
    votes = counts.loc[counts.index.repeat(counts.pop("value"))].sample(frac=1, random_state=1)
    votes.columns = ["model_a", "model_b", "winner"]
    files = {size: scratch / f"{size}.csv" for size in (len(votes) // 10, len(votes))}
    for size, file in files.items():
        votes.head(size).to_csv(file, index=False)
    ours(files[min(files)])
    for name in PEERS:
        peer(name, "estimate", files[min(files)])
    for size, file in files.items():
        cost, board = ours(file)
        print(f"{size:,} votes: {cost.seconds:.1f} s, {cost.gigabytes:.2f} GB", flush=True)
        for name in PEERS:
            theirs, (table,) = peer(name, "estimate", file)
            print(
                f"  {name}: {theirs.seconds:.1f} s, {theirs.gigabytes:.2f} GB; ratio "
                f"{theirs.seconds / cost.seconds:.2f}; largest gap "
                f"{(table['rating'] - board['relative']).abs().max():.1f} points",
                flush=True,
            )


def simulated(prompt: np.ndarray, rng: np.random.Generator) -> tuple[pd.DataFrame, pd.Series]:
    """A vote between two random models on each of these prompts, and the models' centred true means."""
    names, means = np.array([f"model {n}" for n in range(MODELS)]), rng.normal(0, SPREAD, MODELS)
    skill = means + rng.normal(0, BY_PROMPT, (prompt.max() + 1, MODELS))
    a = rng.integers(MODELS, size=len(prompt))
    b = (a + rng.integers(1, MODELS, len(prompt))) % MODELS
    won = rng.random(len(prompt)) < expit((skill[prompt, a] - skill[prompt, b]) / POINTS)
    columns = {"model_a": names[a], "model_b": names[b], "winner": np.where(won, "model_a", "model_b")}
    return pd.DataFrame({"prompt": prompt, **columns}), pd.Series(means - means.mean(), names)


def pooled(means: pd.Series) -> pd.Series:
    """Where a fit that ignores prompts would end with endless votes: a little closer together."""
    nodes, weights = np.polynomial.hermite_e.hermegauss(21)
    gaps = np.subtract.outer(means.to_numpy(), means.to_numpy())[..., None] + np.sqrt(2) * BY_PROMPT * nodes
    wins = (expit(gaps / POINTS) @ weights / weights.sum()).sum(axis=1)
    found = root(lambda r: expit(np.subtract.outer(r, r)).sum(axis=1) - wins + r.mean(), means / POINTS)
    return pd.Series(POINTS * found.x, means.index)


def show_coverage(who: str, boards: list[pd.DataFrame], truths: list[pd.Series]) -> None:
    pairs = list(zip(boards, truths, strict=True))
    held = [truth[board.index].between(board["low"], board["high"]).mean() for board, truth in pairs]
    width = np.mean([board["high"] - board["low"] for board in boards])
    error = np.std(held, ddof=1) / np.sqrt(len(held))
    print(f"  {who}: {np.mean(held):.1%} ± {error:.1%}, {width:.0f} points wide", flush=True)


def coverage(_: Path, scratch: Path) -> None:
    """The peers are held to the ratings that they aim at, which is kinder to them than the true means."""
    engine = os.environ.get("ENGINE", "mcmc")
    for prompts in map(int, os.environ.get("PROMPTS", "10,100,1000").split(",")):
        rng, boards, truths, files = np.random.default_rng(prompts), [], [], []
        for number in range(BOARDS):
            votes, means = simulated(rng.integers(prompts, size=VOTES), rng)
            votes.to_csv(file := scratch / f"{number}.csv", index=False)
            board = fr.fit(file, engine=engine, seed=number).leaderboard().set_index("player")
            boards.append(board[["low", "high"]] - board["rating"].mean())
            truths.append(means)
            files.append(file)
        print(f"{prompts:,} prompts")
        show_coverage(f"ours, by {engine}", boards, truths)
        for name in PEERS:
            show_coverage(name, peer(name, "interval", *files)[1], [pooled(means) for means in truths])


def many_prompts(_: Path, scratch: Path) -> None:
    """100,000 prompts, of which 1,000 have 20 more votes each."""
    prompt = np.concatenate([np.arange(100_000), np.arange(1000).repeat(20)])
    votes, means = simulated(prompt, np.random.default_rng(1))
    votes.to_csv(file := scratch / "many.csv", index=False)
    for engine in ("laplace", "mcmc"):
        cost, board = ours(file, f"--engine={engine}")
        errors = (board["relative"] - means) / board["relative_sd"]
        print(
            f"100,000 prompts by {engine}: {cost.seconds:.0f} s, {cost.gigabytes:.2f} GB; errors of "
            f"{np.sqrt((errors**2).mean()):.2f} sd; {json.loads(cost.output)['notes'][-2:]}",
            flush=True,
        )


if __name__ == "__main__":
    parts = {part.__name__: part for part in (arena, coverage, many_prompts)}
    given = arguments(__doc__, list(parts))
    with tempfile.TemporaryDirectory() as folder:
        for name in given.only:
            parts[name](given.data.resolve(), Path(folder))
