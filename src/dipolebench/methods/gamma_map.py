"""MNE's gamma-MAP: sparse Bayesian learning with a fixed noise level (Wipf and Nagarajan 2009)."""

import numpy as np

from dipolebench.errors import InputError
from dipolebench.reduction.problem import Problem
from dipolebench.solvers.estimate import Estimate
from dipolebench.solvers.gamma_map import fit_gammas
from dipolebench.solvers.linear import weighted_gain
from dipolebench.solvers.subspace import signal_modes, temporal_basis


def gamma_map(
    problem: Problem,
    *,
    alpha: float = 3.0,
    model_error: float = 0.002,
    depth: float = 0.8,
    modes: str = "signal",
    update_mode: int = 1,
    tol: float = 1e-6,
) -> Estimate:
    """Sparse Bayesian learning (Wipf and Nagarajan 2009), as MNE's `gamma_map` computes it.

    The noise variance is fixed at `alpha` times that of the noise plus `model_error` times that of the data.
    `depth` and `modes` are as for `mne`; `update_mode` and `tol` are MNE's.
    """
    if not (alpha > 0 and model_error >= 0 and update_mode in (1, 2)):
        raise InputError(
            f"alpha ({alpha}) must be positive, model_error ({model_error}) not negative, "
            f"and update_mode ({update_mode}) 1 or 2"
        )
    (gain, weights), basis = weighted_gain(problem, depth), temporal_basis(problem, modes)
    currents, data = np.zeros((len(gain), basis.shape[1])), problem.whitener @ (problem.mean @ basis)
    if signal_modes(problem).size:
        variance = alpha + model_error * np.mean(data**2)
        active, amplitudes = fit_gammas(
            gain, data, variance, n_orient=problem.model.n_orient, update_mode=update_mode, tol=tol
        )
        currents[active] = weights[active, None] * amplitudes
    return Estimate(currents, basis=basis)
