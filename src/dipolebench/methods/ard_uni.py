"""Automatic relevance determination over single patches."""

from collections.abc import Sequence

from dipolebench.arrays import Array
from dipolebench.head.patches import PER_HEMISPHERE, SMOOTHNESS
from dipolebench.reduction.library import patches_of
from dipolebench.reduction.problem import Problem
from dipolebench.solvers.ard import ard_prior
from dipolebench.solvers.estimate import Estimate
from dipolebench.solvers.priors import localise


def ard_uni(
    problem: Problem,
    *,
    patches: int = PER_HEMISPHERE,
    smoothness: float = SMOOTHNESS,
    priors: Sequence[Array] = (),
) -> Estimate:
    """Automatic relevance determination (Belardinelli et al. 2012, section 8.1).

    The source covariance is R = sum w_i q_i q_i' (eq. 8), with a weight for each patch q. The weights
    maximise the evidence, which takes most to zero. The estimate is the posterior mean after a final ReML.
    There are `patches` patches a hemisphere, as wide as `smoothness` makes them (s in eq. 7).
    `priors` are maps of relative variance, one value a vertex, that the final ReML weighs beside R.
    """
    library = patches_of(problem.model, patches, smoothness, bilateral=False)
    return localise(problem, ard_prior(problem, library), maps=priors)
