"""Simulate and reduce every data set of a scenario."""

from itertools import islice

from dipolebench.head.settings import HeadSettings
from dipolebench.pipeline.jobs.job import Job
from dipolebench.pipeline.jobs.simulate_condition import load_simulator
from dipolebench.pipeline.jobs.stored_data import data_arrays
from dipolebench.pipeline.jobs.stored_scenario import conditions
from dipolebench.simulation.realistic import RealisticSimulator, draw_cases
from dipolebench.simulation.scenarios import Scenario
from dipolebench.store import save


def run(job: Job) -> None:
    settings, study = job.settings, load_simulator(job)
    simulator = RealisticSimulator(study, HeadSettings(**settings["head"]), Scenario(**settings["scenario"]))
    cases = draw_cases(study, settings["configurations"], settings["snr_db"], settings["locations"])
    data_sets = simulator.data_sets(cases)
    save(
        job.output,
        (
            (prefix + name, array)
            for _, _, prefix in conditions(settings)
            for name, array in data_arrays(islice(data_sets, settings["locations"]))
        ),
    )
