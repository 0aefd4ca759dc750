"""Automatic relevance determination: one weight a patch (the paper's section 8.1).

A few multiplicative updates of all weights find the basin that the paper's search, which starts with
every patch, falls into. Scoring steps on a small working set then reach its optimum.
"""

import math
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np

from dipolebench.arrays import Array
from dipolebench.head.patches import Patches
from dipolebench.reduction.problem import Problem
from dipolebench.solvers.gaussian import Dense, mean_diagonal, mixture
from dipolebench.solvers.priors import PatchPrior
from dipolebench.solvers.relevance import HYPERPRIOR, PRUNED, ascend
from dipolebench.solvers.reml import FLOOR

# Patches with less than this share of the largest variance are left out of the prior.
MINOR = 1 / 128
# Multiplicative updates at the start; each keeps the patches with the largest weights.
SCREENING = (512, 384, 256, 160, 96, 64)
# Patches that may join the working set at a time.
NEWCOMERS = 24
# A step that gains less ends the search: in nats, and as a share of the gain over noise alone.
TOLERANCE = 0.1
RELATIVE_TOLERANCE = 1e-5
MAX_STEPS = 128
# A patch on the edge of relevance could join and leave for ever.
MAX_OFFERS = 4


def ard_prior(problem: Problem, patches: Patches) -> PatchPrior:
    """The patches that the evidence keeps, at the variances that it gives them."""
    power = np.vecdot(patches.fields, patches.fields) / patches.fields.shape[1]
    inverse_power = np.divide(1, power, np.zeros_like(power), where=power > 0)
    noise = problem.model.noise_components
    search = _Search(
        problem.covariance / mean_diagonal(problem.covariance),
        problem.n_samples,
        noise / mean_diagonal(noise)[:, None, None],
        patches.fields * np.sqrt(inverse_power)[:, None],
    )
    k = len(noise)
    active, weights = search.climb(*search.screen(), grow=True)
    variances = weights[k:] * inverse_power[active]
    major = variances >= MINOR * variances.max(initial=0)
    active, weights = active[major], np.concatenate([weights[:k], weights[k:][major]])
    if not major.all():
        # The weights that are left were fitted beside those just dropped: fit them to the final model.
        active, weights = replace(search, floor=FLOOR).climb(active, weights, grow=False)
    return PatchPrior(patches, np.bincount(active, weights[k:], len(power)) * inverse_power)


@dataclass(frozen=True, eq=False)
class _Search:
    """Weights are those of the k noise components, then those of the `active` patches."""

    observed: Array
    n_samples: int
    noise: Array  # (k, u, u)
    fields: Array  # (patches, u)
    floor: float = 0.0

    @cached_property
    def noise_alone(self) -> float:
        """The log-likelihood of white noise with the data's variance, which is 1."""
        return -self.n_samples * len(self.observed) / 2 * (1 + math.log(2 * math.pi))

    @cached_property
    def single_fields(self) -> Array:
        return self.fields.astype(np.float32)

    def likelihood(self, rows: Array, weights: Array) -> Dense:
        k = len(self.noise)
        roots = rows * np.sqrt(weights[k:, None])
        model = mixture(weights[:k], self.noise) + roots.T @ roots
        model.flat[:: len(model) + 1] += self.floor
        return Dense(model, self.noise, self.observed, self.n_samples, rows)

    def screen(self) -> tuple[Array, Array]:
        """Start from equal weights and repeat w <- w tr(Q P C P) / tr(Q P)."""
        k, active = len(self.noise), np.arange(len(self.fields))
        weights = np.concatenate([np.full(k, 0.5 / k), np.full(len(active), 0.5 / len(active))])
        noise = self.noise.reshape(k, -1)
        for count in SCREENING:
            current = self.likelihood(self.fields[active], weights)
            products = (self.noise @ current.precision).reshape(k, -1)
            levels = weights[:k] * (
                1 + products @ current.misfit.ravel() / (noise @ current.precision.ravel())
            )
            updated = weights[k:] * current.ratios(self.single_fields[active])[0]
            kept = np.argsort(-updated)[:count]
            kept = kept[updated[kept] > PRUNED]
            active, weights = active[kept], np.concatenate([np.maximum(levels, PRUNED), updated[kept]])
        return active, weights

    def climb(self, active: Array, weights: Array, *, grow: bool) -> tuple[Array, Array]:
        """Maximise the evidence, letting other patches join if `grow`."""
        k = len(self.noise)
        current = self.likelihood(self.fields[active], weights)
        offers = np.zeros(len(self.fields), int)
        scan = False
        for _ in range(MAX_STEPS):
            tolerance = max(TOLERANCE, RELATIVE_TOLERANCE * (current.value - self.noise_alone))
            if scan:
                gains = self.gains(current)
                gains[active] = gains[offers >= MAX_OFFERS] = 0
                joining = np.argsort(-gains)[: min(NEWCOMERS, np.count_nonzero(gains > 0))]
                offers[joining] += 1
                active, weights = np.concatenate([active, joining]), np.concatenate([weights, 0.0 * joining])
            current.rows = self.fields[active]
            likelihood = partial(self.likelihood, current.rows)
            step = ascend(likelihood, weights, current.derivatives(), current.value, k, tolerance)
            weights, current, gain, _ = step or (weights, current, 0.0, 0.0)
            active, weights = active[weights[k:] > 0], weights[weights > 0]
            if gain < tolerance and (scan or not grow):
                break
            scan = grow and not scan
        return active, weights

    def gains(self, current: Dense) -> Array:
        """What each patch would gain if it were added alone, less the pull of its hyperprior.

        With s = a' P a and r = a' P C P a / s, a patch gains N/2 (r - 1 - ln r) at the weight (r - 1) / s.
        The posterior has a mode near there once that exceeds twice the hyperprior's slope.
        """
        ratio, s = current.ratios(self.single_fields)
        ratio = np.maximum(ratio, 1)
        slope = (np.log(np.maximum((ratio - 1) / s, PRUNED)) - HYPERPRIOR.mean) / HYPERPRIOR.variance
        return self.n_samples / 2 * (ratio - 1 - np.log(ratio)) - 2 * slope
