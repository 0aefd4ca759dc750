"""Write the study's section of the report."""

from dipolebench.cube.format import read_cube
from dipolebench.jobs.job import Job
from dipolebench.jobs.stored_section import save_section
from dipolebench.report import study
from dipolebench.report.section import Section, made_from
from dipolebench.statistics.scores import Scores


def run(job: Job) -> None:
    cube = read_cube(job.input("scores"))
    scores, pngs = Scores(cube), [path for path in job.inputs["figures"] if path.suffix == ".png"]
    summary, body = (
        study.summary(scores, job.settings["changed"]),
        study.body(scores, pngs, job.settings["example"]),
    )
    save_section(job.output, Section("The study", summary, body, made_from(cube.attrs)))
