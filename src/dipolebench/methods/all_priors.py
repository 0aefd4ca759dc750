"""The priors of MNM, EBB, ARD and GS, weighed in one final ReML (the paper's Discussion)."""

from dipolebench.head.patches import PER_HEMISPHERE, SMOOTHNESS
from dipolebench.reduction.library import patches_of
from dipolebench.reduction.problem import Problem
from dipolebench.solvers.ard import ard_prior
from dipolebench.solvers.beamformer import beamformer_prior
from dipolebench.solvers.estimate import Estimate
from dipolebench.solvers.greedy import greedy_prior
from dipolebench.solvers.priors import localise, uniform_prior


def all_priors(
    problem: Problem, *, patches: int = PER_HEMISPHERE, smoothness: float = SMOOTHNESS, pseudo_z: bool = False
) -> Estimate:
    library = patches_of(problem.model, patches, smoothness, bilateral=False)
    return localise(
        problem,
        uniform_prior(problem.model),
        beamformer_prior(problem, pseudo_z=pseudo_z),
        ard_prior(problem, library),
        greedy_prior(problem, library),
    )
