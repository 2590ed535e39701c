"""A small simulated league for every term and every outcome's parameter."""

from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd

import foosrank_pp as fr
from foosrank_pp.model.settings import DYNAMICS, SCORING

CASES = {
    "walk": {"name": "foosrank"},
    **{name: {"name": "goals", "dynamics": (name,), "side_effect": True} for name in DYNAMICS},
    **{name: {"name": "goals", "scoring": (name,)} for name in SCORING},
    "side": {"name": "thurstone", "side_effect": True},
    "short_handed": {"name": "glicko"},
    "start": {"name": "glicko", "start": {"Arlo": 1700, "Bina": (1400, 50)}, "dynamics": ("growth",)},
    "rest": {"name": "margin", "effect": "rest", "priors": {"rest": "StudentT(4, 0, 50)"}},
    "kit": {"name": "glicko", "effect": "kit"},
    "age": {"name": "placings", "curve": "age"},
    "court": {"name": "foosrank", "skill_by": "court"},
    "position": {"name": "foosrank", "skill_by": "position"},
    "club": {"name": "placings", "group": "club"},
    "pairs": {"name": "margin", "pairs": True, "priors": {"pair_spread": "HalfNormal(80)"}},
    "length": {"name": "placings", "sharpness": "length"},
    "shots": {"name": "goals", "margin": "shots", "sharpness": "length", "weight": "importance"},
    "odds": {"name": "glicko", "odds": "odds"},
    "prompt": {"name": "graded", "cluster": "prompt", "judge": "worker"},
    "tiers": {"name": "glicko"},
    "given": {"name": "foosrank", "head_start": "given"},
    "importance": {"name": "placings", "weight": "importance"},
}
"""By the name of the term, parameter or column that each is there for."""


def league(settings, games=30):
    """With blanks in the columns, uneven sides, and breaks between seasons."""
    model = fr.Model(**{"dynamics": (), "scoring": (), "period": "week"} | settings)
    simulated = replace(
        model,
        dynamics=(),
        draw_probability=0.2 if model.name in ("glicko", "thurstone", "davidson") else None,
    )
    log, rng = (
        fr.simulate(simulated, players=6, games=games, days=90, doubles=0.5, field=3, seed=1).games,
        np.random.default_rng(1),
    )
    sides, each = dict(log.side_columns), dict(log.game_columns)
    if "kit" in sides:
        sides["kit"] = rng.choice(np.array(["red", "blue/white", "green"], object), len(sides["kit"]))
    if "importance" in each:
        each["importance"] = rng.choice([0.0, 0.4, 1.0, 2.5], len(log))
    for columns in (sides, each):
        for name in columns.keys() - {"given", "grade"}:
            columns[name] = np.where(
                np.arange(len(columns[name])) % 11 == 3,
                None if columns[name].dtype == object else np.nan,
                columns[name],
            )
    later = np.timedelta64(200, "D") * (np.arange(len(log)) * 3 // len(log))
    log = replace(log, side_columns=sides, game_columns=each, times=log.times + later)
    if isinstance(log, fr.Games):
        # Every fourth pair loses a member.
        gone = log.side_starts[:-1][log.side_sizes == 2][::4]
        starts = log.side_starts - np.searchsorted(gone, log.side_starts)
        log = replace(log, members=np.delete(log.members, gone), side_starts=starts)
    return model, log


def league_for(case):
    if case != "tiers":
        return league(CASES[case])
    names = ["Arlo", "Bina", "Cato", "Dara", "Emre", "Faye", "Gil", "Hana", "Ivo"]
    chain = {"date": "2025-01-06", "side_a": names[1:], "side_b": names[:-1], "wins_a": 9, "wins_b": 5}
    return fr.Model(**CASES[case]), fr.read(pd.DataFrame(chain))


@cache
def planned(case):
    model, log = league_for(case)
    return model.plan(log)
