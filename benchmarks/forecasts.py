"""The default model's held-out log loss on the real logs, beside the built-in tuned baselines.

Run: uv run python benchmarks/forecasts.py DATA
"""

from timing import arguments, timed  # isort: skip

import foosrank_pp as fr

# The best of the tuned rating packages under the same split; docs/models.md names them.
BEST_PEER = {"foosey": 0.5546, "afisher": 0.5524, "football": 0.8753, "atp": 0.6258}

if __name__ == "__main__":
    given = arguments(__doc__, list(BEST_PEER))
    for name in given.only:
        seconds, found = timed(lambda name=name: fr.backtest(given.data / f"{name}.csv"))
        print(
            f"\n{name}.csv: {found.test_games:,} test games, default {found.default}, best peer "
            f"{BEST_PEER[name]} ({seconds:.0f} s)"
        )
        print(found.table.to_string(index=False, float_format="{:.4f}".format))
        print(
            {setting: round(value, 2) for setting, value in found.parameters[found.default].items()},
            flush=True,
        )
