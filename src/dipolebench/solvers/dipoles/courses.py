"""The evidence that a whitened time course s holds more than noise.

A response fills a limited range of frequencies, and often of times, which is not known. So the prior is a
mixture of Gaussians. For one with the covariance K, and M = K inv(I + K),

    log evidence = s'M s / 2 - ln|I + K| / 2,    and the posterior mean is M s.
"""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from dipolebench.arrays import Array
from dipolebench.reduction.temporal import spectrum_of

# The traces of K, in noise variances. A course far above these is found whatever its shape.
ENERGIES = np.array([20.0, 60.0, 250.0, 4000.0])
# Bands of one width have at most this many centres.
MOST_CENTRES = 24
# Longer spectra are judged in this many groups of frequencies.
MOST_GROUPS = 128
# Bursts last a sixth or a twelfth of the window (their standard deviation), and are looked for among
# this many of the lowest frequencies.
BURSTS_A_WINDOW, BURST_FREQUENCIES = (6, 12), 32


class Course(NamedTuple):
    evidence: float  # nats
    mean: Array  # (frequencies,)
    shares: Array  # (frequencies,), the diagonal of M


def judge_course(course: Array) -> Course:
    """`course` (frequencies,) has noise of unit variance."""
    n = min(len(course), BURST_FREQUENCIES)
    (groups, bands, band_costs), (bursts, diagonals, burst_costs) = _bands(len(course)), _bursts(n)
    outputs = (bursts @ course[:n]).reshape(-1, n)
    energies = np.bincount(groups, course**2)
    values = np.concatenate([bands @ energies / 2 - band_costs, outputs @ course[:n] / 2 - burst_costs])
    chances = np.exp(values - values.max())
    total = chances.sum()
    of_bands, of_bursts = chances[: len(bands)] / total, chances[len(bands) :] / total
    shares = (of_bands @ bands)[groups]
    mean = shares * course
    mean[:n] += of_bursts @ outputs
    shares[:n] += of_bursts @ diagonals
    return Course(float(values.max() + np.log(total / 2)), mean, shares)


@lru_cache(maxsize=8)
def _bands(m: int) -> tuple[Array, Array, Array]:
    """Each frequency's group; and for each diagonal K, its M by group and its cost in nats."""
    n_groups = min(m, MOST_GROUPS)
    groups, k = np.arange(m) * n_groups // m, np.arange(n_groups)
    sizes, shapes, weights = np.bincount(groups), [], []
    for width in np.geomspace(1, n_groups, 2 + int(np.log2(n_groups))):
        for centre in (0, *np.arange(width, n_groups, max(width, n_groups / MOST_CENTRES))):
            shapes.append(np.exp(-(((k - centre) / width) ** 2) / 2))
            weights.append(width / max(centre, width))  # slow responses are the commoner
    variances = np.multiply.outer(ENERGIES, np.array(shapes) / np.dot(shapes, sizes)[:, None])
    costs = np.log1p(variances) @ sizes / 2 - np.log(np.array(weights) / sum(weights) / len(ENERGIES))
    return groups, (variances / (1 + variances)).reshape(-1, n_groups), costs.ravel()


@lru_cache(maxsize=8)
def _bursts(n: int) -> tuple[Array, Array, Array]:
    """For each K of slow activity under a Gaussian envelope: the rows of M, its diagonal, and its cost."""
    k, cosines = np.arange(n), spectrum_of(np.eye(n))
    shapes, weights = [], []
    for count in BURSTS_A_WINDOW:
        for centre in np.arange(count) + 0.5:
            envelope = cosines.T * np.exp(-(((k + 0.5) * count / n - centre) ** 2) / 2) @ cosines
            for width in (count / 2, count):
                shapes.append(envelope * np.exp(-((k / width) ** 2) / 2) @ envelope)
                weights.append(1 / count)
    values, vectors = np.linalg.eigh(shapes)
    values = np.maximum(values, 0) + np.finfo(float).tiny
    variances = np.multiply.outer(ENERGIES[:-1], values / values.sum(axis=1, keepdims=True))
    filters = (vectors * (variances / (1 + variances))[:, :, None] @ vectors.mT).reshape(-1, n, n)
    costs = np.log1p(variances).sum(axis=2) / 2 - np.log(np.array(weights) / sum(weights) / len(variances))
    return filters.reshape(-1, n), np.einsum("fkk->fk", filters).copy(), costs.ravel()
