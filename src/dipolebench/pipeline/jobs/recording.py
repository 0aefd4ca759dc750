"""Read a recording, make its forward model if it has none, and whiten both for each set of sensors."""

from dataclasses import replace
from typing import Any

import mne

from dipolebench.errors import InputError
from dipolebench.head.atlas import anatomy_of
from dipolebench.head.patches import left_hemisphere
from dipolebench.head.sources import drawing_positions, mesh_of
from dipolebench.pipeline.jobs.job import Job
from dipolebench.pipeline.jobs.stored_cases import case_arrays
from dipolebench.recordings.inputs import RecordingFiles, load_inputs, load_recording
from dipolebench.recordings.modes import sparse_case
from dipolebench.recordings.prepared import as_prepared


def whiten_recording(job: Job) -> None:
    files = RecordingFiles(**job.params["read"], spacing=job.params["spacing"])
    try:
        with mne.use_log_level("error"):
            job.save(_arrays(files, job.params["sensors"], job.params["options"]))
    except InputError as error:
        raise InputError(f"recording {job.wildcards['data_set']!r}: {error}") from error


def _arrays(files: RecordingFiles, sensors: list[str], options: dict[str, Any]) -> list[tuple[str, Any]]:
    inputs = load_inputs(replace(files, channels=None if sensors[1:] else sensors[0]))
    head, cases = as_prepared(inputs.forward, inputs.noise_cov), {}
    for name in sensors:
        part = load_recording(replace(files, channels=name))
        evoked = part if isinstance(part, mne.Evoked) else part.average()
        cases[name] = sparse_case(evoked, head, **options, keep_baseline=not files.baseline)
    mesh = mesh_of(inputs.forward)
    arrays = case_arrays(cases, drawing_positions(inputs.forward), mesh.triangles, left_hemisphere(mesh))
    return [*arrays, ("to_mni", anatomy_of(inputs.forward, files.subjects_dir).to_mni)]
