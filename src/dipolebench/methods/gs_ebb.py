"""Greedy search with the beamformer's prior in its library (the paper's Discussion)."""

from dipolebench.head.patches import PER_HEMISPHERE, SMOOTHNESS
from dipolebench.reduction.library import patches_of
from dipolebench.reduction.problem import Problem
from dipolebench.solvers.beamformer import beamformer_prior
from dipolebench.solvers.estimate import Estimate
from dipolebench.solvers.greedy import greedy_prior
from dipolebench.solvers.priors import localise


def gs_ebb(
    problem: Problem, *, patches: int = PER_HEMISPHERE, smoothness: float = SMOOTHNESS, pseudo_z: bool = False
) -> Estimate:
    """`gs_uni` with the prior of `ebb` beside its sets of patches (Belardinelli et al. 2012, Discussion).

    That prior competes at each step of the search, and in the final ReML. `pseudo_z` takes that of `ebb_z`.
    """
    library = patches_of(problem.model, patches, smoothness, bilateral=False)
    beamformer = beamformer_prior(problem, pseudo_z=pseudo_z)
    return localise(problem, greedy_prior(problem, library, beamformer), beamformer)
