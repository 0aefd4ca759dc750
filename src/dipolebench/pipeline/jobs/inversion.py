"""Run a method on stored data sets, and score it."""

import json
import re
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from dipolebench.methods.interface.entry import Entry
from dipolebench.pipeline.jobs.job import Job
from dipolebench.pipeline.jobs.stored_data import configuration_of, data_sets
from dipolebench.pipeline.jobs.stored_head import load_model
from dipolebench.reduction.model import Model
from dipolebench.scoring.peaks import location_image
from dipolebench.scoring.scores import SCORES, STUDY_SCORES, score
from dipolebench.store import Stored


def invert_and_score(job: Job) -> None:
    entry, model = Entry(**job.params["method"]), load_model(job.input("head"))
    for output, data in zip(job.outputs, job.inputs["data"], strict=True):
        if output in job.pending:
            job.save(_scores(job, entry, model, data), output)


def _scores(job: Job, entry: Entry, model: Model, data: Path) -> Iterator[tuple[str, Any]]:
    scenario, configuration, place = job.wildcards["scenario"], configuration_of(data), job.params["place"]
    level = re.sub("dB|nAm", r" \g<0>", job.wildcards["level"])
    names = SCORES if job.params["timed"] else STUDY_SCORES
    rows: list[dict[str, Any]] = []
    for location, (truth, problem) in enumerate(data_sets(Stored(data), model)):
        where = f"{configuration} at {level}, location {location}"
        where += f", scenario {scenario}" * (scenario != "ideal")
        where += f", head {place['head']}" if "head" in place else ""
        if job.params["timed"]:  # what a method imports, compiles or derives from the head is left out
            model.once("warm", lambda: entry.invert(problem, len(truth.vertices), where))  # noqa: B023
        start = time.process_time()
        estimate = entry.invert(problem, len(truth.vertices), where)
        seconds = {"cpu_seconds": time.process_time() - start} if job.params["timed"] else {}
        sources = {"source_vertex": truth.vertices, "source_position_mm": truth.positions_mm}
        rows.append(score(estimate, problem, truth, names) | seconds | sources)
        if job.params["keep_image"] and location == 0:
            yield "first_image", location_image(estimate.currents, (estimate.model or model).column_weights)
    yield from ((name, np.array([row[name] for row in rows])) for name in rows[0])
    place = place | {"scenario": scenario, "method": entry.name, "configuration": configuration}
    yield "label", json.dumps(place)
    yield "told_n_sources", entry.told_n_sources
