"""MNE's minimum norm (Hämäläinen and Ilmoniemi 1994)."""

from dipolebench.reduction.problem import Problem
from dipolebench.solvers.estimate import Estimate
from dipolebench.solvers.linear import minimum_norm


def mne(problem: Problem, *, snr: float | None = None, depth: float = 0.0, modes: str = "signal") -> Estimate:
    """The minimum norm of Hämäläinen and Ilmoniemi (1994), as MNE's `apply_inverse` computes it.

    lambda^2 is 1 / `snr`^2, by default from the whitened data. A location's prior variance is its whitened
    power to the -`depth`. `modes` chooses the time courses: "signal", "reduced" or "band".
    """
    return minimum_norm(problem, "MNE", snr=snr, depth=depth, modes=modes)
