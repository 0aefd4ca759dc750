"""The files that `invert` and `modes` read, and the folder that they write to."""

import re
from argparse import Namespace
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import mne

from dipolebench.errors import InputError
from dipolebench.files import read_with
from dipolebench.head.forward import template_forward
from dipolebench.recordings.read import read_recording
from dipolebench.recordings.window import window


@dataclass(frozen=True)
class Inputs:
    recording: mne.Evoked | mne.BaseEpochs
    forward: mne.Forward
    noise_cov: mne.Covariance | None


def read_inputs(arguments: Namespace) -> Inputs:
    mne.set_log_level("error")
    if arguments.forward and (arguments.bem or arguments.trans):
        raise InputError("--forward already has its conductor; leave out --bem and --trans")
    if arguments.trans and not arguments.bem:
        raise InputError("--trans is used only with --bem")
    recording = read_recording(arguments.recording, arguments.condition, baseline=not arguments.keep_baseline)
    window(recording.times, recording.info["sfreq"], arguments.tmin, arguments.tmax)
    noise_cov = read_with(mne.read_cov, arguments.cov, "a noise covariance") if arguments.cov else None
    if arguments.channels:
        if arguments.channels not in recording:
            raise InputError(f"{arguments.recording} has no {arguments.channels} channels")
        # CTF compensation needs the reference sensors.
        references = ["ref_meg"] * (arguments.channels != "eeg" and "ref_meg" in recording)
        recording.pick([arguments.channels, *references])
    if arguments.forward:
        return Inputs(
            recording, read_with(mne.read_forward_solution, arguments.forward, "a forward model"), noise_cov
        )
    return Inputs(
        recording, template_forward(recording.info, bem=arguments.bem, trans=arguments.trans), noise_cov
    )


def output_folder(arguments: Namespace, label: str, names: tuple[str, ...]) -> Path:
    """The folder for files that start with `names`; by default named after the recording and `label`."""
    stem = re.sub(r"([-_](ave|epo))?\.fif(\.gz)?$", "", arguments.recording.name)
    parts = [stem, arguments.condition, arguments.channels, label]
    folder = arguments.output or Path(re.sub(r"[^\w-]+", "_", "-".join(filter(None, parts))).lstrip("-"))
    taken = [path for name in names for path in folder.glob(f"{name}*")]
    if taken and not arguments.overwrite:
        raise InputError(f"{taken[0]} exists already; pass --overwrite, or choose another --output")
    return folder


def given(arguments: Namespace, *names: str) -> dict[str, Any]:
    """Those arguments that the user gave, so that defaults stand only in the library."""
    return {name: getattr(arguments, name) for name in names if getattr(arguments, name) is not None}
