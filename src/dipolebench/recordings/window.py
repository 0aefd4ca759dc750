"""The samples of a time window, and of the baseline."""

import mne
import numpy as np

from dipolebench.arrays import Array
from dipolebench.errors import InputError


def window(times: Array, sfreq: float, tmin: float | None, tmax: float | None) -> slice:
    """From the sample nearest `tmin` to the one nearest `tmax`, as MNE's `crop` takes them."""
    if tmin is not None and tmax is not None and tmin > tmax:
        raise InputError(f"tmin ({tmin:g} s) is after tmax ({tmax:g} s); swap them")
    start, end = times[0] if tmin is None else tmin, times[-1] if tmax is None else tmax
    if not all(times[0] - 1 / sfreq <= edge <= times[-1] + 1 / sfreq for edge in (start, end)):
        raise InputError(
            f"the window from {start:g} to {end:g} s is not within the data's {times[0]:.4g} to "
            f"{times[-1]:.4g} s; times are in seconds"
        )
    return slice(int(np.abs(times - start).argmin()), int(np.abs(times - end).argmin()) + 1)


def baseline_samples(recording: mne.Evoked | mne.BaseEpochs) -> slice | None:
    """Those up to time 0, if the recording starts earlier and has had no baseline correction."""
    if recording.baseline is not None or not recording.times[0] < 0:
        return None
    return slice(int(np.count_nonzero(recording.times <= 0)))


def less_baseline(values: Array, baseline: slice | None) -> Array:
    """(..., samples) less their mean over the `baseline_samples`."""
    return values if baseline is None else values - values[..., baseline].mean(axis=-1, keepdims=True)
