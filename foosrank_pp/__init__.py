"""Bayesian skill ratings from a log of games.

    import foosrank_pp as fr
    fit = fr.fit(fr.read("league.csv"), seed=1)
    fit.leaderboard()

`__init__.pyi` lists the public names. Each is imported on first use, so that the package loads at once.
"""

import lazy_loader

from foosrank_pp.support.caches import ensure_compile_folder

ensure_compile_folder()
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
