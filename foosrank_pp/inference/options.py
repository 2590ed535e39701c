"""How to fit."""

from dataclasses import dataclass, field, replace
from typing import Literal

from foosrank_pp.inference.mcmc.options import Sampling, fresh_seed
from foosrank_pp.support.errors import InputError

_FEWEST_PATHS = 100


@dataclass(frozen=True)
class Fitting:
    """How to fit. Sampler settings left as None are chosen, and raised if the chains fail their checks."""

    name: Literal["mcmc", "laplace"] = "mcmc"
    seed: int = field(default_factory=fresh_seed)
    draws: int | None = None
    chains: int | None = None
    tune: int | None = None
    target_accept: float | None = None
    coordinates: Literal["whitened", "plain"] = "whitened"
    cores: int | None = None
    paths: int | None = None
    """The most draws of the whole history that MCMC keeps. None keeps as many as fill about 150 MB."""

    def __post_init__(self) -> None:
        if self.name not in ("mcmc", "laplace") or self.coordinates not in ("whitened", "plain"):
            raise InputError("--engine is mcmc or laplace, and --coordinates is whitened or plain.")
        if self.paths is not None and self.paths < _FEWEST_PATHS:
            raise InputError(
                f"`paths` must be at least {_FEWEST_PATHS}: histories and checks are drawn from them."
            )
        self.applied_to(Sampling())

    def applied_to(self, chosen: Sampling) -> Sampling:
        """`chosen`, but for the settings that the user gave."""
        names = ("draws", "chains", "tune", "target_accept", "seed", "cores")
        return replace(
            chosen, **{name: value for name in names if (value := getattr(self, name)) is not None}
        )
