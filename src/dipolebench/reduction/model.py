"""Spatial reduction: the part of an inverse problem that does not depend on the data."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

import numpy as np

from dipolebench.arrays import Array
from dipolebench.errors import InputError
from dipolebench.head.head import Head
from dipolebench.head.mesh import Mesh

if TYPE_CHECKING:
    import mne

T = TypeVar("T")

# The paper's section 2. It applies to squared eigenvalues of L L', over their mean.
MODE_THRESHOLD = np.exp(-16)
# Eigenvalues of L L' under this share of the largest are rounding error of a float32 lead field.
RANK_THRESHOLD = 1e-13
# So is a field with under this share of the strongest one's power.
SILENT = 1e-12
# A share of the lead field's power that is well above both, and well under the modes' threshold.
PADDING = 1e-9
# The share that a stated radius holds, and that radius of a normal distribution in three dimensions, in SD.
COVERAGE, COVERAGE_SD = 0.95, 2.8


class HeadError(NamedTuple):
    """How far a head model is expected to be from the head. The defaults are for a simulation."""

    share: float = 0.02  # of a whitened field's energy, that the best dipole leaves unexplained
    sd_mm: float = 0.0  # along each axis, of that dipole about the source
    on_normal: float = 0.5  # the chance that a source lies on a vertex and points along its normal


# By whether the cortex is the subject's own, and whether there is MEG. See docs/default-method.md.
HEAD_ERRORS = {
    (False, True): HeadError(0.04, 3.3, 0.05),
    (False, False): HeadError(0.04, 4.3, 0.05),
    (True, True): HeadError(0.02, 2.0, 0.5),
    (True, False): HeadError(0.02, 3.5, 0.5),
}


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
    # Reads MNE's forward model, free wherever the head's is, and the sensors. Both have the channels of
    # `projector`, in its order. The gain has not been through the projectors or the average reference.
    read_forward: Callable[[], tuple["mne.Forward", "mne.Info"]] | None = None
    # For loose or free orientations: (locations, 3, xyz), the directions of a location's three columns.
    # `mesh` then has each position three times. On a surface the normal is last, and has the triangles.
    axes: Array | None = None
    loose: float = (
        1.0  # the prior variance of the first two, which is in the lead field: see `column_weights`
    )
    # (spatial modes, spatial modes): the covariance of independent channel noise, if the modes are whitened.
    sensor_noise: Array | None = None
    head_error: HeadError = field(default_factory=HeadError)
    memo: dict[Hashable, Any] = field(default_factory=dict, repr=False)

    def once(self, key: Hashable, compute: Callable[[], T]) -> T:
        """Keep what a method derives from the model alone, such as its patches."""
        if key not in self.memo:
            self.memo[key] = compute()
        return self.memo[key]

    @property
    def n_orient(self) -> int:
        return 1 if self.axes is None else 3

    @property
    def column_weights(self) -> Array:
        """The A m for a unit amplitude of each of a location's columns."""
        return np.sqrt([self.loose, self.loose, 1.0])[-self.n_orient :]

    def oriented(self, axes: Array) -> "Model":
        """The mesh and `axes` for three columns a location, which the lead field must then have."""
        mesh = Mesh(self.mesh.positions_mm.repeat(3, axis=0), 3 * self.mesh.triangles + 2)
        return replace(self, mesh=mesh, axes=axes, read_patterns=None, memo={})

    @cached_property
    def locations(self) -> Mesh:
        """`mesh` with each location once."""
        return self.mesh if self.axes is None else Mesh(self.mesh.positions_mm[::3], self.mesh.triangles // 3)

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
    fewest_modes: int = 1,
) -> Model:
    """Project a (channels, vertices) lead field on the leading eigenvectors of L L'.

    `whitener` (channels, channels) is applied first, and each of its rows belongs to the type of that
    channel. Without one, sensor types are scaled to the same mean lead-field power. Where the lead field
    has under `fewest_modes`, directions that hold only noise are kept beside its own.
    """
    types = np.zeros(len(lead_field)) if channel_types is None else channel_types
    groups = [types == name for name in np.unique(types)]
    gram = lead_field @ lead_field.T
    if whitener is None:
        power = sum(group * gram.diagonal()[group].mean() for group in groups)
        whitener = np.diag(np.sqrt(np.max(power) / power))
    gram = whitener @ gram @ whitener.T
    if fewest_modes > 1:  # so that those directions are among the ones that the whitener passes
        passed = whitener / np.maximum(np.linalg.norm(whitener, axis=0), np.finfo(float).tiny)
        gram += PADDING * np.trace(gram) * passed @ passed.T
    values, vectors = np.linalg.eigh(gram)
    values, vectors = values[::-1] / values[-1], vectors[:, ::-1]
    rank = int(np.sum(values > RANK_THRESHOLD))
    if spatial_modes is None:
        spatial_modes = int(np.sum(values**2 > MODE_THRESHOLD * np.mean(values**2)))
        spatial_modes = max(spatial_modes, min(fewest_modes, rank))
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
