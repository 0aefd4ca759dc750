"""Run the chain of modes on every data set of a scenario, and tally its support frequencies."""

import numpy as np

from dipolebench.arrays import Array
from dipolebench.pipeline.jobs.job import Job
from dipolebench.pipeline.jobs.stored_head import load_model
from dipolebench.pipeline.jobs.stored_scenario import conditions, load_data_sets
from dipolebench.reduction.problem import Problem
from dipolebench.scoring.calibration import tally
from dipolebench.solvers.subspace import temporal_basis
from dipolebench.sparse.chain import run_chain
from dipolebench.sparse.modes import combine_chains
from dipolebench.sparse.scaling import scale_problem
from dipolebench.store import save

CHAINS = 2


def run(job: Job) -> None:
    model, settings = load_model(job.input("head")), job.settings
    tallies = [
        tally(_support_frequency(problem, settings["samples"], settings["seed"]), model.mesh, truth)
        for _, _, prefix in conditions(settings)
        for truth, problem in load_data_sets(job, model, prefix)
    ]
    sums = [(name, np.sum([each[name] for each in tallies], axis=0)) for name in tallies[0]]
    save(job.output, [*sums, ("scenario", settings["scenario"])])


def _support_frequency(problem: Problem, n_samples: int, seed: int) -> Array:
    data = problem.whitener @ problem.mean @ temporal_basis(problem, "signal")
    scaled, _ = scale_problem(problem.whitener @ problem.lead_field, data)
    chains = [run_chain(scaled, -(-n_samples // CHAINS), seed=seed, number=i) for i in range(CHAINS)]
    return combine_chains(scaled, chains).support_frequency
