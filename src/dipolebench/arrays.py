"""The array type of annotations, and the check that every input array gets."""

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
