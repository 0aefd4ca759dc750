"""MNE's eLORETA: the weighted minimum norm without location bias (Pascual-Marqui 2007)."""

from dipolebench.methods.bridge.minimum_norm import minimum_norm
from dipolebench.reduction.problem import Problem
from dipolebench.solvers.estimate import Estimate


def eloreta(
    problem: Problem, *, snr: float | None = None, depth: float = 0.0, modes: str = "signal"
) -> Estimate:
    return minimum_norm(problem, "eLORETA", snr=snr, depth=depth, modes=modes)
