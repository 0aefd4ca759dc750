"""Invert and score every data set of a condition with one method."""

import json

import numpy as np

from dipolebench.methods.interface.entry import Entry
from dipolebench.pipeline.jobs.job import Job
from dipolebench.pipeline.jobs.stored_data import load_problems, load_truths
from dipolebench.pipeline.jobs.stored_head import load_model
from dipolebench.scoring.accuracy import score
from dipolebench.store import save


def run(job: Job) -> None:
    entry = Entry(**job.settings["method"])
    configuration, snr_db = job.settings["configuration"], job.settings["snr_db"]
    truths = load_truths(job.input("data"))
    problems = load_problems(job.input("data"), load_model(job.input("head")))
    rows = []
    for location, (truth, problem) in enumerate(zip(truths, problems, strict=True)):
        where = f"{configuration} at {snr_db:g} dB, location {location}"
        rows.append(score(entry.invert(problem, len(truth.vertices), where), problem, truth.positions_mm))
    label = {"method": entry.name, "configuration": configuration, "snr_db": snr_db}
    save(
        job.output,
        [
            *((name, np.array([row[name] for row in rows])) for name in rows[0]),
            ("label", json.dumps(label)),
            ("told_n_sources", entry.told_n_sources),
            ("source_vertex", [truth.vertices for truth in truths]),
            ("source_position_mm", [truth.positions_mm for truth in truths]),
        ],
    )
