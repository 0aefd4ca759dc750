"""Write the cube of the simulation's draws."""

import numpy as np
import xarray as xr

from dipolebench.analysis.ambiguity.sensors import SIMULATED
from dipolebench.analysis.cube.format import write_cube
from dipolebench.pipeline.jobs.job import Job
from dipolebench.store import Stored


def run(job: Job) -> None:
    values = np.array([Stored(path)["values"] for path in job.inputs["draws"]])
    names = Stored(job.input("draws"))["names"].tolist()
    variables = {name: (("draw", "sensors"), values[:, :, i]) for i, name in enumerate(names)}
    write_cube(xr.Dataset(variables, {"sensors": list(SIMULATED)}), job.output, job.settings, job.key)
