"""MNE's sLORETA: the minimum norm over its resolution (Pascual-Marqui 2002)."""

from dipolebench.methods.bridge.minimum_norm import minimum_norm
from dipolebench.reduction.problem import Problem
from dipolebench.solvers.estimate import Estimate


def sloreta(
    problem: Problem, *, snr: float | None = None, depth: float = 0.8, modes: str = "signal"
) -> Estimate:
    return minimum_norm(problem, "sLORETA", snr=snr, depth=depth, modes=modes)
