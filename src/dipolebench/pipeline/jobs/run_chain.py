"""Run one chain of modes."""

from dipolebench.pipeline.jobs.job import Job
from dipolebench.pipeline.jobs.stored_cases import load_case
from dipolebench.sparse.chain import run_chain
from dipolebench.store import save


def run(job: Job) -> None:
    settings = job.settings
    problem = load_case(job.input("cases"), settings["sensors"]).problem
    chain = run_chain(problem, settings["length"], seed=settings["seed"], number=settings["number"])
    save(job.output, chain.to_arrays().items())
