"""The empirical Bayesian beamformer as the paper defines it."""

from collections.abc import Sequence

from dipolebench.arrays import Array
from dipolebench.reduction.problem import Problem
from dipolebench.solvers.beamformer import beamformer_prior
from dipolebench.solvers.estimate import Estimate
from dipolebench.solvers.priors import localise


def ebb(problem: Problem, *, priors: Sequence[Array] = ()) -> Estimate:
    return localise(problem, beamformer_prior(problem, pseudo_z=False), maps=priors)
