"""Simulate the draw that is analysed in full: the first."""

from dipolebench.analysis.ambiguity.simulation import simulate
from dipolebench.pipeline.jobs.job import Job
from dipolebench.pipeline.jobs.stored_cases import case_arrays
from dipolebench.pipeline.jobs.stored_head import load_head
from dipolebench.store import save


def run(job: Job) -> None:
    head = load_head(job.input("head"))
    simulation = simulate(head, job.settings["snr_db"], job.settings["seed"], draw=0)
    arrays = case_arrays(simulation.cases, head.inflated_mm, head.mesh.triangles, head.is_left)
    save(job.output, [*arrays, ("true_locations", simulation.true_locations)])
