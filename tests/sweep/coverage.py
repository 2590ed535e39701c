"""How often each engine's 90% intervals hold the truth, regime by regime.

Run: uv run python -m tests.sweep.coverage [ENGINE,ENGINE] [REGIME...]
"""

import sys
import warnings
from typing import NamedTuple

import numpy as np
import pandas as pd

import foosrank_pp as fr
from tests.sweep.leagues import REGIMES, league

ENGINES = ("mcmc", "laplace", "rate")


class Coverage(NamedTuple):
    share: float
    error: float
    """Its standard error, from the scatter between leagues."""
    settings: dict
    """The median over leagues of each estimate as a multiple of its true value."""
    failures: list
    """Of the checks on the answer. The chains here are too short for those of convergence."""


def leagues_for(regime):
    """About 1,200 intervals; but in a long chain they all err together."""
    return (
        100
        if regime.count > 1 and regime.schedule != "random"
        else int(np.clip(1200 // regime.players, 12, 100))
    )


def _one(name, engine, seed):
    frame, skills, truths = league(REGIMES[name], [seed, *name.encode()])
    options = REGIMES[name].options
    with warnings.catch_warnings(action="ignore", category=fr.ConvergenceWarning):
        if engine == "rate":
            result = fr.rate(frame, **options)
            found = result.parameters
        else:
            result = fr.fit(frame, engine=engine, seed=seed, chains=2, draws=400, cores=1, **options)
            found = {setting: np.median(result.draws(setting)) for setting in result.specification.learned}
            found |= result.specification.fixed
    board = result.leaderboard().set_index("player")
    truth = skills[board.index] - skills[board.index].mean() + board["rating"].mean()
    ratios = {setting: found.get(setting, 0.0) / value for setting, value in truths.items()}
    failures = [text for text in result.failures if "--" not in text]
    return truth.between(board["low"], board["high"]).mean(), ratios, failures


def coverage(name, engine, leagues=None):
    shares, ratios, failures = zip(
        *(_one(name, engine, seed) for seed in range(leagues or leagues_for(REGIMES[name]))), strict=True
    )
    error = np.std(shares, ddof=1) / np.sqrt(len(shares))
    failed = [text for texts in failures for text in texts]
    return Coverage(np.mean(shares), error, pd.DataFrame(ratios).median().to_dict(), failed)


if __name__ == "__main__":
    for name in sys.argv[2:] or REGIMES:
        for engine in sys.argv[1].split(",") if sys.argv[1:] else ENGINES:
            found = coverage(name, engine)
            settings = ", ".join(f"{setting} ×{ratio:.2f}" for setting, ratio in found.settings.items())
            line = f"{name:28}{engine:8}{found.share:.1%} ± {found.error:.1%}  {settings}"
            sys.stdout.write(f"{line}  {len(found.failures)} failed {found.failures[:1]}\n")
            sys.stdout.flush()
