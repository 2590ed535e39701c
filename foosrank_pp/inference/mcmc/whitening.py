"""Coordinates in which a player's chain is close to standard normal, whatever the spread and drift.

The games are summarised once as Gaussian evidence on each node: a precision D and a linear term h. Given
the chain's step variances s, a backward pass gathers the later evidence (a, b), and a forward pass builds
each value from the one before and a standard normal z. Only coordinates change, and the log Jacobian is
returned with the values, so a poor summary costs speed, never correctness.

The loops run level by level (see `Timeline`) with unsigned indices, which lets them be vectorised.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np

from foosrank_pp.model.kernels import Kernel
from foosrank_pp.model.symbols import Symbolic
from foosrank_pp.support.arrays import Floats, Integers
from foosrank_pp.support.jit import in_place

index: Any = np.uint64


@in_place
def _whiten(
    z: Floats, h: Floats, s: Floats, kept: Floats, precision: Floats, levels: Integers,
    x: Floats, noise_sd: Floats, a: Floats, b: Floats, shrink: Floats,
) -> None:  # fmt: skip
    """Fills the chain's values, the diagonal of their Jacobian in z, and what the pullback needs."""
    size = len(z)
    for node in range(size):
        a[node], b[node] = precision[node], h[node]
    for level in range(len(levels) - 2, 0, -1):
        here, before = index(levels[level]), index(levels[level - 1])
        for rank in range(index(levels[level + 1]) - here):
            node, parent = here + rank, before + rank
            passed = kept[node] / (1 + s[node] * a[node])
            a[parent] += kept[node] * passed * a[node]
            b[parent] += passed * b[node]
    for node in range(size):
        shrink[node] = 1 / (1 + s[node] * a[node])
        noise_sd[node] = np.sqrt(s[node] * shrink[node])
    for node in range(size):
        x[node] = shrink[node] * s[node] * b[node] + noise_sd[node] * z[node]
    for level in range(1, len(levels) - 1):
        here, before = index(levels[level]), index(levels[level - 1])
        for rank in range(index(levels[level + 1]) - here):
            node = here + rank
            x[node] += shrink[node] * kept[node] * x[before + rank]


@in_place
def _whiten_pullback(
    x_bar: Floats, sd_bar: Floats, z: Floats, s: Floats, kept: Floats, levels: Integers,
    x: Floats, noise_sd: Floats, a: Floats, b: Floats, shrink: Floats,
    total: Floats, b_bar: Floats, s_bar: Floats, kept_bar: Floats, a_bar: Floats, log_shrink_bar: Floats,
) -> None:  # fmt: skip
    """Fills the cotangents of z, h, s and kept: the passes of `_whiten` in reverse."""
    size = len(z)
    for node in range(size):
        total[node] = x_bar[node]
    for level in range(len(levels) - 2, 0, -1):
        here, before = index(levels[level]), index(levels[level - 1])
        for rank in range(index(levels[level + 1]) - here):
            node = here + rank
            total[before + rank] += kept[node] * shrink[node] * total[node]
    for node in range(size):
        half_noise, half_bar = noise_sd[node] * z[node] / 2, noise_sd[node] * sd_bar[node] / 2
        log_shrink_bar[node] = total[node] * (x[node] - half_noise) + half_bar
        s_bar[node] = total[node] * shrink[node] * b[node] + (total[node] * half_noise + half_bar) / s[node]
    for node in range(size):
        b_bar[node] = total[node] * shrink[node] * s[node]
        a_bar[node] = -log_shrink_bar[node] * shrink[node] * s[node]
    for level in range(1, len(levels) - 1):
        here, before = index(levels[level]), index(levels[level - 1])
        for rank in range(index(levels[level + 1]) - here):
            node, parent = here + rank, before + rank
            passed = kept[node] * shrink[node]
            from_a, from_b = kept[node] * passed * a_bar[parent], passed * b_bar[parent]
            extra = from_a * a[node] + from_b * b[node]
            log_shrink_bar[node] += extra
            a_bar[node] += from_a - extra * shrink[node] * s[node]
            b_bar[node] += from_b
            kept_bar[node] = shrink[node] * (
                total[node] * x[parent] + 2 * kept[node] * a[node] * a_bar[parent] + b[node] * b_bar[parent]
            )
    for node in range(size):
        s_bar[node] -= log_shrink_bar[node] * shrink[node] * a[node]
        total[node] *= noise_sd[node]


def _pull(
    inputs: Sequence[Symbolic], outputs: Sequence[Symbolic], bars: Sequence[Symbolic]
) -> dict[int, Symbolic]:
    z, _, s, kept, _, levels = inputs
    found = Kernel(_whiten_pullback, 6)(*bars[:2], z, s, kept, levels, *outputs)
    return dict(enumerate(found[:4]))


whiten = Kernel(_whiten, 5, _pull)
