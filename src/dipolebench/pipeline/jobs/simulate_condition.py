"""Simulate and reduce every data set of a condition."""

from dipolebench.pipeline.jobs.job import Job
from dipolebench.pipeline.jobs.stored_data import data_arrays
from dipolebench.pipeline.jobs.stored_head import load_centres, load_head, load_model
from dipolebench.simulation.data_set import Simulator
from dipolebench.store import Stored, save


def run(job: Job) -> None:
    simulator = load_simulator(job)
    condition = job.settings["configuration"], job.settings["snr_db"]
    save(job.output, data_arrays(simulator.data_set(*condition, i) for i in range(len(simulator.locations))))


def load_simulator(job: Job) -> Simulator:
    """For a job with the inputs `head` and `locations`, and the plan's simulation settings."""
    path, locations = job.input("head"), Stored(job.input("locations"))["pairs"]
    return Simulator.from_settings(
        load_head(path), load_model(path), load_centres(path), locations, job.settings
    )
