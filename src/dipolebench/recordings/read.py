"""Read one condition of a recording: an average, epochs, or raw data cut into epochs."""

import contextlib
import csv
import gzip
import re
import tempfile
import warnings
from collections.abc import Sequence
from pathlib import Path

import mne
import numpy as np

from dipolebench.arrays import Array
from dipolebench.errors import InputError, unknown
from dipolebench.files import read_with
from dipolebench.recordings.window import baseline_samples

EPOCH_S = (-0.2, 0.5)  # as in MNE
# Where EEGLAB and BrainVision have joined two pieces of data.
SEAM = re.compile(r"boundary$|new segment", re.IGNORECASE)

Events = dict[str, Array]  # each condition's samples, counted as MNE does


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
        found = read_with(_read, path, "averages, epochs or raw data")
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


def _read(path: Path) -> list[mne.Evoked] | mne.BaseEpochs | mne.io.BaseRaw:
    if path.name.endswith("ave.fif.gz"):  # MNE would unpack it anew at each step back, for a second in all
        with tempfile.TemporaryDirectory() as folder:
            (plain := Path(folder, path.stem)).write_bytes(gzip.decompress(path.read_bytes()))
            return _read(plain)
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
    seams = {name: f"BAD {name}" for name in raw.annotations.description if SEAM.match(name)}
    raw.annotations.rename(seams)
    if events is None:
        found = _triggers(raw, None) | _annotated(raw)
    elif str(events) in raw.ch_names:
        found = _triggers(raw, str(events))
    else:
        found = read_with(lambda file: _read_events(file, raw), events, "events")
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


def _by_code(rows: Array) -> Events:
    return {str(code): rows[rows[:, 2] == code, 0] for code in np.unique(rows[:, 2])}


def _triggers(raw: mne.io.BaseRaw, channel: str | None) -> Events:
    if channel is None and "stim" not in raw:
        return {}
    # BioSemi keeps the amplifier's state above the 16 bits of the trigger.
    mask = 2**16 - 1 if str(raw.filenames[0]).lower().endswith(".bdf") else None
    return _by_code(mne.find_events(raw, channel, shortest_event=1, mask=mask))


def _annotated(raw: mne.io.BaseRaw) -> Events:
    names = {name for name in raw.annotations.description if not name.lower().startswith(("bad", "edge"))}
    codes = {str(name): code for code, name in enumerate(sorted(names), 1)}
    rows = mne.events_from_annotations(raw, codes)[0] if codes else np.zeros((0, 3), int)
    return {name: rows[rows[:, 2] == code, 0] for name, code in codes.items()}


def _read_events(path: Path, raw: mne.io.BaseRaw) -> Events:
    if path.suffix.lower() == ".tsv":
        rows = list(csv.DictReader(path.read_text(encoding="utf-8-sig").splitlines(), delimiter="\t"))
        if rows and "onset" not in rows[0]:
            raise InputError(f"{path} needs a column `onset`, in seconds, and tabs between its columns")
        names = np.array([(row.get("trial_type") or row.get("value") or "event").strip() for row in rows])
        samples = raw.first_samp + np.round([float(row["onset"]) * raw.info["sfreq"] for row in rows])
        return {str(name): samples[names == name].astype(int) for name in np.unique(names)}
    if path.suffix.lower() in (".csv", ".vmrk", ".edf") or "annot" in path.name:
        return _annotated(raw.copy().set_annotations(mne.read_annotations(path, raw.info["sfreq"])))
    return _by_code(mne.read_events(path))
