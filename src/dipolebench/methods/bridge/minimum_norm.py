"""MNE's four linear estimates, which share one inverse operator."""

import numpy as np
from mne.minimum_norm import apply_inverse, make_inverse_operator

from dipolebench.errors import InputError
from dipolebench.methods.bridge.recording import recording_of
from dipolebench.reduction.problem import Problem
from dipolebench.solvers.estimate import Estimate

NOISE_NORMALISED = ("dSPM", "sLORETA")


def minimum_norm(problem: Problem, method: str, *, snr: float | None, depth: float, modes: str) -> Estimate:
    """Apply `method` with lambda2 = 1 / snr^2; None takes the amplitude SNR of the whitened data.

    dSPM and sLORETA give a statistic. One factor for the whole map, which moves no peak, turns it into
    currents whose field is as strong as the data.
    """
    if snr is not None and not snr > 0:
        raise InputError(f"snr must be positive, not {snr}")
    with recording_of(problem, depth=depth, modes=modes) as recording:
        evoked = recording.evoked
        operator = make_inverse_operator(
            evoked.info, recording.forward, recording.covariance(), fixed=True, depth=None, rank="full"
        )
        lambda2 = 1 / (np.mean(evoked.data**2) if snr is None else snr**2)
        values = apply_inverse(evoked, operator, lambda2, method).data
    if method in NOISE_NORMALISED:
        return recording.scaled_to_data(values)
    return recording.estimate(values)
