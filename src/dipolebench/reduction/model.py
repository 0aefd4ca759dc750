"""Spatial reduction: the part of an inverse problem that does not depend on the data."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, TypeVar

import numpy as np

from dipolebench.arrays import Array
from dipolebench.errors import InputError
from dipolebench.head.head import Head
from dipolebench.head.mesh import Mesh

T = TypeVar("T")

# The paper's section 2. It applies to squared eigenvalues of L L', over their mean.
MODE_THRESHOLD = np.exp(-16)
# Eigenvalues of L L' under this share of the largest are rounding error of a float32 lead field.
RANK_THRESHOLD = 1e-13


@dataclass(frozen=True, eq=False)
class Model:
    """A lead field in its own spatial modes. Make it once and use it for many data sets."""

    projector: Array  # (spatial modes, channels)
    lead_field: Array  # (spatial modes, vertices), each column contiguous
    noise_components: Array  # (sensor types, spatial modes, spatial modes); they sum to the identity
    mesh: Mesh
    patch_centres: Array | None = None  # (pairs, 2); None spreads them evenly
    # Reads the paper's patch patterns in compressed-column form, if they were stored with the head.
    read_patterns: Callable[[], tuple[Array, ...]] | None = None
    memo: dict[Hashable, Any] = field(default_factory=dict, repr=False)

    def once(self, key: Hashable, compute: Callable[[], T]) -> T:
        """Keep what a method derives from the model alone, such as its patches."""
        if key not in self.memo:
            self.memo[key] = compute()
        return self.memo[key]

    @cached_property
    def column_power(self) -> Array:
        """l'l of each vertex."""
        return np.einsum("uv,uv->v", self.lead_field, self.lead_field)


def reduce_head(
    lead_field: Array,
    mesh: Mesh,
    *,
    channel_types: Array | None = None,
    whitener: Array | None = None,
    spatial_modes: int | None = None,
    patch_centres: Array | None = None,
) -> Model:
    """Project a (channels, vertices) lead field on the leading eigenvectors of L L'.

    `whitener` (channels, channels) is applied first, and each of its rows belongs to the type of that
    channel. Without one, sensor types are scaled to the same mean lead-field power.
    """
    types = np.zeros(len(lead_field)) if channel_types is None else channel_types
    groups = [types == name for name in np.unique(types)]
    gram = lead_field @ lead_field.T
    if whitener is None:
        power = sum(group * gram.diagonal()[group].mean() for group in groups)
        whitener = np.diag(np.sqrt(np.max(power) / power))
    values, vectors = np.linalg.eigh(whitener @ gram @ whitener.T)
    values, vectors = values[::-1] / values[-1], vectors[:, ::-1]
    if spatial_modes is None:
        spatial_modes = int(np.sum(values**2 > MODE_THRESHOLD * np.mean(values**2)))
    rank = int(np.sum(values > RANK_THRESHOLD))
    if not 1 <= spatial_modes <= rank:
        raise InputError(
            f"spatial_modes is {spatial_modes}, but the {len(values)} channels give from 1 to {rank} modes"
        )
    modes = vectors[:, :spatial_modes]
    # LAPACK leaves each sign open, and simulated noise is drawn in these coordinates.
    modes = modes * np.sign(modes[np.abs(modes).argmax(axis=0), np.arange(spatial_modes)])
    projector = modes.T @ whitener
    noise_components = np.array([modes[group].T @ modes[group] for group in groups])
    if len(groups) == 1:
        noise_components = np.eye(spatial_modes)[None]  # without the rounding error
    return Model(projector, (lead_field.T @ projector.T).T, noise_components, mesh, patch_centres)


def model_of(head: Head, spatial_modes: int | None = None) -> Model:
    return reduce_head(
        head.lead_field, head.mesh, channel_types=head.channel_types, spatial_modes=spatial_modes
    )
