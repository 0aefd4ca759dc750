"""The empirical Bayesian beamformer as the paper defines it."""

from collections.abc import Sequence

from dipolebench.arrays import Array
from dipolebench.reduction.problem import Problem
from dipolebench.solvers.beamformer import beamformer_prior
from dipolebench.solvers.estimate import Estimate
from dipolebench.solvers.priors import localise


def ebb(problem: Problem, *, priors: Sequence[Array] = ()) -> Estimate:
    """The empirical Bayesian beamformer (Belardinelli et al. 2012, section 6.2, eqs 5 and 6).

    The source covariance is R = diag(1 / (l' inv(C) l)), with l a vertex's lead field and C the data's
    covariance. ReML weighs L R L' against the sensor noise, and the estimate is the posterior mean.
    `priors` are maps of relative variance, one value a vertex, that the final ReML weighs beside R.
    """
    return localise(problem, beamformer_prior(problem, pseudo_z=False), maps=priors)
