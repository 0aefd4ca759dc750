"""Bayesian model averaging over the ReML schemes (the paper's Discussion)."""

from collections.abc import Sequence

import numpy as np

from dipolebench.arrays import Array
from dipolebench.errors import InputError
from dipolebench.methods._schemes import scheme_named
from dipolebench.reduction.problem import Problem
from dipolebench.solvers.estimate import Estimate


def bma(problem: Problem, *, schemes: Sequence[str] = ("mnm", "ebb", "ard_uni", "gs_uni")) -> Estimate:
    """Bayesian model averaging over ReML `schemes` (Belardinelli et al. 2012, Discussion).

    Each scheme's currents are weighed by exp(F). The free energy is that of their even mixture.
    """
    if isinstance(schemes, str) or not schemes:
        raise InputError(f"schemes must be a list of at least one name, not {schemes!r}")
    estimates = [scheme_named(name)(problem) for name in schemes]
    free_energies = np.array([estimate.free_energy for estimate in estimates])
    total = np.logaddexp.reduce(free_energies)
    weights = np.exp(free_energies - total)
    currents = np.tensordot(weights, [estimate.currents for estimate in estimates], 1)

    def variance() -> Array:
        """Within the schemes plus between them."""
        return weights @ np.array(
            [e.variance() + np.mean((e.currents - currents) ** 2, axis=1) for e in estimates if e.variance]
        )

    def apply(data: Array) -> Array:
        return np.tensordot(weights, [e.filter(data) for e in estimates if e.filter], 1)

    return Estimate(currents, float(total - np.log(len(estimates))), estimates[0].basis, variance, apply)
