"""MNE's sLORETA: the minimum norm over its resolution (Pascual-Marqui 2002)."""

from dipolebench.reduction.problem import Problem
from dipolebench.solvers.estimate import Estimate
from dipolebench.solvers.linear import minimum_norm


def sloreta(
    problem: Problem, *, snr: float | None = None, depth: float = 0.8, modes: str = "signal"
) -> Estimate:
    """The minimum norm over the root of its resolution (Pascual-Marqui 2002). Options as for `mne`."""
    return minimum_norm(problem, "sLORETA", snr=snr, depth=depth, modes=modes)
