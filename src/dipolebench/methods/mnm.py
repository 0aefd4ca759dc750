"""Minimum norm: every vertex has the same prior variance."""

from collections.abc import Sequence

from dipolebench.arrays import Array
from dipolebench.reduction.problem import Problem
from dipolebench.solvers.estimate import Estimate
from dipolebench.solvers.priors import localise, uniform_prior


def mnm(problem: Problem, *, priors: Sequence[Array] = ()) -> Estimate:
    """Minimum norm: the source covariance is R = I (Belardinelli et al. 2012, section 6.1).

    ReML weighs L R L' against the sensor noise, and the estimate is the posterior mean of the currents.
    `priors` are maps of relative variance, one value a vertex, that the final ReML weighs beside R.
    """
    return localise(problem, uniform_prior(problem.model), maps=priors)
