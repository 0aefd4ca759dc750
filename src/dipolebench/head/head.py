"""A head as plain arrays."""

from dataclasses import dataclass

from dipolebench.arrays import Array
from dipolebench.head.mesh import Mesh


@dataclass(frozen=True, eq=False)
class Head:
    """Sensors and a cortex whose sources point along its normals."""

    lead_field: Array  # (channels, vertices) in SI units; EEG is average-referenced
    channel_names: Array  # (channels,)
    channel_types: Array  # (channels,) of "mag", "grad" and "eeg"
    mesh: Mesh
    inflated_mm: Array  # (vertices, 3), where pictures draw each vertex
    is_left: Array  # (vertices,)
