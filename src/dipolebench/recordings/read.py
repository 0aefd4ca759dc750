"""Read one condition of a recording: an average, epochs, or raw data cut into epochs."""

import contextlib
import gzip
import tempfile
import warnings
from collections.abc import Sequence
from pathlib import Path

import mne
import numpy as np

from dipolebench.errors import InputError, unknown
from dipolebench.files import read_with
from dipolebench.recordings.events import events_of
from dipolebench.recordings.window import baseline_samples

EPOCH_S = (-0.2, 0.5)  # as in MNE


def read_recording(
    path: str | Path,
    condition: str | None = None,
    *,
    baseline: bool = True,
    events: str | Path | None = None,
    epoch: Sequence[float] | None = None,
) -> mne.Evoked | mne.BaseEpochs:
    """The average or the epochs called `condition`, which a file with only one need not name.

    Parameters
    ----------
    path
        Averages, epochs or raw data, in any format that MNE reads.
    condition
        A name or an event code. For trials, a tag such as "left" takes "face/left" and "house/left".
    baseline
        Whether data that start before time 0 and were never corrected lose their mean up to then.
    events
        For raw data: a trigger channel, a BIDS `events.tsv`, or a file of MNE's events or annotations.
        By default the recording's own annotations and trigger channel.
    epoch
        For raw data: the start and end of a trial in seconds, by default -0.2 and 0.5.
    """
    with mne.use_log_level("error"), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "This filename")
        found = read_with(read_file, path, "averages, epochs or raw data")
        if isinstance(found, mne.io.BaseRaw):
            recording = _cut(found, path, condition, events, epoch or EPOCH_S)
        elif events or epoch:
            raise InputError(f"{path} is cut into trials already; leave out `events` and `epoch`")
        elif isinstance(found, list):
            names = [average.comment for average in found]
            recording = found[names.index(_choose(path, names, condition, tags=False)[0])]
        else:
            codes = [found.event_id[name] for name in _choose(path, list(found.event_id), condition)]
            chosen = np.isin(found.events[:, 2], codes)
            if not chosen.any():
                raise InputError(f"{path} has no epoch of that condition left")
            recording = found if chosen.all() else found[chosen]
        if baseline and baseline_samples(recording):
            recording.apply_baseline((None, min(0, recording.times[-1])))
    return recording


def read_file(path: Path) -> list[mne.Evoked] | mne.BaseEpochs | mne.io.BaseRaw:
    if path.name.endswith("ave.fif.gz"):  # MNE would unpack it anew at each step back, for a second in all
        with tempfile.TemporaryDirectory() as folder:
            (plain := Path(folder, path.stem)).write_bytes(gzip.decompress(path.read_bytes()))
            return read_file(plain)
    if path.name.lower().endswith((".fif", ".fif.gz")):
        with contextlib.suppress(ValueError):  # what MNE raises for a FIF file of another kind
            if averages := [evoked for evoked in mne.read_evokeds(path) if evoked.kind == "average"]:
                return averages
        with contextlib.suppress(ValueError):
            return mne.read_epochs(path)
    try:
        return mne.io.read_raw(path)
    except TypeError:  # what MNE raises for EEGLAB's epochs
        if path.suffix.lower() != ".set":
            raise
        return mne.read_epochs_eeglab(path)


def _choose(path: str | Path, names: list[str], condition: str | None, *, tags: bool = True) -> list[str]:
    listed = ", ".join(map(repr, names))
    if condition is None:
        if len(names) != 1:
            raise InputError(f"{path} has {len(names)} conditions; name one of: {listed}")
        return names
    if names.count(condition) > 1:
        raise InputError(
            f"{path} has several conditions called {condition!r}; save the one you mean by itself"
        )
    if condition in names:
        return [condition]
    if tags and (tagged := [name for name in names if set(condition.split("/")) <= set(name.split("/"))]):
        return tagged
    raise InputError(f"{path}: {unknown('condition', condition, names)} (It has {listed}.)")


def _cut(
    raw: mne.io.BaseRaw,
    path: str | Path,
    condition: str | None,
    events: str | Path | None,
    epoch: Sequence[float],
) -> mne.Epochs:
    start, end = epoch
    if not 0 < end - start <= raw.duration:
        raise InputError(
            f"an epoch from {start:g} to {end:g} s does not fit into the {raw.duration:.3g} s of {path}; "
            "give as `epoch` its start and then its end, in seconds"
        )
    found = events_of(raw, events)
    if not found:
        raise InputError(
            f"{events or path} has no events; give as `events` a trigger channel, or a table (.tsv) with "
            "the columns onset (in seconds) and trial_type"
        )
    samples = np.unique(np.concatenate([found[name] for name in _choose(path, list(found), condition)]))
    rows = np.column_stack([samples, np.zeros_like(samples), np.ones_like(samples)])
    epochs = mne.Epochs(raw, rows, None, start, end, baseline=None, preload=True)
    if not len(epochs):
        raise InputError(
            f"none of the {len(rows)} epochs from {start:g} to {end:g} s lies within {path} and outside its "
            "bad segments; change `epoch` or `events`"
        )
    return epochs
