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
    library = patches_of(problem.model, patches, smoothness, bilateral=True)
    return localise(problem, greedy_prior(problem, library), maps=priors)
