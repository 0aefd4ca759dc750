"""Automatic relevance determination over single patches and mirror pairs."""

from collections.abc import Sequence

from dipolebench.arrays import Array
from dipolebench.head.patches import PER_HEMISPHERE, SMOOTHNESS
from dipolebench.reduction.library import patches_of
from dipolebench.reduction.problem import Problem
from dipolebench.solvers.ard import ard_prior
from dipolebench.solvers.estimate import Estimate
from dipolebench.solvers.priors import localise


def ard_bi(
    problem: Problem,
    *,
    patches: int = PER_HEMISPHERE,
    smoothness: float = SMOOTHNESS,
    priors: Sequence[Array] = (),
) -> Estimate:
    """`ard_uni` with bilateral patches too (Belardinelli et al. 2012, sections 6.3 and 8.1).

    The sum of each patch and its mirror joins the patches q in R = sum w_i q_i q_i' (eq. 8), so that R can
    hold correlated sources in the two hemispheres. The weights maximise the evidence.
    There are `patches` patches a hemisphere, as wide as `smoothness` makes them (s in eq. 7).
    `priors` are maps of relative variance, one value a vertex, that the final ReML weighs beside R.
    """
    library = patches_of(problem.model, patches, smoothness, bilateral=True)
    return localise(problem, ard_prior(problem, library), maps=priors)
