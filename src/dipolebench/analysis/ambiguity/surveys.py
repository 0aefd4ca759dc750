"""Short runs on many random problems, from which the claims are judged.

Each keeps a few numbers and the diagnostic, and no frequencies: it is too short to be run to agreement.
"""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from dipolebench.analysis.ambiguity.case import Case
from dipolebench.analysis.ambiguity.distance import distance_mm, spread_mm
from dipolebench.arrays import Array
from dipolebench.simulation.streams import stream
from dipolebench.sparse.chain import run_chain
from dipolebench.sparse.modes import ModeAnalysis, combine_chains
from dipolebench.sparse.moments import posterior_moments
from dipolebench.sparse.problem import Problem, Solution
from dipolebench.sparse.solvers import irmxne, mxne
from dipolebench.sparse.toy import TRUE_SUPPORT, toy_problem

SOLVERS = {"l1": mxne, "l1/2": irmxne}
NOISES = (0.01, 0.2)
# Penalties as shares of lam_max.
PATH = np.geomspace(0.005, 1, 40)
# The length of each of the two chains of a short run.
TOY_SAMPLES, GIBBS_SAMPLES, MIRROR_SAMPLES = 100, 40, 75
# The spread needs few samples. Starts are compared on the whole helmet, and the best of them needs many.
MEG_SAMPLES = {"meg102": 20, "meg306": 100, "meg306_eeg": 20}
# Shorter than a full run's, or it would be most of the work.
TOY_BURN_IN, MEG_BURN_IN = 20, 50


def short_run(problem: Problem, length: int, seed: int, **options: Any) -> ModeAnalysis:
    chains = [run_chain(problem, length, seed=seed, number=number, **options) for number in range(2)]
    return combine_chains(problem, chains)


def path(problem: Problem, solver: str) -> list[Solution]:
    return [SOLVERS[solver](replace(problem, lam=share * problem.lam_max)) for share in PATH]


def misfit(problem: Problem, solution: Solution) -> float:
    """||m - G x|| / ||m||."""
    residual = problem.residual(solution.support, solution.amplitudes)
    return float(np.linalg.norm(residual) / np.linalg.norm(problem.data))


def is_true(solution: Solution) -> bool:
    return tuple(solution.support) == TRUE_SUPPORT


def true_rank(scores: Array) -> float:
    """The mean rank of the two true locations, where 1 is the highest score and ties share their ranks."""
    true = scores[list(TRUE_SUPPORT), None]
    return float(((scores > true).sum(axis=1) + ((scores == true).sum(axis=1) + 1) / 2).mean())


def twin_ratio(analysis: ModeAnalysis) -> float:
    """In a mirrored problem, the frequency of the commonest mode's mirror image over its own."""
    n = analysis.n_locations
    twin = np.sort((analysis.modes[0].support + n // 2) % n)
    is_twin = [np.array_equal(mode.support, twin) for mode in analysis.modes]
    return float(analysis.frequencies[is_twin].sum() / analysis.frequencies[0])


def survey_toy(seed: int, number: int) -> dict[str, float | list[float]]:
    """Measure random 1-D problem `number`. A list has a value for each of `SOLVERS`."""
    own = int(stream(seed, "1-D problem", number).integers(2**32))
    clean, noisy = (toy_problem(seed=own, noise=noise)[0] for noise in NOISES)
    solutions = [solver(clean) for solver in SOLVERS.values()]
    sample = partial(short_run, seed=own, burn_in=TOY_BURN_IN)
    run = sample(noisy, TOY_SAMPLES)
    moments = posterior_moments(noisy, run.chains)
    return {
        "low_noise_sources": [len(solution.support) for solution in solutions],
        "low_noise_misfit": [misfit(clean, solution) for solution in solutions],
        "path_has_truth": [any(map(is_true, path(noisy, solver))) for solver in SOLVERS],
        "n_modes": len(run.modes),
        "disagreement": run.disagreement,
        "best_objective": run.best.objective,
        "uniform_objective": run.uniform.objective,
        "commonest_is_true": is_true(run.modes[0]),
        "uniform_is_true": is_true(run.uniform),
        "rank_by_frequency": true_rank(run.support_frequency),
        "rank_by_z_score": true_rank((np.abs(moments.mean) / np.sqrt(moments.variance)).ravel()),
        "switch_steps": run.switch_steps,
        "gibbs_switch_steps": sample(noisy, GIBBS_SAMPLES, sampler="gibbs").switch_steps,
        "twin_ratio": twin_ratio(sample(toy_problem("ex2", seed=own)[0], MIRROR_SAMPLES)),
    }


def survey_case(case: Case, true_locations: Array, length: int, seed: int) -> dict[str, float]:
    """Measure one simulated M/EEG data set."""
    run = short_run(case.problem, length, seed, burn_in=MEG_BURN_IN)
    return {
        "n_samples": run.n_samples,
        "spread_mm": spread_mm(case.positions_mm, run),
        "disagreement": run.disagreement,
        "best_objective": run.best.objective,
        "uniform_objective": run.uniform.objective,
        "best_distance_mm": distance_mm(case.positions_mm, run.best.support, true_locations),
        "uniform_distance_mm": distance_mm(case.positions_mm, run.uniform.support, true_locations),
    }
