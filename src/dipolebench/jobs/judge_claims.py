"""Hold the paper's claims against the study's cube."""

from dipolebench.cube.format import read_cube
from dipolebench.jobs.job import Job
from dipolebench.jobs.stored_section import save_section
from dipolebench.statistics.paper.verdicts import judge
from dipolebench.statistics.scores import Scores


def run(job: Job) -> None:
    save_section(job.output, claims=judge(Scores(read_cube(job.input("scores")))))
