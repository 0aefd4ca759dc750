"""A model's patch libraries, each built on first use."""

import numpy as np
from scipy import sparse

from dipolebench.arrays import Array
from dipolebench.errors import InputError
from dipolebench.head.patches import (
    PER_HEMISPHERE,
    SMOOTHNESS,
    Patches,
    library,
    patch_patterns,
    spread_centres,
)
from dipolebench.reduction.model import Model


def patterns_of(model: Model, per_hemisphere: int, smoothness: float) -> sparse.csc_array:
    def build() -> sparse.csc_array:
        if model.read_patterns and (per_hemisphere, smoothness) == (PER_HEMISPHERE, SMOOTHNESS):
            parts = model.read_patterns()
            return sparse.csc_array(parts, shape=(model.lead_field.shape[1], len(parts[2]) - 1))
        if per_hemisphere < 1 or not 0 <= smoothness <= 2:
            raise InputError(
                f"patches ({per_hemisphere}) must be positive and smoothness ({smoothness}) from 0 to 2"
            )
        given = model.patch_centres
        centres = spread_centres(model.locations, per_hemisphere) if given is None else given
        patterns = patch_patterns(model.locations, centres, smoothness)
        return patterns if model.axes is None else _oriented(patterns, model.axes)

    known: dict[tuple[int, float], sparse.csc_array] = model.once("patterns", dict)
    if (per_hemisphere, smoothness) not in known:
        known[per_hemisphere, smoothness] = build()
    return known[per_hemisphere, smoothness]


def patches_of(model: Model, per_hemisphere: int, smoothness: float, *, bilateral: bool) -> Patches:
    return model.once(
        ("patches", per_hemisphere, smoothness, bilateral),
        lambda: library(
            patterns_of(model, per_hemisphere, smoothness), model.lead_field, bilateral=bilateral
        ),
    )


def _oriented(patterns: sparse.csc_array, axes: Array) -> sparse.csc_array:
    """Each patch four times: along the normals, and along x, y and z. On the right, x is mirrored."""
    n, half = patterns.shape[0], patterns.shape[1] // 2
    spread = sparse.csc_array(sparse.kron(patterns, np.ones((3, 1))))
    return sparse.hstack(
        [
            sparse.diags_array(along.ravel()) @ side
            for side, sign in ((spread[:, :half], 1), (spread[:, half:], -1))
            for along in (np.tile([0.0, 0, 1], n), sign * axes[..., 0], axes[..., 1], axes[..., 2])
        ],
        format="csc",
    )
