"""Read one condition of a FIF recording."""

import contextlib
import warnings
from pathlib import Path

import mne

from dipolebench.errors import InputError, unknown
from dipolebench.files import read_with
from dipolebench.recordings.window import baseline_samples


def read_recording(
    path: str | Path, condition: str | None = None, *, baseline: bool = True
) -> mne.Evoked | mne.BaseEpochs:
    """The average or the epochs called `condition`, which a file with only one need not name.

    With `baseline`, data that start before time 0 and were never corrected lose their mean up to then.
    """
    with mne.use_log_level("error"), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "This filename")
        found = read_with(_read, path, "averages (-ave.fif) or epochs (-epo.fif)")
        if isinstance(found, list):
            recording = found[_choose(path, [average.comment for average in found], condition)]
        else:
            code = list(found.event_id.values())[_choose(path, list(found.event_id), condition)]
            recording = found[found.events[:, 2] == code]
        if baseline and baseline_samples(recording):
            recording.apply_baseline((None, min(0, recording.times[-1])))
    return recording


def _read(path: Path) -> list[mne.Evoked] | mne.BaseEpochs:
    with contextlib.suppress(ValueError):  # what MNE raises for a FIF file without averages
        if averages := [evoked for evoked in mne.read_evokeds(path) if evoked.kind == "average"]:
            return averages
    return mne.read_epochs(path)


def _choose(path: str | Path, names: list[str], condition: str | None) -> int:
    listed = ", ".join(map(repr, names))
    if condition is None:
        if len(names) != 1:
            raise InputError(f"{path} has {len(names)} conditions; name one of: {listed}")
        return 0
    if names.count(condition) > 1:
        raise InputError(
            f"{path} has several conditions called {condition!r}; save the one you mean by itself"
        )
    if condition not in names:
        raise InputError(f"{path}: {unknown('condition', condition, names)} (It has {listed}.)")
    return names.index(condition)
