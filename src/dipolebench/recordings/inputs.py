"""From the files of a recording to what `invert` takes: the one reader for the commands and the workflow."""

import hashlib
import shutil
import warnings
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TypeAlias

import mne
import numpy as np
from mne.io.constants import FIFF

from dipolebench.digests import PACKAGE, file_digest
from dipolebench.errors import InputError, unknown
from dipolebench.files import read_with, written_aside
from dipolebench.head.channels import (
    good_channels,
    has_position,
    indices,
    listed,
    locations,
    partners,
    sensor_type,
)
from dipolebench.head.settings import montage_name
from dipolebench.recordings.channels import types_of
from dipolebench.recordings.read import read_recording

Recording: TypeAlias = mne.Evoked | mne.BaseEpochs
# The `method` of a covariance that comes from the baseline of the trials with which it is used.
OWN_BASELINE = "own baseline"
SAVED_FORWARD = "template-{key}-fwd.fif"


@dataclass(frozen=True)
class RecordingFiles:
    recording: str | Path  # averages, epochs or raw data, in any format that MNE reads
    condition: str | None = None
    noise_cov: str | Path | None = None  # without one, epochs and raw data give that of their baseline
    forward: str | Path | None = None  # without one, the template is fitted to the head
    bem: str | Path | None = None
    trans: str | Path | None = None
    channels: str | None = None  # "meg", "mag", "grad" or "eeg"; None or "all" for all
    baseline: bool = True  # whether data without a baseline correction lose their mean before time 0
    spacing: str = "oct6"
    events: str | Path | None = None  # for raw data: a file or a trigger channel
    epoch: Sequence[float] | None = None  # for raw data: its start and end in seconds
    montage: str | Path | None = None  # MNE's name for one, or a file
    bads: Sequence[str] = ()
    subjects_dir: str | Path | None = None  # for `invert`; nothing is read from it here


@dataclass(frozen=True, eq=False)
class Inputs:
    recording: Recording
    forward: mne.Forward
    noise_cov: mne.Covariance | None


def load_inputs(files: RecordingFiles, cache: Path | None = None, *, others: Iterable[Path] = ()) -> Inputs:
    """A forward model on the template is kept in the folder `cache`, under a name that says what it fits.

    One that is there already, or in one of the folders `others`, is used again.
    """
    if files.forward and (files.bem or files.trans):
        raise InputError("`forward` already has its conductor; leave out `bem` and `trans`")
    with mne.use_log_level("error"):
        recording = load_recording(files)
        if files.noise_cov:
            noise_cov = read_with(mne.read_cov, files.noise_cov, "a noise covariance")
        else:
            noise_cov = _baseline_covariance(recording)
        if files.forward:
            forward = read_with(mne.read_forward_solution, files.forward, "a forward model")
        else:
            forward = _template(recording.info, files, cache, others)
    return Inputs(recording, forward, noise_cov)


def load_recording(files: RecordingFiles, condition: str | None = None) -> Recording:
    """The data alone, with their montage, bad channels and choice of channels; or another `condition`."""
    files = replace(files, condition=condition or files.condition)
    recording = read_recording(
        files.recording, files.condition, baseline=files.baseline, events=files.events, epoch=files.epoch
    )
    bads = partners(list(files.bads), recording.ch_names)
    for name in files.bads:
        if name not in bads:
            raise InputError(f"`bads`: {unknown('channel', name, recording.ch_names)}")
        recording.info["bads"] = sorted({*recording.info["bads"], bads[name]})
    if files.montage:
        _set_montage(recording, str(files.montage))
    if files.channels not in (None, "all"):
        if files.channels not in recording:
            raise InputError(f"{files.recording} has no {files.channels} channels")
        # CTF compensation needs the reference sensors.
        references = ["ref_meg"] * (files.channels != "eeg" and "ref_meg" in recording)
        recording.pick([files.channels, *references])
    return recording


