"""The array type of annotations, the check that every input array gets, and picking without a copy."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from dipolebench.errors import InputError

Array = np.ndarray[Any, np.dtype[Any]]


def check_finite(
    name: str, array: Array, labels: Sequence[str] | None = None, *, axis: int = 0, what: str = "channel"
) -> None:
    """Refuse NaN and infinity, and name the channels (along `axis`) that have them."""
    bad = np.flatnonzero(~np.isfinite(array.sum(axis=tuple(i for i in range(array.ndim) if i != axis))))
    if len(bad):
        shown = ", ".join(str(i if labels is None else labels[i]) for i in bad[:8])
        raise InputError(f"{name} has NaN or infinity in {what} {shown}{' and more' if len(bad) > 8 else ''}")


def taken(array: Array, indices: Sequence[int] | Array, axis: int = 0) -> Array:
    """As `array.take`, but a view if the indices are consecutive."""
    start, stop = indices[0], indices[0] + len(indices)
    if np.array_equal(indices, np.arange(start, stop)):
        return array[*[slice(None)] * axis, start:stop]
    # `take` would first copy an array that is in Fortran's order.
    return (
        array.T.take(indices, array.ndim - 1 - axis).T if np.isfortran(array) else array.take(indices, axis)
    )
