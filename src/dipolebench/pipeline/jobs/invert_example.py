"""Keep one method's images and PPV curves of the data sets that the figures show."""

from collections.abc import Iterator
from typing import Any

from dipolebench.analysis.labels import method_label
from dipolebench.methods.interface.entry import Entry
from dipolebench.pipeline.jobs.job import Job
from dipolebench.pipeline.jobs.stored_data import load_problems, load_truths
from dipolebench.pipeline.jobs.stored_head import load_model
from dipolebench.scoring.accuracy import ppv_curves
from dipolebench.scoring.peaks import find_peaks, image
from dipolebench.store import save


def run(job: Job) -> None:
    save(job.output, _arrays(job))


def _arrays(job: Job) -> Iterator[tuple[str, Any]]:
    entry, model = Entry(**job.settings["method"]), load_model(job.input("head"))
    truth = load_truths(job.input("data"))[0]
    distances = model.mesh.distances_mm(truth.positions_mm).min(axis=0)
    for i, (snr_db, path) in enumerate(zip(job.settings["snr_db"], job.inputs["data"], strict=True)):
        where = f"{job.settings['configuration']} at {snr_db:g} dB, location 0"
        power = image(entry.invert(next(load_problems(path, model)), len(truth.vertices), where).currents)
        peaks = find_peaks(power, model.mesh)
        yield f"{i}/image", power
        yield f"{i}/ppv", ppv_curves(power[peaks], distances[peaks])
    yield "label", method_label(entry.name, entry.told_n_sources)
    yield "snr_db", job.settings["snr_db"]
    yield "source_vertex", truth.vertices
