"""Measure many random 1-D problems."""

import numpy as np
import xarray as xr

from dipolebench.analysis.ambiguity.surveys import SOLVERS, survey_toy
from dipolebench.analysis.cube.format import write_cube
from dipolebench.pipeline.jobs.job import Job


def run(job: Job) -> None:
    rows = [survey_toy(job.settings["seed"], number) for number in range(job.settings["problems"])]
    columns = {name: np.array([row[name] for row in rows]) for name in rows[0]}
    variables = {name: (("problem", "solver")[: values.ndim], values) for name, values in columns.items()}
    write_cube(xr.Dataset(variables, {"solver": list(SOLVERS)}), job.output, job.settings, job.key)
