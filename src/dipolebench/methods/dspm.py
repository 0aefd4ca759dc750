"""MNE's dSPM: the minimum norm over its noise (Dale et al. 2000)."""

from dipolebench.reduction.problem import Problem
from dipolebench.solvers.estimate import Estimate
from dipolebench.solvers.linear import minimum_norm


def dspm(
    problem: Problem, *, snr: float | None = None, depth: float = 0.0, modes: str = "signal"
) -> Estimate:
    """The minimum norm over the standard deviation of its noise (Dale et al. 2000). Options as for `mne`."""
    return minimum_norm(problem, "dSPM", snr=snr, depth=depth, modes=modes)
