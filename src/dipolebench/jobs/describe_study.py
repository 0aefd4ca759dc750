"""Write the study's section of the report."""

from dipolebench.cube.format import read_cube
from dipolebench.jobs.job import Job
from dipolebench.jobs.stored_section import save_section
from dipolebench.report.section import Section, made_from, picture


def run(job: Job) -> None:
    cube = read_cube(job.input("scores"))
    pictures = [picture(job.input("figures"), "Source locations", "The first source of each data set.")]
    save_section(job.output, Section("The study", [], pictures, made_from(cube.attrs)))
