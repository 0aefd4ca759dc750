"""Copy the study's cube to an intermediate file, so that one job imports xarray instead of a dozen."""

from dipolebench.analysis.cube.format import read_cube
from dipolebench.pipeline.jobs.job import Job
from dipolebench.pipeline.jobs.stored_scores import save_scores


def run(job: Job) -> None:
    save_scores(job.output, read_cube(job.input("cube")))
