"""MNE's gamma-MAP: sparse Bayesian learning with a fixed noise level (Wipf and Nagarajan 2009)."""

import numpy as np
from mne import inverse_sparse

from dipolebench.errors import InputError
from dipolebench.methods.bridge.recording import recording_of
from dipolebench.reduction.problem import Problem
from dipolebench.solvers.estimate import Estimate
from dipolebench.solvers.subspace import signal_modes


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
    """MNE's noise variance is `alpha` times that of the noise plus `model_error` times that of the data."""
    if not (alpha > 0 and model_error >= 0):
        raise InputError(f"alpha ({alpha}) must be positive and model_error ({model_error}) not negative")
    nothing = Estimate(np.zeros((problem.lead_field.shape[1], 1)), basis=problem.temporal_modes[:, :1])
    if not signal_modes(problem).size:
        return nothing
    with recording_of(problem, depth=depth, modes=modes) as recording:
        evoked, free = recording.evoked, problem.model.n_orient > 1
        try:
            stc = inverse_sparse.gamma_map(
                evoked,
                recording.forward,
                recording.covariance(),
                alpha + model_error * np.mean(evoked.data**2),
                loose=float(free),
                pick_ori="vector" if free else None,
                depth=None,
                tol=tol,
                update_mode=update_mode,
                rank="full",
            )
        except Exception as error:  # MNE has no class of its own for an empty solution
            if "No active dipoles" not in str(error):
                raise
            return nothing
        return recording.estimate(stc.data, stc.vertices[0])
