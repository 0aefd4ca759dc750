"""The empirical Bayesian beamformer in pseudo-Z form, which does not favour weak lead fields."""

from collections.abc import Sequence

from dipolebench.arrays import Array
from dipolebench.reduction.problem import Problem
from dipolebench.solvers.beamformer import beamformer_prior
from dipolebench.solvers.estimate import Estimate
from dipolebench.solvers.priors import localise


def ebb_z(problem: Problem, *, priors: Sequence[Array] = ()) -> Estimate:
    """`ebb` in pseudo-Z form, which Belardinelli et al. (2012) name as future work in their Discussion.

    The source covariance is their eq. 5 times l'l: R = diag(l'l / (l' inv(C) l)), so a vertex with a weak
    lead field l gets no more variance for that. This is SPM12's default beamformer.
    `priors` are maps of relative variance, one value a vertex, that the final ReML weighs beside R.
    """
    return localise(problem, beamformer_prior(problem, pseudo_z=True), maps=priors)
