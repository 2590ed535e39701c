"""Rank-normalised R-hat and effective sample sizes (Vehtari, Gelman, Simpson, Carpenter and Bürkner, 2021).

The figures are ArviZ's, for many quantities at once: it takes them one by one, and a second to import.
Draws come as (quantity, chain, draw).
"""

import numpy as np
from scipy.special import ndtri

from foosrank_pp.support.arrays import Floats


def halves(draws: Floats) -> Floats:
    half = draws.shape[2] // 2
    return np.concatenate([draws[..., :half], draws[..., -half:]], axis=1)


def _normal_scores(draws: Floats) -> Floats:
    """Of the ranks. Ties, which every rejected move makes, share the mean of theirs."""
    flat = draws.reshape(len(draws), -1)
    order, size = np.argsort(flat, axis=1), flat.shape[1]
    ranked, place = np.take_along_axis(flat, order, axis=1), np.arange(size)
    opens = np.diff(ranked, axis=1, prepend=np.nan) != 0
    first = np.maximum.accumulate(place * opens, axis=1)
    last = np.minimum.accumulate(np.where(np.roll(opens, -1, axis=1), place, size)[:, ::-1], axis=1)[:, ::-1]
    table, scores = ndtri((np.arange(2 * size) / 2 + 5 / 8) / (size + 1 / 4)), np.empty_like(flat)
    np.put_along_axis(scores, order, table[first + last], axis=1)
    return scores.reshape(draws.shape)


def _rhat(draws: Floats) -> Floats:
    between, within = draws.mean(axis=2).var(axis=1, ddof=1), draws.var(axis=2, ddof=1).mean(axis=1)
    return np.asarray(np.sqrt(between / within + 1 - 1 / draws.shape[2]))


def _ess(draws: Floats) -> Floats:
    """By Geyer's initial monotone sequence."""
    _, chains, length = draws.shape
    means, padded = draws.mean(axis=2, keepdims=True), 1 << (2 * length - 1).bit_length()
    power = (np.abs(np.fft.rfft(draws - means, padded)) ** 2).mean(axis=1)
    autocovariance = np.fft.irfft(power, padded)[:, :length] / length
    variance = autocovariance[:, :1]
    rho = 1 - (variance * length / (length - 1) - autocovariance) / (variance + means.var(axis=1, ddof=1))
    rho[:, 0], count = 1, (length - 1) // 2
    pairs = rho[:, : 2 * count].reshape(len(rho), count, 2).sum(axis=2)
    positive = np.logical_and.accumulate(pairs[:, :-1] > 0, axis=1)
    end = np.arange(len(rho)), positive.sum(axis=1)
    last = np.where(pairs[end] >= 0, rho[:, ::2][end], np.maximum(rho[:, ::2][end], 0))
    time = 2 * (np.minimum.accumulate(pairs[:, :-1], axis=1) * positive).sum(axis=1) - 1 + last
    size = chains * length
    still = np.ptp(draws, axis=(1, 2)) == 0
    return np.asarray(np.where(still, size, size / np.maximum(time, 1 / np.log10(size))))


def mixing(draws: Floats) -> Floats:
    """Rows of R-hat, and of the effective sample size in the bulk and in the 5% tails."""
    with np.errstate(all="ignore"):
        scores = _normal_scores(split := halves(draws))
        edges = np.quantile(draws, (0.05, 0.95), axis=(1, 2), keepdims=True)
        bulk, tail = _ess(scores), np.minimum(*(_ess(1.0 * (split <= edge)) for edge in edges))
        if draws.shape[1] == 1:
            # A lone chain can only be compared with itself.
            scores = _normal_scores(split := halves(split))
        folded = _normal_scores(np.abs(split - np.median(split, axis=(1, 2), keepdims=True)))
        found = np.array([np.maximum(_rhat(scores), _rhat(folded)), bulk, tail])
    return np.where(np.isnan(draws).any(axis=(1, 2)), np.nan, found)
