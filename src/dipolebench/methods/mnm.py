"""Minimum norm: every vertex has the same prior variance."""

from collections.abc import Sequence

from dipolebench.arrays import Array
from dipolebench.reduction.problem import Problem
from dipolebench.solvers.estimate import Estimate
from dipolebench.solvers.priors import localise, uniform_prior


def mnm(problem: Problem, *, priors: Sequence[Array] = ()) -> Estimate:
    return localise(problem, uniform_prior(problem.model), maps=priors)
