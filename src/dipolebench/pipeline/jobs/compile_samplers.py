"""Compile the sparse solvers and samplers once, before the jobs that use them."""

from dipolebench.pipeline.jobs.job import Job
from dipolebench.sparse.chain import SAMPLERS, run_chain
from dipolebench.sparse.toy import toy_problem
from dipolebench.store import save


def run(job: Job) -> None:
    for sampler in SAMPLERS:
        run_chain(toy_problem()[0], 10, sampler=sampler)
    save(job.output, [])
