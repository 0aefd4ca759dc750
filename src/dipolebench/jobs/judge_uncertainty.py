"""Judge the claims of Bekhti et al. (2018)."""

from dipolebench.cube.format import read_cube
from dipolebench.jobs.job import Job
from dipolebench.jobs.stored_section import save_section
from dipolebench.uncertainty.claims import simulation_claims, toy_claims


def run(job: Job) -> None:
    problems, draws = read_cube(job.input("problems")), read_cube(job.input("draws"))
    save_section(job.output, claims=[*toy_claims(problems), *simulation_claims(draws)])
