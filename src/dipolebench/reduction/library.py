"""A model's patch libraries, each built on first use."""

from scipy import sparse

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
        centres = spread_centres(model.mesh, per_hemisphere) if given is None else given
        return patch_patterns(model.mesh, centres, smoothness)

    return model.once(("patterns", per_hemisphere, smoothness), build)


def patches_of(model: Model, per_hemisphere: int, smoothness: float, *, bilateral: bool) -> Patches:
    return model.once(
        ("patches", per_hemisphere, smoothness, bilateral),
        lambda: library(
            patterns_of(model, per_hemisphere, smoothness), model.lead_field, bilateral=bilateral
        ),
    )
