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
    library = patches_of(problem.model, patches, smoothness, bilateral=True)
    return localise(problem, ard_prior(problem, library), maps=priors)
