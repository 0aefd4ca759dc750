"""Run the chain of modes on stored data sets, and tally its support frequencies."""

import math
from itertools import islice

import numpy as np

from dipolebench.arrays import Array
from dipolebench.pipeline.jobs.job import Job
from dipolebench.pipeline.jobs.stored_data import data_sets
from dipolebench.pipeline.jobs.stored_head import load_model
from dipolebench.reduction.problem import Problem
from dipolebench.scoring.calibration import tally
from dipolebench.solvers.subspace import temporal_basis
from dipolebench.sparse.chain import run_chain
from dipolebench.sparse.modes import combine_chains
from dipolebench.sparse.scaling import scale_problem
from dipolebench.store import Stored

CHAINS = 2
# Of so many locations one is sampled, as that costs more than all the methods together.
ONE_IN = 3


def calibrate_modes(job: Job) -> None:
    model, samples, seed = load_model(job.input("head")), job.params["samples"], job.params["seed"]
    for output, data in zip(job.outputs, job.inputs["data"], strict=True):
        if output in job.pending:
            stored = Stored(data)
            count = max(2, math.ceil(len(stored["counts"]) / ONE_IN))
            tallies = [
                tally(_support_frequency(problem, samples, seed), model.mesh, truth)
                for truth, problem in islice(data_sets(stored, model), count)
            ]
            sums = [(name, np.sum([each[name] for each in tallies], axis=0)) for name in tallies[0]]
            job.save([*sums, ("scenario", job.wildcards["scenario"])], output)


def _support_frequency(problem: Problem, n_samples: int, seed: int) -> Array:
    data = problem.whitener @ problem.mean @ temporal_basis(problem, "signal")
    scaled, _ = scale_problem(problem.whitener @ problem.lead_field, data)
    chains = [run_chain(scaled, -(-n_samples // CHAINS), seed=seed, number=i) for i in range(CHAINS)]
    return combine_chains(scaled, chains).support_frequency
