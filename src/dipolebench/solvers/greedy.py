"""Greedy search: nested sets of patches, each with one weight (the paper's section 8.2)."""

from functools import partial

import numpy as np

from dipolebench.arrays import Array
from dipolebench.head.patches import Patches
from dipolebench.reduction.problem import Problem
from dipolebench.solvers.gaussian import Dense, mean_diagonal, mixture
from dipolebench.solvers.priors import PatchPrior, Prior
from dipolebench.solvers.relevance import HYPERPRIOR, ascend

# Nats. A step that gains less ends a set's fit.
TOLERANCE = 0.5
MAX_STEPS = 64


def greedy_prior(problem: Problem, patches: Patches, *beside: Prior) -> PatchPrior:
    """Halve the newest set down to one patch, and return the mixture of sets with the best free energy.

    The priors `beside` compete with the sets at every step, each with a weight of its own.
    """
    observed = problem.covariance / mean_diagonal(problem.covariance)
    noise = np.array([*problem.model.noise_components, *(prior.projected for prior in beside)])
    k = len(noise)

    def likelihood(components: Array, weights: Array) -> Dense:
        return Dense(mixture(weights, components), components, observed, problem.n_samples)

    components = noise / mean_diagonal(noise)[:, None, None]
    weights = np.full(k, 1 / k)
    current = likelihood(components, weights)
    # Row i holds the variance that a unit weight of set i gives each patch.
    shares = np.zeros((0, len(patches.fields)))
    members, fields = np.arange(len(patches.fields)), patches.fields
    best_free_energy, best = -np.inf, np.zeros(len(members))
    while len(members):
        newest = patches.gram if fields is patches.fields else fields.T @ fields
        size = mean_diagonal(newest)
        if not size > 0:
            break
        components = np.concatenate([components, [newest / size]])
        shares = np.vstack([shares, np.bincount(members, minlength=shares.shape[1]) / size])
        weights = np.append(weights, 0.0)
        current.components = components
        for _ in range(MAX_STEPS):
            derivatives = current.derivatives()
            step = ascend(partial(likelihood, components), weights, derivatives, current.value, k, TOLERANCE)
            if step is None:
                break
            weights, current, gain, promised = step
            # A step that the quadratic model foresaw this well has landed on the optimum.
            if min(gain, (gain - promised) ** 2 / promised) < TOLERANCE:
                break

        on = weights > 0
        components, weights, shares = components[on], weights[on], shares[on[k:]]
        h = np.log(weights)
        _, curvature = HYPERPRIOR.derivatives(h, derivatives[0][on], derivatives[1][on][:, on])
        free_energy = HYPERPRIOR.free_energy(h, current.value, curvature)
        if free_energy > best_free_energy:
            best_free_energy, best = free_energy, weights[k:] @ shares

        # Members share one variance, so their estimated energies are in the order of a' P C P a.
        ratio, s = current.ratios(fields.astype(np.float32) if len(fields) > 2 * len(observed) else fields)
        strongest = np.argsort(-ratio * s)[: len(members) // 2]
        members, fields = members[strongest], fields[strongest]
    return PatchPrior(patches, best)
