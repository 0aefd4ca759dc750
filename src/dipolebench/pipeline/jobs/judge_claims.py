"""Hold the paper's claims against the study's cube."""

from dipolebench.analysis.claims.verdicts import judge
from dipolebench.pipeline.jobs.job import Job
from dipolebench.pipeline.jobs.stored_scores import load_scores
from dipolebench.pipeline.jobs.stored_section import save_section


def run(job: Job) -> None:
    save_section(job.output, claims=judge(load_scores(job.input("scores"))))
