"""MNE's minimum norm (Hämäläinen and Ilmoniemi 1994)."""

from dipolebench.bridge.minimum_norm import minimum_norm
from dipolebench.inversion.estimate import Estimate
from dipolebench.reduction.problem import Problem


def mne(problem: Problem, *, snr: float | None = None, depth: float = 0.0, modes: str = "signal") -> Estimate:
    return minimum_norm(problem, "MNE", snr=snr, depth=depth, modes=modes)
