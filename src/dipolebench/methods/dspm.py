"""MNE's dSPM: the minimum norm over its noise (Dale et al. 2000)."""

from dipolebench.methods.bridge.minimum_norm import minimum_norm
from dipolebench.reduction.problem import Problem
from dipolebench.solvers.estimate import Estimate


def dspm(
    problem: Problem, *, snr: float | None = None, depth: float = 0.0, modes: str = "signal"
) -> Estimate:
    return minimum_norm(problem, "dSPM", snr=snr, depth=depth, modes=modes)
