"""Hold the paper's claims against the study's cube."""

from dipolebench.jobs.job import Job
from dipolebench.jobs.stored_scores import load_scores
from dipolebench.jobs.stored_section import save_section
from dipolebench.statistics.paper.verdicts import judge


def run(job: Job) -> None:
    save_section(job.output, claims=judge(load_scores(job.input("scores"))))
