"""Write the report's section on realistic conditions."""

from dipolebench.analysis.cube.format import read_cube
from dipolebench.pipeline.jobs.job import Job
from dipolebench.pipeline.jobs.stored_section import save_section
from dipolebench.report import robustness
from dipolebench.report.section import Section, made_from


def run(job: Job) -> None:
    cube, pngs = (
        read_cube(job.input("cube")),
        [path for path in job.inputs["figures"] if path.suffix == ".png"],
    )
    summary, body = robustness.summary(cube), robustness.body(cube, pngs)
    save_section(job.output, Section("Realistic conditions", summary, body, made_from(cube.attrs)))
