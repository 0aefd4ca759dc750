"""Simulate one draw of the noise, and measure it with each set of sensors."""

from dipolebench.analysis.ambiguity.simulation import simulate
from dipolebench.analysis.ambiguity.surveys import MEG_SAMPLES, survey_case
from dipolebench.pipeline.jobs.job import Job
from dipolebench.pipeline.jobs.stored_head import load_head
from dipolebench.simulation.streams import stream
from dipolebench.store import save


def run(job: Job) -> None:
    seed, draw = job.settings["seed"], job.settings["draw"]
    simulation = simulate(load_head(job.input("head")), job.settings["snr_db"], seed, draw)
    chain_seed = int(stream(seed, "uncertainty chains", draw).integers(2**32))
    rows = [
        survey_case(case, simulation.true_locations, MEG_SAMPLES[sensors], chain_seed)
        for sensors, case in simulation.cases.items()
    ]
    save(job.output, [("names", list(rows[0])), ("values", [list(row.values()) for row in rows])])
