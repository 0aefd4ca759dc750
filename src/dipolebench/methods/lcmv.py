"""MNE's LCMV beamformer with unit noise gain (Van Veen et al. 1997)."""

import numpy as np
from mne.beamformer import apply_lcmv, make_lcmv

from dipolebench.errors import InputError
from dipolebench.methods.bridge.recording import recording_of
from dipolebench.reduction.problem import Problem
from dipolebench.solvers.estimate import Estimate


def lcmv(problem: Problem, *, reg: float = 0.05, modes: str = "signal") -> Estimate:
    """The filter sees the problem's covariance, plus that of its noise where it would be singular.

    Its output is a statistic, scaled as a whole to currents whose field is as strong as the data.
    """
    if not reg >= 0:
        raise InputError(f"reg must not be negative, and is {reg}")
    covariance = problem.whitener @ problem.covariance @ problem.whitener.T
    if problem.n_samples <= len(covariance):
        covariance += problem.n_pooled * np.eye(len(covariance))
    with recording_of(problem, depth=1, modes=modes) as recording:
        evoked, noise_cov = recording.evoked, recording.covariance()
        filters = make_lcmv(
            evoked.info, recording.forward, recording.covariance(covariance), reg, noise_cov, rank="full"
        )
        return recording.scaled_to_data(apply_lcmv(evoked, filters).data)
