"""The samples of a time window."""

import numpy as np

from dipolebench.arrays import Array
from dipolebench.errors import InputError


def window(times: Array, sfreq: float, tmin: float | None, tmax: float | None) -> slice:
    """From the sample nearest `tmin` to the one nearest `tmax`, as MNE's `crop` takes them."""
    start, end = times[0] if tmin is None else tmin, times[-1] if tmax is None else tmax
    if not times[0] - 1 / sfreq <= start <= end <= times[-1] + 1 / sfreq:
        raise InputError(
            f"the window from {start:g} to {end:g} s is not within the data's {times[0]:.4g} to "
            f"{times[-1]:.4g} s; times are in seconds"
        )
    return slice(int(np.abs(times - start).argmin()), int(np.abs(times - end).argmin()) + 1)
