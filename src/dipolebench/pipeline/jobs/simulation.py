"""Choose the source locations, and simulate and reduce data sets at them."""

from itertools import islice

from dipolebench.head.settings import HeadSettings
from dipolebench.pipeline.jobs.job import Job
from dipolebench.pipeline.jobs.stored_data import configuration_of, data_arrays
from dipolebench.pipeline.jobs.stored_head import load_centres, load_head, load_model
from dipolebench.simulation import locations
from dipolebench.simulation.data_set import Simulator
from dipolebench.simulation.realistic import RealisticSimulator, draw_locations
from dipolebench.simulation.scenarios import Scenario
from dipolebench.store import Stored


def choose_locations(job: Job) -> None:
    head, centres = load_head(job.input("head")), load_centres(job.input("head"))
    job.save(
        [("pairs", locations.choose_locations(head, centres, job.params["locations"], job.params["seed"]))]
    )


def simulate(job: Job) -> None:
    path, params, snr_db = job.input("head"), job.params, float(job.wildcards["snr_db"])
    pairs, count = Stored(job.input("locations"))["pairs"], params["locations"]
    study = Simulator.from_settings(load_head(path), load_model(path), load_centres(path), pairs, params)
    configurations = list(map(configuration_of, job.pending))
    if params["pool"]:
        wanted = draw_locations(study, configurations, [snr_db], count)
    else:
        wanted = [(name, snr_db, location) for name in configurations for location in range(count)]
    scenario = Scenario(job.wildcards["scenario"], params["sizes"])
    data_sets = RealisticSimulator(study, HeadSettings(**params["head"]), scenario).data_sets(wanted)
    for output in job.pending:
        job.save(data_arrays(islice(data_sets, count)), output)
