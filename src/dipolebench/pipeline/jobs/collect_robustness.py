"""Write `robustness.nc`."""

from dataclasses import dataclass

import numpy as np

from dipolebench.analysis.cube.format import write_cube
from dipolebench.analysis.cube.scores import STUDY_SCORES, assemble
from dipolebench.arrays import Array
from dipolebench.pipeline.jobs.job import Job
from dipolebench.pipeline.jobs.stored_scenario import conditions
from dipolebench.scoring.calibration import BIN_EDGES
from dipolebench.store import Stored

# Name: long name and units.
SCORES = STUDY_SCORES | {
    "localisation_error_mm": ("mean distance of the sources from their matched peaks", "mm"),
    "emd_mm": ("earth mover's distance from the image to the sources", "mm"),
    "dispersion_mm": ("root mean square distance of the image from the nearest source", "mm"),
    "course_correlation": ("mean absolute correlation of the matched peaks with their sources", "1"),
    "cpu_seconds": ("CPU time of the inversion", "s"),
}
TALLIES = {
    "support_count": "vertices with a support frequency in the bin",
    "support_frequency_sum": "sum of their support frequencies",
    "support_exact": "how many of them are a source's vertex",
    "support_near": "how many of them lie within the search size of a source",
}


@dataclass(frozen=True)
class _Condition:
    stored: Stored
    prefix: str

    def __getitem__(self, name: str) -> Array:
        return self.stored[self.prefix + name]


def run(job: Job) -> None:
    settings = job.settings
    grid = {
        "scenario": settings["scenarios"],
        "method": [method["name"] for method in settings["methods"]],
        "configuration": settings["configurations"],
        "snr_db": settings["snr_db"],
    }
    blocks = (
        _Condition(stored, prefix)
        for stored in map(Stored, job.inputs["scores"])
        for _, _, prefix in conditions(settings)
    )
    cube = assemble(blocks, grid, settings["locations"], SCORES, same_sources=["method"])

    if tallies := {str(stored["scenario"]): stored for stored in map(Stored, job.inputs["calibration"])}:
        for name, title in TALLIES.items():
            missing = np.nan * next(iter(tallies.values()))[name]
            values = np.array([tallies[s][name] if s in tallies else missing for s in grid["scenario"]])
            dims = ("scenario", "frequency_bin", "search_size_mm")[: values.ndim]
            cube[name] = dims, values, {"long_name": title, "units": "1"}
        about = {"long_name": "upper edge of the bin of support frequencies", "units": "1"}
        cube.coords["frequency_bin"] = "frequency_bin", BIN_EDGES[1:], about
    write_cube(cube, job.output, settings, job.key)
