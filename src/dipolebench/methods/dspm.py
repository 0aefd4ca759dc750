"""MNE's dSPM: the minimum norm over its noise (Dale et al. 2000)."""

from dipolebench.bridge.minimum_norm import minimum_norm
from dipolebench.inversion.estimate import Estimate
from dipolebench.reduction.problem import Problem


def dspm(
    problem: Problem, *, snr: float | None = None, depth: float = 0.0, modes: str = "signal"
) -> Estimate:
    return minimum_norm(problem, "dSPM", snr=snr, depth=depth, modes=modes)
