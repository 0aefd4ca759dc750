"""Collect the scores of a target's cells into its cube."""

from dipolebench.analysis.cube.format import write_cube
from dipolebench.analysis.cube.scores import LEVELS, add_tallies, assemble
from dipolebench.pipeline.jobs.job import Job
from dipolebench.store import Stored


def collect_scores(job: Job) -> None:
    settings = job.params["settings"]
    grid = {
        **({"scenario": settings["scenarios"]} if "scenarios" in settings else {}),
        "method": [method["name"] for method in settings["methods"]],
        **({"head": job.params["heads"]} if "heads" in settings else {}),
        "configuration": settings["configurations"],
        **{axis: settings[axis] for axis in LEVELS if axis in settings},
    }
    cube = assemble(
        map(Stored, job.inputs["scores"]), grid, settings["locations"], job.params["same_sources"]
    )
    add_tallies(cube, map(Stored, job.inputs.get("calibration", ())))
    write_cube(cube, job.output, settings, job.params["key"])
