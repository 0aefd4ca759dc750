"""Greedy search over single patches."""

from collections.abc import Sequence

from dipolebench.arrays import Array
from dipolebench.head.patches import PER_HEMISPHERE, SMOOTHNESS
from dipolebench.reduction.library import patches_of
from dipolebench.reduction.problem import Problem
from dipolebench.solvers.estimate import Estimate
from dipolebench.solvers.greedy import greedy_prior
from dipolebench.solvers.priors import localise


def gs_uni(
    problem: Problem,
    *,
    patches: int = PER_HEMISPHERE,
    smoothness: float = SMOOTHNESS,
    priors: Sequence[Array] = (),
) -> Estimate:
    """Greedy search (Belardinelli et al. 2012, section 8.2).

    The source covariance R is a sum over nested sets of patches, each set with one weight. The first has
    every patch, and each next one the half of the last with the most estimated energy. The estimate is the
    posterior mean after a final ReML, with the R that had the best free energy (eq. 12).
    There are `patches` patches a hemisphere, as wide as `smoothness` makes them (s in eq. 7).
    `priors` are maps of relative variance, one value a vertex, that the final ReML weighs beside R.
    """
    library = patches_of(problem.model, patches, smoothness, bilateral=False)
    return localise(problem, greedy_prior(problem, library), maps=priors)
