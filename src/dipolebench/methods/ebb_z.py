"""The empirical Bayesian beamformer in pseudo-Z form, which does not favour weak lead fields."""

from collections.abc import Sequence

from dipolebench.arrays import Array
from dipolebench.inversion.beamformer import beamformer_prior
from dipolebench.inversion.estimate import Estimate
from dipolebench.inversion.priors import localise
from dipolebench.reduction.problem import Problem


def ebb_z(problem: Problem, *, priors: Sequence[Array] = ()) -> Estimate:
    return localise(problem, beamformer_prior(problem, pseudo_z=True), maps=priors)
