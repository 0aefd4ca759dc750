"""Greedy search over single patches and mirror pairs."""

from collections.abc import Sequence

from dipolebench.arrays import Array
from dipolebench.head.patches import PER_HEMISPHERE, SMOOTHNESS
from dipolebench.reduction.library import patches_of
from dipolebench.reduction.problem import Problem
from dipolebench.solvers.estimate import Estimate
from dipolebench.solvers.greedy import greedy_prior
from dipolebench.solvers.priors import localise


def gs_bi(
    problem: Problem,
    *,
    patches: int = PER_HEMISPHERE,
    smoothness: float = SMOOTHNESS,
    priors: Sequence[Array] = (),
) -> Estimate:
    """`gs_uni` with bilateral patches too (Belardinelli et al. 2012, sections 6.3 and 8.2).

    The sum of each patch and its mirror joins the patches that are halved into nested sets, so that the
    source covariance R can hold correlated sources in the two hemispheres.
    There are `patches` patches a hemisphere, as wide as `smoothness` makes them (s in eq. 7).
    `priors` are maps of relative variance, one value a vertex, that the final ReML weighs beside R.
    """
    library = patches_of(problem.model, patches, smoothness, bilateral=True)
    return localise(problem, greedy_prior(problem, library), maps=priors)
