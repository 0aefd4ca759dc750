"""Choose the source locations."""

from dipolebench.pipeline.jobs.job import Job
from dipolebench.pipeline.jobs.stored_head import load_centres, load_head
from dipolebench.simulation.locations import choose_locations
from dipolebench.store import save


def run(job: Job) -> None:
    head, centres = load_head(job.input("head")), load_centres(job.input("head"))
    save(
        job.output,
        [("pairs", choose_locations(head, centres, job.settings["locations"], job.settings["seed"]))],
    )
