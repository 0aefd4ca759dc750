"""The local maxima of an estimate, and the sources that they stand for."""

from typing import Any

import numpy as np

from dipolebench.arrays import Array
from dipolebench.head.mesh import Mesh
from dipolebench.reduction.problem import Problem
from dipolebench.scoring.peaks import LOBE_MM, find_peaks, image, location_image, without_lobes
from dipolebench.solvers.estimate import Dipoles, Estimate

COLUMNS = ("rank", "hemisphere", "vertex", "x_mm", "y_mm", "z_mm", "time_s", "amplitude", "relative_power")
# Without a surface, locations this close count as neighbours.
NEIGHBOURHOOD_MM = 12.0
MAX_SOURCES = 10


def peak_indices(power: Array, mesh: Mesh, merge_mm: float | None = None) -> Array:
    """The locations of the local maxima, largest first, less any within `merge_mm` of a larger one."""
    peaks = find_peaks(power, mesh)
    if (len(mesh.triangles) and merge_mm is None) or not len(peaks):
        return peaks
    return without_lobes(peaks, mesh, merge_mm or NEIGHBOURHOOD_MM)


def merged_peaks(estimate: Estimate, problem: Problem) -> Dipoles:
    """The sources of a method that gives only a map."""
    mesh, u, weights = problem.model.locations, len(problem.mean), problem.model.column_weights
    currents = estimate.currents.reshape(len(mesh.positions_mm), len(weights), -1)
    blocks = problem.lead_field.T.reshape(len(currents), len(weights), u)
    peaks = peak_indices(location_image(estimate.currents, weights), mesh, LOBE_MM)
    peaks = peaks[:MAX_SOURCES]
    gaps = mesh.distances_mm(mesh.positions_mm[peaks])
    members = (gaps <= LOBE_MM) & (gaps == gaps.min(axis=0, initial=np.inf))
    fields = [problem.whitener @ np.tensordot(blocks[m], currents[m], ((0, 1), (0, 1))) for m in members]
    peaks = peaks[np.argsort([-np.linalg.norm(field) for field in fields], kind="stable").astype(int)]
    moments = np.linalg.eigh(currents[peaks] @ currents[peaks].mT)[1][:, :, -1]
    moments *= np.copysign(1, moments[:, -1:])
    if estimate.filter:
        filters = np.vecdot(estimate.filter(np.eye(u)).reshape(blocks.shape)[peaks].mT, moments[:, None])
    else:  # least squares
        columns = np.vecdot(blocks[peaks].mT, moments[:, None])
        filters = np.linalg.pinv(problem.whitener @ columns.T) @ problem.whitener
    posteriors = (peaks[:, None] == np.arange(len(currents))).astype(float)
    return Dipoles(peaks, moments, filters, mesh.positions_mm[peaks], np.full(len(peaks), np.nan), posteriors)


def peak_rows(stc: Any, mesh: Mesh, merge_mm: float | None = None) -> list[dict[str, Any]]:
    """Largest first. Positions are MRI coordinates; the amplitude is that at the peak's strongest sample."""
    power = image(stc.data)
    peaks = peak_indices(power, mesh, merge_mm)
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
