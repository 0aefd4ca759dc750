"""Invert, time and score every data set of a scenario with one method."""

import json
import time
from collections.abc import Iterator
from typing import Any

from dipolebench.methods.interface.entry import Entry
from dipolebench.pipeline.jobs.job import Job
from dipolebench.pipeline.jobs.stored_head import load_model
from dipolebench.pipeline.jobs.stored_scenario import conditions, load_data_sets
from dipolebench.scoring.accuracy import score
from dipolebench.scoring.distances import distance_scores
from dipolebench.store import save


def run(job: Job) -> None:
    save(job.output, _scores(job))


def _scores(job: Job) -> Iterator[tuple[str, Any]]:
    entry, scenario = Entry(**job.settings["method"]), job.settings["scenario"]
    model, warm = load_model(job.input("head")), False
    for configuration, snr_db, prefix in conditions(job.settings):
        rows: list[dict[str, Any]] = []
        for location, (truth, problem) in enumerate(load_data_sets(job, model, prefix)):
            where = f"{configuration} at {snr_db:g} dB, location {location}, scenario {scenario}"
            if not warm:  # what a method imports, compiles or derives from the head is not timed
                entry.invert(problem, len(truth.vertices), where)
                warm = True
            start = time.process_time()
            estimate = entry.invert(problem, len(truth.vertices), where)
            rows.append(
                {
                    "cpu_seconds": time.process_time() - start,
                    **score(estimate, problem, truth.positions_mm),
                    **distance_scores(estimate, problem.mesh, truth),
                    "source_vertex": truth.vertices,
                    "source_position_mm": truth.positions_mm,
                }
            )
        label = {"scenario": scenario, "method": entry.name, "configuration": configuration, "snr_db": snr_db}
        yield from ((prefix + name, [row[name] for row in rows]) for name in rows[0])
        yield f"{prefix}label", json.dumps(label)
        yield f"{prefix}told_n_sources", entry.told_n_sources
