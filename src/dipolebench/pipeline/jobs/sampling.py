"""The jobs of the `uncertainty` target that write no cube, and so start without xarray."""

import numpy as np

from dipolebench.analysis.ambiguity.simulation import simulate
from dipolebench.analysis.ambiguity.surveys import MEG_SAMPLES, survey_case
from dipolebench.pipeline.jobs.job import Job
from dipolebench.pipeline.jobs.stored_cases import case_arrays, load_case
from dipolebench.pipeline.jobs.stored_head import load_head
from dipolebench.simulation.streams import stream
from dipolebench.sparse import chain
from dipolebench.sparse.toy import toy_problem


def compile_samplers(job: Job) -> None:
    for sampler in chain.SAMPLERS:
        chain.run_chain(toy_problem()[0], 10, sampler=sampler)
    job.save([])


def simulate_evoked(job: Job) -> None:
    head = load_head(job.input("head"))
    simulation = simulate(head, job.params["snr_db"], job.params["seed"], draw=0)
    arrays = case_arrays(simulation.cases, head.inflated_mm, head.mesh.triangles, head.is_left)
    job.save([*arrays, ("true_locations", simulation.true_locations), ("to_mni", np.eye(4))])


def run_chain(job: Job) -> None:
    problem, number = (
        load_case(job.input("data"), job.wildcards["sensors"]).problem,
        int(job.wildcards["chain"]),
    )
    job.save(
        chain.run_chain(problem, job.params["length"], seed=job.params["seed"], number=number)
        .to_arrays()
        .items()
    )


def survey_draw(job: Job) -> None:
    seed, draw = job.params["seed"], int(job.wildcards["draw"])
    simulation = simulate(load_head(job.input("head")), job.params["snr_db"], seed, draw)
    chain_seed = int(stream(seed, "uncertainty chains", draw).integers(2**32))
    rows = [
        survey_case(case, simulation.true_locations, MEG_SAMPLES[sensors], chain_seed)
        for sensors, case in simulation.cases.items()
    ]
    job.save([("names", list(rows[0])), ("values", [list(row.values()) for row in rows])])
