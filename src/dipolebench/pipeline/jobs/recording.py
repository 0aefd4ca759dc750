"""Read a recording, make its forward model if it has none, and pose it for each set of sensors."""

from typing import Any

import mne

from dipolebench.errors import InputError
from dipolebench.files import read_with
from dipolebench.head.forward import template_forward
from dipolebench.head.patches import left_hemisphere
from dipolebench.head.sources import drawing_positions, mesh_of
from dipolebench.pipeline.jobs.job import Job
from dipolebench.pipeline.jobs.stored_cases import case_arrays
from dipolebench.recordings.modes import sparse_case
from dipolebench.recordings.prepared import as_prepared
from dipolebench.recordings.read import read_recording


def whiten_recording(job: Job) -> None:
    try:
        with mne.use_log_level("error"):
            job.save(_arrays(job.params["recording"] | {"spacing": job.params["spacing"]}))
    except InputError as error:
        raise InputError(f"recording {job.wildcards['data_set']!r}: {error}") from error


def _arrays(settings: dict[str, Any]) -> list[tuple[str, Any]]:
    recording = read_recording(settings["evoked"], settings["condition"], baseline=settings["baseline"])
    evoked = recording if isinstance(recording, mne.Evoked) else recording.average()
    noise_cov = read_with(mne.read_cov, settings["noise_cov"], "a noise covariance")
    parts = {sensors: _pick(evoked, sensors) for sensors in settings["sensors"]}
    if settings["forward"]:
        forward = read_with(mne.read_forward_solution, settings["forward"], "a forward model")
    else:
        info = evoked.info if len(parts) > 1 else next(iter(parts.values())).info
        forward = template_forward(
            info, bem=settings["bem"], trans=settings["trans"], spacing=settings["spacing"]
        )
    options = {name: settings[name] for name in ("tmin", "tmax", "loose", "depth", "strength")}
    options["keep_baseline"], head = not settings["baseline"], as_prepared(forward, noise_cov)
    cases = {sensors: sparse_case(part, head, **options) for sensors, part in parts.items()}
    mesh = mesh_of(forward)
    return list(case_arrays(cases, drawing_positions(forward), mesh.triangles, left_hemisphere(mesh)))


def _pick(evoked: mne.Evoked, sensors: str) -> mne.Evoked:
    """CTF's reference channels stay with the MEG, since a compensated forward model needs them."""
    picks = mne.pick_types(evoked.info, meg=sensors != "eeg", eeg=sensors != "meg", exclude=())
    if not len(picks):
        raise InputError(f"`sensors` asks for {sensors!r}, and there is no such channel")
    return evoked.copy().pick(picks)
