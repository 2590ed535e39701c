"""Priors as plain values, written as PyMC writes them."""

import math
import re
from dataclasses import dataclass
from typing import Any

import numpy as np

from foosrank_pp.support.errors import InputError, near_matches

FAMILIES = {
    "Normal": ("mu", "sigma"),
    "LogNormal": ("mu", "sigma"),
    "HalfNormal": ("sigma",),
    "Exponential": ("lam",),
    "Gamma": ("alpha", "beta"),
    "HalfCauchy": ("beta",),
    "Cauchy": ("alpha", "beta"),
    "StudentT": ("nu", "mu", "sigma"),
    "Laplace": ("mu", "b"),
    "Uniform": ("lower", "upper"),
    "TruncatedNormal": ("mu", "sigma", "lower"),
}
"""PyMC's name for each family, and for its arguments."""

_FARTHEST_SCORE = 7.5


def _distribution(family: str, arguments: tuple[float, ...]) -> Any:
    from scipy import stats

    makers: dict[str, Any] = {
        "HalfNormal": lambda sigma: stats.halfnorm(scale=sigma),
        "Exponential": lambda lam: stats.expon(scale=1 / lam),
        "Gamma": lambda alpha, beta: stats.gamma(alpha, scale=1 / beta),
        "HalfCauchy": lambda beta: stats.halfcauchy(scale=beta),
        "Cauchy": stats.cauchy,
        "StudentT": stats.t,
        "Laplace": stats.laplace,
        "Uniform": lambda lower, upper: stats.uniform(lower, upper - lower),
        "TruncatedNormal": lambda mu, sigma, lower: stats.truncnorm((lower - mu) / sigma, np.inf, mu, sigma),
    }
    return makers[family](*arguments)


@dataclass(frozen=True)
class Prior:
    """Normal(centre, width), or for a positive parameter log-normal with that median and log-scale sd.

    A prior of another `family` has its own `arguments`; `centre` and `width` then only summarise it.
    """

    centre: float
    width: float
    positive: bool = False
    family: str | None = None
    arguments: tuple[float, ...] = ()

    def __str__(self) -> str:
        if self.family:
            return f"{self.family}({', '.join(f'{argument:g}' for argument in self.arguments)})"
        if self.positive:
            return f"LogNormal(ln {self.centre:.4g}, {self.width:g})"
        return f"Normal({self.centre:.4g}, {self.width:.4g})"

    @property
    def is_normal(self) -> bool:
        return not (self.positive or self.family)

    def value(self, score: Any) -> Any:
        """The quantile that matches a z-score: a standard normal score gives a draw from the prior."""
        if self.family:
            from scipy.special import ndtr

            chance = ndtr(np.clip(score, -_FARTHEST_SCORE, _FARTHEST_SCORE))
            return _distribution(self.family, self.arguments).ppf(chance)
        return self.centre * np.exp(self.width * score) if self.positive else self.centre + self.width * score

    def log_density(self, value: Any) -> Any:
        if self.family:
            return _distribution(self.family, self.arguments).logpdf(value)
        return -(self.score(value) ** 2) / 2 - np.log(
            self.width * math.sqrt(math.tau) * (value if self.positive else 1)
        )

    def score(self, value: Any) -> Any:
        if self.family:
            from scipy.special import ndtri

            score = ndtri(_distribution(self.family, self.arguments).cdf(value))
            return np.clip(score, -_FARTHEST_SCORE, _FARTHEST_SCORE)
        return (np.log(value / self.centre) if self.positive else value - self.centre) / self.width

    def usual_range(self, default: "Prior") -> tuple[float, float]:
        """Where a search should start, and how far it may step, as scores: those of the `default` prior's
        centre and sd where this one is much wider, and otherwise its own."""
        if self == default:
            return 0.0, 1.0
        with np.errstate(all="ignore"):
            usual, above = self.score(default.value(np.array([0.0, 1.0])))
        inside = abs(usual) < _FARTHEST_SCORE and 0 < above - usual < 0.5
        return (float(usual), float(above - usual)) if inside else (0.0, 1.0)


def log_normal(median: float, sigma: float) -> Prior:
    return Prior(median, sigma, positive=True)


def _arguments(name: str, text: str, family: str, listed: str) -> tuple[float, ...]:
    wanted, given = FAMILIES[family], {}
    try:
        for position, part in enumerate(listed.split(",")):
            keyword, _, number = part.rpartition("=")
            logged = re.fullmatch(r"\s*(?:ln|log)\s*\(?([^()]+)\)?\s*", number)
            given[keyword.strip() or wanted[position]] = (
                math.log(float(logged[1])) if logged else float(number)
            )
        if len(given) == len(wanted) and all(math.isfinite(given[argument]) for argument in wanted):
            return tuple(given[argument] for argument in wanted)
    except (ValueError, IndexError, KeyError):
        pass
    raise InputError(f"Cannot read the prior {text!r} for {name}. Write {family}({', '.join(wanted)}).")


def parse_prior(name: str, text: str | float | Prior, positive: bool) -> float | Prior:
    """A number, which fixes the parameter, or a prior such as "Normal(50, 20)".

    A normal prior on a `positive` parameter is cut off at zero.
    """
    if isinstance(text, Prior):
        text = text if text.positive or not positive else f"Normal({text.centre!r}, {text.width!r})"
        return text if isinstance(text, Prior) else parse_prior(name, text, positive)
    if not (call := re.fullmatch(r"\s*(\w+)\s*\((.*)\)\s*", str(text))):
        try:
            number = float(text)
        except (TypeError, ValueError):
            number = math.nan
        if not math.isfinite(number) or (positive and number < 0):
            kind = "a number of zero or more" if positive else "a number"
            raise InputError(f"The prior for {name} must be {kind}, or like 'Normal(50, 20)'; not {text!r}.")
        return number
    family = next((known for known in FAMILIES if known.lower() == call[1].lower()), None)
    if family is None:
        hint = near_matches(call[1], FAMILIES) or f" Choose from: {', '.join(FAMILIES)}."
        raise InputError(f"The prior for {name} has the unknown family {call[1]!r}.{hint}")
    arguments = _arguments(name, str(text), family, call[2])
    if family == "Normal" and positive:
        family, arguments = "TruncatedNormal", (*arguments, 0.0)
    impossible = InputError(f"The prior {text!r} for {name} is impossible: its scale must be above zero.")
    if family in ("Normal", "LogNormal"):
        if not (arguments[1] > 0 and (family == "Normal" or abs(arguments[0]) < 20)):
            hint = " LogNormal takes the logarithm of its median: LogNormal(ln 300, 0.7)."
            raise impossible if arguments[1] <= 0 else InputError(f"The prior for {name} is absurd.{hint}")
        centre = arguments[0] if family == "Normal" else math.exp(arguments[0])
        return Prior(centre, arguments[1], family == "LogNormal")
    try:
        lowest, low, median, high = _distribution(family, arguments).ppf([0, 0.16, 0.5, 0.84])
    except ZeroDivisionError:
        raise impossible from None
    if not low < high:
        raise impossible
    if positive and lowest < 0:
        raise InputError(
            f"{name} cannot be negative, but the prior {text!r} can. Use LogNormal, HalfNormal, "
            "Gamma or Normal."
        )
    width = math.log(high / low) / 2 if lowest >= 0 else (high - low) / 2
    return Prior(float(median), float(width), bool(lowest >= 0), family, arguments)
