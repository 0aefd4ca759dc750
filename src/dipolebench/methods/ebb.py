"""The empirical Bayesian beamformer as the paper defines it."""

from collections.abc import Sequence

from dipolebench.arrays import Array
from dipolebench.inversion.beamformer import beamformer_prior
from dipolebench.inversion.estimate import Estimate
from dipolebench.inversion.priors import localise
from dipolebench.reduction.problem import Problem


def ebb(problem: Problem, *, priors: Sequence[Array] = ()) -> Estimate:
    return localise(problem, beamformer_prior(problem, pseudo_z=False), maps=priors)
