"""Write the study's cube."""

from dipolebench.analysis.cube.format import write_cube
from dipolebench.analysis.cube.scores import assemble
from dipolebench.pipeline.jobs.job import Job
from dipolebench.store import Stored


def run(job: Job) -> None:
    settings = job.settings
    grid = {
        "method": [method["name"] for method in settings["methods"]],
        "configuration": settings["configurations"],
        "snr_db": settings["snr_db"],
    }
    write_cube(
        assemble(map(Stored, job.inputs["scores"]), grid, settings["locations"]),
        job.output,
        settings,
        job.key,
    )
