"""How much to sample."""

import secrets
from dataclasses import dataclass, field
from typing import Literal

from foosrank_pp.support.errors import InputError


def fresh_seed() -> int:
    return secrets.randbelow(2**31)


@dataclass(frozen=True)
class Sampling:
    draws: int = 1000
    chains: int = 4
    tune: int = 400
    target_accept: float = 0.8
    seed: int = field(default_factory=fresh_seed)
    cores: int | None = None
    """Chains run at once; None uses every core. The draws do not depend on it."""
    max_depth: int = 10
    near_normal: bool = False
    """NUTS integrates a standard normal exactly and only the rest by steps, as HMC here always does."""
    sampler: Literal["auto", "nuts"] = "auto"
    """The default tries fixed-length HMC on a whitened posterior, and turns to NUTS if that goes badly."""

    def __post_init__(self) -> None:
        if self.draws < 10 or self.chains < 1 or self.tune < 20:
            raise InputError("Sampling needs `draws` of at least 10, `tune` of at least 20 and one chain.")
        if not 0 < self.target_accept < 1:
            raise InputError("`target_accept` must lie between 0 and 1.")
        if self.seed < 0:
            raise InputError("`seed` must be zero or more.")
        if self.cores is not None and self.cores < 1:
            raise InputError("`cores` must be at least 1.")
        if self.sampler not in ("auto", "nuts"):
            raise InputError('Choose `sampler="auto"` or `sampler="nuts"`.')
