"""Each target's section of the report."""

from dipolebench.analysis.cube.format import read_cube
from dipolebench.pipeline.jobs.job import Job
from dipolebench.pipeline.jobs.stored_scores import load_scores
from dipolebench.pipeline.jobs.stored_text import save_json
from dipolebench.report import robustness, study
from dipolebench.report.ranking import ranking, scenarios_headline
from dipolebench.report.section import Section, made_from
from dipolebench.report.uncertainty import uncertainty_section


def describe_study(job: Job) -> None:
    cube, scores, params = read_cube(job.input("scores")), load_scores(job.input("scores")), job.params
    cases = ranking(cube, params["meanings"])
    section = Section(
        "The study",
        study.summary(scores),
        study.body(scores, job.inputs["figures"], params["example"]),
        made_from(cube.attrs),
        study.headline(scores, cases),
        cases,
        study.before_claims(params["changed"]),
    )
    save_json(job, section)


def describe_uncertainty(job: Job) -> None:
    pictures = {path.stem: path for path in job.inputs["figures"]}
    save_json(job, uncertainty_section(list(map(read_cube, job.inputs["modes"])), pictures, job.params))


def describe_robustness(job: Job) -> None:
    cube = read_cube(job.input("cube"))
    summary, body = robustness.summary(cube), robustness.body(cube, job.inputs["figures"])
    cases = ranking(cube, job.params["meanings"])
    section = Section("Realistic conditions", summary, body, made_from(cube.attrs))
    save_json(job, section._replace(headline=scenarios_headline(cases), ranking=cases))
