"""Minimum norm: every vertex has the same prior variance."""

from collections.abc import Sequence

from dipolebench.arrays import Array
from dipolebench.inversion.estimate import Estimate
from dipolebench.inversion.priors import localise, uniform_prior
from dipolebench.reduction.problem import Problem


def mnm(problem: Problem, *, priors: Sequence[Array] = ()) -> Estimate:
    return localise(problem, uniform_prior(problem.model), maps=priors)
