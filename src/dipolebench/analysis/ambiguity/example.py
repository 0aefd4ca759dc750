"""The published 1-D example in full, for the figures."""

import numpy as np
import xarray as xr

from dipolebench.analysis.ambiguity.surveys import NOISES, PATH, SOLVERS, misfit, path
from dipolebench.arrays import Array
from dipolebench.sparse.moments import posterior_moments
from dipolebench.sparse.problem import Problem, Solution
from dipolebench.sparse.sampling import sample_until_agreement
from dipolebench.sparse.scaling import to_currents
from dipolebench.sparse.solvers import objective_at
from dipolebench.sparse.toy import N_LOCATIONS, toy_problem

# The example and the sampler of each run.
RUNS = {"default": ("ex1", "collapsed"), "gibbs": ("ex1", "gibbs"), "mirrored": ("ex2", "collapsed")}
MODES_KEPT = 12
STEPS_KEPT = 100
MODES_ON_TOUR = 5
POINTS_A_LEG = 40


def example_cube(*, seed: int, n_samples: int, n_chains: int, tolerance: float) -> xr.Dataset:
    """The problem is always the same one. `seed` decides only the chains."""
    runs = {
        name: sample_until_agreement(
            toy_problem(example)[0],
            n_samples=n_samples,
            seed=seed,
            n_chains=n_chains,
            tolerance=tolerance,
            sampler=sampler,
        )
        for name, (example, sampler) in RUNS.items()
    }
    parts = [
        xr.Dataset(
            {
                "frequency": ("mode", run.frequencies[:MODES_KEPT]),
                "objective": ("mode", [mode.objective for mode in run.modes[:MODES_KEPT]]),
                "amplitude": (("mode", "location"), [_dense(mode) for mode in run.modes[:MODES_KEPT]]),
                "support_frequency": ("location", run.support_frequency),
                "coactivation": (("location", "partner"), run.coactivation.toarray()),
                "visit": ("sample", run.visits[0][:STEPS_KEPT]),
                "switch_steps": run.switch_steps,
                "disagreement": run.disagreement,
                "n_samples": run.n_samples,
                "uniform_objective": run.uniform.objective,
            },
            {
                "mode": range(min(MODES_KEPT, len(run.modes))),
                "sample": range(len(run.visits[0][:STEPS_KEPT])),
            },
        )
        for run in runs.values()
    ]
    problem, truth = toy_problem()
    moments = posterior_moments(problem, runs["default"].chains, np.arange(problem.n_locations))
    tour, heights = _tour(problem, runs["default"].modes[:MODES_ON_TOUR])
    paths = [(p, [path(p, solver) for solver in SOLVERS]) for p in (toy_problem(noise=n)[0] for n in NOISES)]
    along = ("noise", "solver", "penalty")
    return (
        xr.concat(parts, "run", join="outer")
        .assign(
            truth=("location", truth),
            posterior_mean=("location", moments.mean.ravel()),
            posterior_covariance=(("location", "partner"), moments.covariance),
            tour_objective=("tour", heights),
            path_amplitude=(
                (*along, "location"),
                [[list(map(_dense, row)) for row in rows] for _, rows in paths],
            ),
            path_misfit=(along, [[[misfit(p, s) for s in row] for row in rows] for p, rows in paths]),
        )
        .assign_coords(run=list(RUNS), tour=tour, noise=list(NOISES), solver=list(SOLVERS), penalty=PATH)
    )


def _dense(solution: Solution) -> Array:
    return to_currents(solution, np.ones((N_LOCATIONS, 1))).ravel()


def _tour(problem: Problem, modes: tuple[Solution, ...]) -> tuple[Array, list[float]]:
    """The objective on straight lines from each mode to the next. Mode k is at position k."""
    positions = np.linspace(0, len(modes) - 1, POINTS_A_LEG * (len(modes) - 1) + 1)
    corners = np.array([_dense(mode) for mode in modes])
    points = np.array([np.interp(positions, np.arange(len(modes)), column) for column in corners.T]).T
    return positions, [objective_at(problem, np.arange(N_LOCATIONS), x[:, None, None]) for x in points]
