"""Write the `uncertainty` section of the report."""

from dipolebench.analysis.cube.format import read_cube
from dipolebench.pipeline.jobs.job import Job
from dipolebench.pipeline.jobs.stored_section import save_section
from dipolebench.report.uncertainty import uncertainty_section


def run(job: Job) -> None:
    pictures = {path.stem: path for path in job.inputs["figures"] if path.suffix == ".png"}
    save_section(
        job.output, uncertainty_section(list(map(read_cube, job.inputs["modes"])), pictures, job.settings)
    )
