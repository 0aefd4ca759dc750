"""MNE's minimum norm (Hämäläinen and Ilmoniemi 1994)."""

from dipolebench.methods.bridge.minimum_norm import minimum_norm
from dipolebench.reduction.problem import Problem
from dipolebench.solvers.estimate import Estimate


def mne(problem: Problem, *, snr: float | None = None, depth: float = 0.0, modes: str = "signal") -> Estimate:
    return minimum_norm(problem, "MNE", snr=snr, depth=depth, modes=modes)
