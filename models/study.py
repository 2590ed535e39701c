"""What the studies share: their options, their output and their measure of error."""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

import foosrank_pp as fr

SEED = 1


def parser(description: str | None) -> argparse.ArgumentParser:
    options = argparse.ArgumentParser(description=description)
    options.add_argument("--out", type=Path, default=Path("studies-output"), help="folder for the plots")
    options.add_argument("--quick", action="store_true", help="a smaller, noisier run")
    return options


def show(title: str, table: pd.DataFrame, decimals: int = 1) -> None:
    print(f"\n{title}\n{table.to_string(float_format=lambda value: f'{value:.{decimals}f}')}")


def new_figure(title: str) -> Figure:
    figure = Figure(figsize=(11, 4.6), layout="constrained")
    figure.suptitle(title)
    return figure


def save(figure: Figure, path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    figure.savefig(path, dpi=120)
    print(f"\nSaved {path}")


def board(result: fr.Ratings | fr.Fit) -> pd.DataFrame:
    return result.leaderboard().set_index("player")


def rmse(ratings: pd.Series, skills: pd.Series) -> float:
    """Measured from the league's mean, which results cannot fix. Whoever has not played counts as 1500."""
    return float(np.std(ratings.reindex(skills.index, fill_value=1500) - skills))
