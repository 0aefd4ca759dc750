"""Write the study's section of the report."""

from dipolebench.pipeline.jobs.job import Job
from dipolebench.pipeline.jobs.stored_scores import load_attributes, load_scores
from dipolebench.pipeline.jobs.stored_section import save_section
from dipolebench.report import study
from dipolebench.report.section import Section, made_from


def run(job: Job) -> None:
    scores, pngs = (
        load_scores(job.input("scores")),
        [path for path in job.inputs["figures"] if path.suffix == ".png"],
    )
    summary, body = (
        study.summary(scores, job.settings["changed"]),
        study.body(scores, pngs, job.settings["example"]),
    )
    save_section(
        job.output, Section("The study", summary, body, made_from(load_attributes(job.input("scores"))))
    )
