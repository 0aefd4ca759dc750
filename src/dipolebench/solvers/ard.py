"""Automatic relevance determination: one weight a patch (the paper's section 8.1).

A few multiplicative updates of all weights find the basin that the paper's search, which starts with
every patch, falls into. Scoring steps on a small working set then reach its optimum.
"""

import math
from dataclasses import dataclass, replace

import numpy as np

from dipolebench.arrays import Array
from dipolebench.head.patches import Patches
from dipolebench.reduction.problem import Problem
from dipolebench.solvers.gaussian import Dense, Mixture, Observed, mean_diagonal
from dipolebench.solvers.priors import PatchPrior
from dipolebench.solvers.relevance import HYPERPRIOR, ascend
from dipolebench.solvers.reml import FLOOR
from dipolebench.solvers.steps import PRUNED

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
    noise = problem.model.noise_components
    observed = Observed(problem.covariance / mean_diagonal(problem.covariance), problem.n_samples)
    search = _Search(observed, noise / mean_diagonal(noise)[:, None, None], patches)
    k = len(noise)
    active, weights = search.climb(*search.screen(), grow=True)
    variances = weights[k:] / patches.power[active]
    major = variances >= MINOR * variances.max(initial=0)
    active, weights = active[major], np.concatenate([weights[:k], weights[k:][major]])
    if not major.all():
        # The weights that are left were fitted beside those just dropped: fit them to the final model.
        active, weights = replace(search, floor=FLOOR).climb(active, weights, grow=False)
    variances = weights[k:] / patches.power[active]
    return PatchPrior(patches, np.bincount(active, variances, len(patches.power)))


@dataclass(frozen=True, eq=False)
class _Search:
    """Weights are those of the k noise components, then those of the `active` patches' directions."""

    observed: Observed
    noise: Array  # (k, u, u)
    patches: Patches
    floor: float = 0.0

    def mixture(self, active: Array) -> Mixture:
        return Mixture(self.observed, self.noise, self.patches.directions[active], floor=self.floor)

    def screen(self) -> tuple[Array, Array]:
        """Start from equal weights and repeat w <- w tr(Q P C P) / tr(Q P)."""
        k, active = len(self.noise), np.arange(len(self.patches.power))
        weights = np.concatenate([np.full(k, 0.5 / k), np.full(len(active), 0.5 / len(active))])
        noise = self.noise.reshape(k, -1)
        for count in SCREENING:
            current, rows = Dense(self.mixture(active), weights), self.patches.directions32[active]
            ratios = [current.energy(i) for i in range(k)] / (noise @ current.precision.ravel())
            levels = np.maximum(weights[:k] * ratios, PRUNED)
            updated = weights[k:] * current.energies(rows) / current.traces(rows)
            kept = np.argsort(-updated)[:count]
            kept = kept[updated[kept] > PRUNED]
            active, weights = active[kept], np.concatenate([levels, updated[kept]])
        return active, weights

    def climb(self, active: Array, weights: Array, *, grow: bool) -> tuple[Array, Array]:
        """Maximise the evidence, letting other patches join if `grow`."""
        k, u, _ = self.noise.shape
        # The log-likelihood of white noise with the data's variance, which is 1.
        noise_alone = -self.observed.n_samples * u / 2 * (1 + math.log(2 * math.pi))
        current = Dense(self.mixture(active), weights)
        offers = np.zeros(len(self.patches.power), int)
        scan = False
        for _ in range(MAX_STEPS):
            tolerance = max(TOLERANCE, RELATIVE_TOLERANCE * (current.value - noise_alone))
            if scan:
                gains = self.gains(current)
                gains[active] = gains[offers >= MAX_OFFERS] = 0
                joining = np.flatnonzero(gains > 0)
                joining = joining[np.argsort(-gains[joining])[:NEWCOMERS]]
                offers[joining] += 1
                active, weights = np.concatenate([active, joining]), np.concatenate([weights, 0.0 * joining])
            current.mixture, current.weights = self.mixture(active), weights
            current, gain, _ = ascend(current, current.derivatives(), k, tolerance) or (current, 0.0, 0.0)
            on = current.weights > 0
            active, weights = active[on[k:]], current.weights[on]
            if gain < tolerance and (scan or not grow):
                break
            scan = grow and not scan
        return active, weights

    def gains(self, current: Dense) -> Array:
        """What each patch would gain if it were added alone, less the pull of its hyperprior.

        With s = a' P a and r = a' P C P a / s, a patch gains N/2 (r - 1 - ln r) at the weight (r - 1) / s.
        The posterior has a mode near there once that exceeds twice the hyperprior's slope.
        """
        s = current.traces(self.patches.directions32)
        ratio = np.maximum(current.energies(self.patches.directions32) / s, 1)
        slope = (np.log(np.maximum((ratio - 1) / s, PRUNED)) - HYPERPRIOR.mean) / HYPERPRIOR.variance
        return self.observed.n_samples / 2 * (ratio - 1 - np.log(ratio)) - 2 * slope
