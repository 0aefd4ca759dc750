"""Greedy search: nested sets of patches, each with one weight (the paper's section 8.2)."""

import numpy as np

from dipolebench.arrays import Array
from dipolebench.head.patches import Patches
from dipolebench.reduction.problem import Problem
from dipolebench.solvers.gaussian import FEW, Dense, Mixture, Observed, mean_diagonal
from dipolebench.solvers.priors import PatchPrior, Prior
from dipolebench.solvers.relevance import HYPERPRIOR, ascend

# Nats. A step that gains less ends a set's fit.
TOLERANCE = 0.5
MAX_STEPS = 64


def greedy_prior(problem: Problem, patches: Patches, *beside: Prior) -> PatchPrior:
    """Halve the newest set down to one patch, and return the mixture of sets with the best free energy.

    The priors `beside` compete with the sets at every step, each with a weight of its own.
    """
    observed = Observed(problem.covariance / mean_diagonal(problem.covariance), problem.n_samples)
    noise = np.array([*problem.model.noise_components, *(prior.projected for prior in beside)])
    k, (n_patches, u) = len(noise), patches.fields.shape
    # Large sets follow the noise among the full components; small ones are kept as their patches' fields.
    components, weights = noise / mean_diagonal(noise)[:, None, None], np.full(k, 1 / k)
    current = Dense(Mixture(observed, components, np.empty((0, u))), weights)
    # Row i holds the variance that a unit weight of set i gives each patch.
    shares = np.zeros((0, n_patches))
    members, best_free_energy, best = np.arange(n_patches), -np.inf, np.zeros(n_patches)
    while (size := patches.power[members].sum()) > 0:
        shares = np.concatenate([shares, [np.bincount(members, minlength=n_patches) / size]])
        if len(members) >= FEW * u:
            components = np.concatenate([components, [patches.gram(members) / size]])
        small = shares[len(components) - k :]
        used = small.any(axis=0)
        current.mixture = Mixture(observed, components, patches.fields[used], small[:, used])
        current.weights = np.append(weights, 0.0)
        current, (gradient, information) = _fit(current, k)

        on = current.weights > 0
        components, weights, shares = components[on[: len(components)]], current.weights[on], shares[on[k:]]
        derivatives = gradient[on], information[on].compress(on, axis=1)
        free_energy = HYPERPRIOR.free_energy(np.log(weights), current.value, derivatives)
        if free_energy > best_free_energy:
            best_free_energy, best = free_energy, weights[k:] @ shares

        # Members share one variance, so their estimated energies are in the order of a' P C P a.
        energies = current.energies(patches.directions32[members]) * patches.power[members]
        members = members[np.argsort(-energies)[: len(members) // 2]]
    return PatchPrior(patches, best)


def _fit(current: Dense, n_noise: int) -> tuple[Dense, tuple[Array, Array]]:
    """The optimum of the sets' weights, and the derivatives that led to it."""
    for _ in range(MAX_STEPS):
        derivatives = current.derivatives()
        step = ascend(current, derivatives, n_noise, TOLERANCE)
        if step is None:
            break
        current, gain, promised = step
        # A step that the quadratic model foresaw this well has landed on the optimum.
        if min(gain, (gain - promised) ** 2 / promised) < TOLERANCE:
            break
    return current, derivatives
