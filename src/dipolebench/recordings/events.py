"""The events of raw data: from its annotations and triggers, or from a file."""

import csv
import re
from pathlib import Path

import mne
import numpy as np

from dipolebench.arrays import Array
from dipolebench.errors import InputError
from dipolebench.files import read_with

# Where EEGLAB and BrainVision have joined two pieces of data.
SEAM = re.compile(r"boundary$|new segment", re.IGNORECASE)

Events = dict[str, Array]  # each condition's samples, counted as MNE does


def events_of(raw: mne.io.BaseRaw, events: str | Path | None) -> Events:
    """`events` is as for `read_recording`. Seams are marked bad in `raw`, so that no epoch spans one."""
    raw.annotations.rename({name: f"BAD {name}" for name in raw.annotations.description if SEAM.match(name)})
    if events is None:
        return _triggers(raw, None) | _annotated(raw)
    if str(events) in raw.ch_names:
        return _triggers(raw, str(events))
    return read_with(lambda file: _read_events(file, raw), events, "events")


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
