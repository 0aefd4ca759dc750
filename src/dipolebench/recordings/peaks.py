"""The local maxima of a source estimate as table rows."""

from typing import Any

import numpy as np
from scipy.spatial import KDTree

from dipolebench.arrays import Array
from dipolebench.head.mesh import Mesh
from dipolebench.scoring.peaks import find_peaks, image

COLUMNS = ("rank", "hemisphere", "vertex", "x_mm", "y_mm", "z_mm", "time_s", "amplitude", "relative_power")
# Without a surface, locations this close count as neighbours.
NEIGHBOURHOOD_MM = 12.0


def peak_indices(power: Array, mesh: Mesh) -> Array:
    """The locations of the local maxima, largest first, on a surface or in a volume."""
    peaks = find_peaks(power, mesh)
    if len(mesh.triangles) or not len(peaks):
        return peaks
    points = mesh.positions_mm[peaks]
    nearby = KDTree(points).query_ball_point(points, NEIGHBOURHOOD_MM)
    return peaks[[rank == min(others) for rank, others in enumerate(nearby)]]


def peak_rows(stc: Any, mesh: Mesh) -> list[dict[str, Any]]:
    """Largest first. Positions are MRI coordinates; the amplitude is that at the peak's strongest sample."""
    power = image(stc.data)
    peaks = peak_indices(power, mesh)
    vertices, rows = np.concatenate(stc.vertices), []
    for rank, peak in enumerate(peaks, 1):
        sample, position = np.abs(stc.data[peak]).argmax(), mesh.positions_mm[peak]
        left = peak < len(stc.vertices[0]) if len(mesh.triangles) else position[0] < 0
        values = [*position.round(1), stc.times[sample], stc.data[peak, sample], power[peak] / power.max()]
        rows.append(
            dict(
                zip(
                    COLUMNS,
                    [rank, "left" if left else "right", int(vertices[peak]), *map(float, values)],
                    strict=True,
                )
            )
        )
    return rows
