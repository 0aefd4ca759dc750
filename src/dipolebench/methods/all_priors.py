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
    """The priors of `mnm`, `ebb`, `ard_uni` and `gs_uni` in one ReML (Belardinelli et al. 2012, Discussion).

    Each scheme finds its own source covariance, and the final ReML gives each a weight. `patches` and
    `smoothness` are as for `ard_uni`, and `pseudo_z` takes the prior of `ebb_z` for that of `ebb`.
    """
    library = patches_of(problem.model, patches, smoothness, bilateral=False)
    return localise(
        problem,
        uniform_prior(problem.model),
        beamformer_prior(problem, pseudo_z=pseudo_z),
        ard_prior(problem, library),
        greedy_prior(problem, library),
    )
