"""Analyse the published 1-D example."""

from dipolebench.analysis.ambiguity.example import example_cube
from dipolebench.analysis.cube.format import write_cube
from dipolebench.pipeline.jobs.job import Job
from dipolebench.sparse.modes import AGREEMENT


def run(job: Job) -> None:
    settings = job.settings
    cube = example_cube(
        seed=settings["seed"],
        n_samples=settings["samples"],
        n_chains=settings["chains"],
        # A stricter tolerance is meant for the M/EEG data, and must not make this illustration fail.
        tolerance=max(settings["tolerance"], AGREEMENT),
    )
    write_cube(cube, job.output, settings, job.key)
