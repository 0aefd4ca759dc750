"""The field patterns whose power differs between two sets of trials, and a permutation test that any does.

Both sets pass through the same spatial filters, which are made from their common covariance C. A filter w
whose output differs in power gives the pattern D w / sqrt|w'D w|, with D the difference of the covariances.
That is the field of the changing source at the root of its change in power, even if the head model is wrong.
"""

from typing import NamedTuple

import numpy as np

from dipolebench.arrays import Array
from dipolebench.reduction.model import Model
from dipolebench.reduction.noise import shrunk_covariance
from dipolebench.solvers.response import SIGNIFICANT

PERMUTATIONS = 1999
MOST_PATTERNS = 6
# About this many beamformers, spread over the brain in random orientations, look for a change,
# with this many principal components. One of which earlier filters leave under this share is theirs.
PROBES, COMPONENTS, LEAST_LEFT = 2000, 20, 0.5
# The filters use at most one spatial mode for this many independent samples, but no fewer modes than this.
SAMPLES_PER_MODE, FEWEST_MODES = 8, 12
# An eigenvalue of the whitened D this far past the edge of Wigner's semicircle needs no beamformer.
EDGE_MARGIN = 1.2


class PowerChange(NamedTuple):
    patterns: Array  # (spatial modes, patterns); if no change is significant, the likeliest one
    signs: Array  # (patterns,), 1 where the first set has more power and -1 where it has less
    noise_cov: Array  # of a pattern
    p_value: float


def power_change(first: Array, second: Array, model: Model, *, paired: bool, stride: float) -> PowerChange:
    """The sets are (trials, spatial modes, samples), in which one sample in `stride` is independent."""
    sets = [each.mT.reshape(-1, each.shape[1]) for each in (first, second)]
    difference = sets[0].T @ sets[0] / len(sets[0]) - sets[1].T @ sets[1] / len(sets[1])
    samples = np.vstack(sets)
    common = shrunk_covariance(samples, model.noise_components, 1e-10 * np.mean(samples**2), stride)
    rank = max(FEWEST_MODES, int(len(samples) / stride / SAMPLES_PER_MODE))
    # A triangular root whitens the leading modes by themselves.
    whitener = np.linalg.inv(np.linalg.cholesky(common))[:rank]
    first, second, change = whitener @ first, whitener @ second, whitener @ difference @ whitener.T
    # Beamformers cancel a strong source that the head model misses. The principal components do not.
    probes = np.vstack([_probes(model), np.linalg.eigh(common)[1].T[-COMPONENTS:]]) @ whitener.T
    probes /= np.linalg.norm(probes, axis=1, keepdims=True) + np.finfo(float).tiny
    weights = _relabellings(len(first), len(second), paired=paired)

    changes = weights @ _powers(probes, first, second)
    largest = np.abs(changes).max(axis=1)
    threshold = np.quantile(largest, 1 - SIGNIFICANT, method="higher")
    p_value = float(np.mean(largest >= largest[0]))

    values, vectors = np.linalg.eigh(change)
    # Half of a semicircle's mass lies within 0.404 of its radius.
    clear = np.abs(values) > EDGE_MARGIN * np.median(np.abs(values)) / 0.404
    order = np.argsort(-np.abs(values))[
        : min(MOST_PATTERNS, np.count_nonzero(clear) * (p_value < SIGNIFICANT))
    ]
    filters = list(vectors.T[order])
    while len(filters) < MOST_PATTERNS:
        span = np.reshape(filters, (-1, len(change)))
        rest = probes - probes @ span.T @ span
        lengths = np.linalg.norm(rest, axis=1, keepdims=True)
        rest = np.divide(rest, lengths, np.zeros_like(rest), where=lengths > LEAST_LEFT)
        sizes = np.abs(np.vecdot(rest @ change, rest))
        if filters and not sizes.max() > threshold:
            break
        filters.append(rest[sizes.argmax()])

    columns = whitener.T @ np.array(filters).T
    sizes = np.vecdot(columns.T @ difference, columns.T)
    # What passes the filters is signal. Whitening by it would leave a strong source only its model error.
    passed = common @ columns
    noise_cov, directions = common - passed @ passed.T, np.linalg.qr(passed)[0]
    noise_cov += np.trace(noise_cov) / len(noise_cov) * directions @ directions.T
    noise_cov *= stride * sum(1 / len(each) for each in sets) / np.abs(sizes).max()
    return PowerChange(difference @ columns / np.sqrt(np.abs(sizes)), np.sign(sizes), noise_cov, p_value)


def _probes(model: Model) -> Array:
    blocks = model.lead_field.T.reshape(-1, model.n_orient, len(model.lead_field))
    blocks = blocks[np.linspace(0, len(blocks) - 1, min(PROBES, len(blocks) * model.n_orient**2)).astype(int)]
    fields = np.einsum("va,vau->vu", np.random.default_rng(0).standard_normal(blocks.shape[:2]), blocks)
    return fields[fields.any(axis=1)]


def _powers(probes: Array, *sets: Array) -> Array:
    """(trials of both sets, probes): the mean square of each unit filter's output."""
    probes = probes.astype(np.float32)
    return np.array(
        [np.mean((probes @ trial.astype(np.float32)) ** 2, axis=1) for each in sets for trial in each]
    )


def _relabellings(n_first: int, n_second: int, *, paired: bool) -> Array:
    """Rows that give the difference of two means over trials. The first has the true labels."""
    rng = np.random.default_rng(0)
    weights = np.tile(np.repeat([1 / n_first, -1 / n_second], [n_first, n_second]), (PERMUTATIONS + 1, 1))
    if paired:
        weights[1:] *= np.tile(rng.choice([-1, 1], (PERMUTATIONS, n_first)), 2)
    else:
        weights[1:] = rng.permuted(weights[1:], axis=1)
    return weights.astype(np.float32)