def _set_montage(recording: Recording, source: str) -> None:
    from dipolebench.head.electrodes import read_electrodes  # pandas is slow to import

    source = montage_name(source)
    if source not in (builtin := mne.channels.get_builtin_montages()) and not Path(source).suffix:
        raise InputError(unknown("montage", source, builtin))
    given = read_electrodes(source).get_montage().get_positions()
    known = given.pop("ch_pos")
    names = [channel["ch_name"] for channel in recording.info["chs"] if channel["kind"] == FIFF.FIFFV_EEG_CH]
    points = {name: known[own] for name, own in partners(names, list(known)).items()}
    if not names:
        raise InputError("the recording has no EEG channel; leave out `montage`")
    if 2 * len(points) <= len(set(names) - set(recording.info["bads"])):
        raise InputError(
            f"the montage {source} lacks most electrodes ({listed(n for n in names if n not in points)}); "
            "give a table of their positions, with the columns name, x, y and z"
        )
    with warnings.catch_warnings(action="ignore"):  # about the unit, which the template's fit settles
        recording.set_montage(mne.channels.make_dig_montage(points, **given), on_missing="ignore")


def _baseline_covariance(recording: Recording) -> mne.Covariance | None:
    """Of the trials before time 0, shrunk as far as the scatter between trials asks."""
    before = int(np.count_nonzero(recording.times < 0))
    names = good_channels(recording.info)
    if isinstance(recording, mne.Evoked) or len(recording) < 2 or before < 2 or not names:
        return None
    trials = recording.get_data(copy=False)[:, indices(recording.ch_names, names), :before]
    types, n = types_of(recording.info, names), len(trials)
    # Without the trials' mean, or whitening would quieten just the baseline with which a window is compared.
    trials = (trials - trials.mean(axis=0)) * np.sqrt(n / (n - 1))
    trials -= trials.mean(axis=2, keepdims=True)
    sizes = np.sqrt(np.mean(trials**2, axis=(0, 2)))
    for kind in np.unique(types):
        sizes[types == kind] = np.median(sizes[types == kind]) or 1
    trials /= sizes[:, None]
    samples = np.hstack(list(trials))
    matrix = samples @ samples.T / (n * before)
    # Ledoit and Wolf (2004), with whole trials as the independent samples, in units of each type's size.
    each = np.mean([np.sum((trial.T @ trial) ** 2) for trial in trials]) / before**2
    target = np.diag(matrix.diagonal())
    share = min(1, (each - np.sum(matrix**2)) / n / np.sum((matrix - target) ** 2))
    matrix = ((1 - share) * matrix + share * target) * np.outer(sizes, sizes)
    return mne.Covariance(matrix, names, [], recording.info["projs"], (n - 1) * before, method=OWN_BASELINE)


def _template(
    info: mne.Info, files: RecordingFiles, cache: Path | None, others: Iterable[Path]
) -> mne.Forward:
    def made() -> mne.Forward:
        from dipolebench.head.forward import template_forward  # a saved one spares its imports too

        return template_forward(info, bem=files.bem, trans=files.trans, spacing=files.spacing)

    eeg = [channel for channel in info["chs"] if channel["kind"] == FIFF.FIFFV_EEG_CH]
    if eeg and not has_position([channel for channel in info["chs"] if sensor_type(channel)]).any():
        raise InputError(
            f"the electrodes of {files.recording} have no positions; give a `montage`: fsaverage_1005 if "
            "they have the usual names, another of MNE's, or a file"
        )
    if cache is None:
        return made()
    path = cache / SAVED_FORWARD.format(key=_key(info, files))
    if not path.is_file():
        with written_aside(path) as partial:
            if saved := next((file for other in others if (file := other / path.name).is_file()), None):
                shutil.copyfile(saved, partial)
            else:
                made().save(partial, overwrite=True)
    # Also when it was just made: the file rounds it, and the first run must give what later ones do.
    return read_with(mne.read_forward_solution, path, "a saved forward model (delete it)")


def _key(info: mne.Info, files: RecordingFiles) -> str:
    """A digest of all that the template's forward model depends on, the code that makes it included."""
    at, channels = info["dev_head_t"], info["chs"]
    parts = [
        [(ch["ch_name"], int(ch["kind"]), int(ch["coil_type"]), int(ch["unit"])) for ch in channels],
        locations(channels).tolist(),
        sorted(info["bads"]),
        [
            (int(p["kind"]), int(p["ident"]), int(p["coord_frame"]), p["r"].tolist())
            for p in info["dig"] or []
        ],
        None if at is None else at["trans"].tolist(),
        [comp["data"]["data"].tolist() for comp in info["comps"]],
        [name and read_with(file_digest, name, "a head model") for name in (files.bem, files.trans)],
        [file_digest(path) for path in sorted((PACKAGE / "head").glob("*.py"))],
        (files.spacing, mne.__version__),
    ]
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:12]
