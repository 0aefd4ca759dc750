"""MNE's LCMV beamformer with unit noise gain (Van Veen et al. 1997)."""

from dipolebench.reduction.problem import Problem
from dipolebench.solvers.estimate import Estimate
from dipolebench.solvers.linear import unit_noise_gain


def lcmv(problem: Problem, *, reg: float = 0.05, modes: str = "signal") -> Estimate:
    """The beamformer of Van Veen et al. (1997) with unit noise gain, as MNE's `make_lcmv` computes it.

    The filter sees the problem's covariance, plus that of its noise where it would be singular, plus `reg`
    times its mean variance.
    """
    return unit_noise_gain(problem, reg=reg, modes=modes)
