"""Bayesian skill ratings from a log of games.

    import foosrank_pp as fr
    fit = fr.fit(fr.read("league.csv"), seed=1)
    fit.leaderboard()

The names in `__all__` are the public interface. Each is imported on first use, so that the package loads
at once.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from foosrank_pp.support.caches import ensure_compile_folder

if TYPE_CHECKING:
    from foosrank_pp.api import competence as competence
    from foosrank_pp.api.evaluating import backtest as backtest
    from foosrank_pp.api.evaluating import calibrate as calibrate
    from foosrank_pp.api.evaluating import compare as compare
    from foosrank_pp.api.ladder import Ladder as Ladder
    from foosrank_pp.api.league import League as League
    from foosrank_pp.api.rating import check as check
    from foosrank_pp.api.rating import example as example
    from foosrank_pp.api.rating import fit as fit
    from foosrank_pp.api.rating import load as load
    from foosrank_pp.api.rating import rate as rate
    from foosrank_pp.api.rating import simulate as simulate
    from foosrank_pp.api.reporting import write_report as write_report
    from foosrank_pp.model.model import Model as Model
    from foosrank_pp.model.outcomes.base import Outcome as Outcome
    from foosrank_pp.model.parameters import Parameter as Parameter
    from foosrank_pp.model.terms.base import Effect as Effect
    from foosrank_pp.model.terms.base import Latent as Latent
    from foosrank_pp.model.terms.base import Measurement as Measurement
    from foosrank_pp.model.terms.own import OwnTerm as OwnTerm
    from foosrank_pp.reading import read as read
    from foosrank_pp.results.fit import Fit as Fit
    from foosrank_pp.results.ratings import Ratings as Ratings
    from foosrank_pp.support.errors import InputError as InputError

ensure_compile_folder()

_EXPORTS = {
    "api.evaluating": ("backtest", "calibrate", "compare"),
    "api.ladder": ("Ladder",),
    "api.league": ("League",),
    "api.rating": ("check", "example", "fit", "load", "rate", "simulate"),
    "checks.verdict": ("Check", "passed"),
    "results.fit": ("Fit",),
    "forecasting.games": ("Forecast",),
    "results.ratings": ("Ratings",),
    "model.model": ("Model",),
    "model.outcomes.base": ("Outcome",),
    "model.parameters": ("Parameter",),
    "model.terms.base": ("Effect", "Latent", "Measurement"),
    "model.terms.own": ("OwnTerm",),
    "reading": ("read",),
    "support.errors": ("ConvergenceWarning", "InputError"),
    "records.logs": ("Games", "Placings"),
    "reference.classical.fft": ("fft_densities", "grid_densities"),
    "model.outcomes.race": ("doubling_constant", "race_chance"),
    "api.reporting": ("write_report",),
}
_HOMES = {name: module for module, names in _EXPORTS.items() for name in names}
_NAMESPACES = ("competence", "plots")

__all__ = sorted([*_HOMES, *_NAMESPACES])


def __getattr__(name: str) -> Any:
    if name in _NAMESPACES:
        return import_module(f"{__name__}.api.{name}")
    if name in _HOMES:
        return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
