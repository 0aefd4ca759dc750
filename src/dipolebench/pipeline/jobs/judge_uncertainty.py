"""Judge the claims of Bekhti et al. (2018)."""

from dipolebench.analysis.ambiguity.claims import simulation_claims, toy_claims
from dipolebench.analysis.cube.format import read_cube
from dipolebench.pipeline.jobs.job import Job
from dipolebench.pipeline.jobs.stored_section import save_section


def run(job: Job) -> None:
    problems, draws = read_cube(job.input("problems")), read_cube(job.input("draws"))
    save_section(job.output, claims=[*toy_claims(problems), *simulation_claims(draws)])
