"""MNE's eLORETA: the weighted minimum norm without location bias (Pascual-Marqui 2007)."""

from dipolebench.reduction.problem import Problem
from dipolebench.solvers.estimate import Estimate
from dipolebench.solvers.linear import minimum_norm


def eloreta(
    problem: Problem, *, snr: float | None = None, depth: float = 0.0, modes: str = "signal"
) -> Estimate:
    """The weighted minimum norm without location bias (Pascual-Marqui 2007). Options as for `mne`.

    It finds its own weights, one a location, so `depth` changes nothing.
    """
    return minimum_norm(problem, "eLORETA", snr=snr, depth=depth, modes=modes)
