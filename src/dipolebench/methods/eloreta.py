"""MNE's eLORETA: the weighted minimum norm without location bias (Pascual-Marqui 2007)."""

from dipolebench.bridge.minimum_norm import minimum_norm
from dipolebench.inversion.estimate import Estimate
from dipolebench.reduction.problem import Problem


def eloreta(
    problem: Problem, *, snr: float | None = None, depth: float = 0.0, modes: str = "signal"
) -> Estimate:
    return minimum_norm(problem, "eLORETA", snr=snr, depth=depth, modes=modes)
