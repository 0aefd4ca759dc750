"""How far an estimate lies from the sources, and how well it follows them in time.

Where an estimate offers nothing, it is scored as a blind guess: a peak, or an image, anywhere on the mesh.
"""

import itertools

import numpy as np

from dipolebench.arrays import Array
from dipolebench.head.mesh import Mesh
from dipolebench.scoring.peaks import find_peaks, image
from dipolebench.scoring.transport import earth_movers_distance
from dipolebench.simulation.truth import Truth
from dipolebench.solvers.estimate import Estimate


def match(distances_mm: Array, peaks: Array) -> tuple[Array, Array]:
    """Pair k sources one to one with the k first `peaks`, so that the summed distance is least.

    `distances_mm` is (sources, vertices). Returns each source's peak, or -1 if none is left for it, and
    its distance, which is then the mean over all vertices.
    """
    k = len(distances_mm)
    slots = np.append(peaks[:k], np.full(max(0, k - len(peaks)), -1))
    gaps = np.where(slots >= 0, distances_mm[:, slots], distances_mm.mean(axis=1, keepdims=True))
    orders = np.array(list(itertools.permutations(range(k))))
    best = orders[gaps[np.arange(k), orders].sum(axis=1).argmin()]
    return slots[best], gaps[np.arange(k), best]


def dispersion(power: Array, distances_mm: Array) -> float:
    """The root mean square distance of the image's power from the nearest source."""
    return float(np.sqrt(np.average(distances_mm.min(axis=0) ** 2, weights=power)))


def course_correlation(estimated: Array, true: Array) -> float:
    """Pearson's |r|, as opposite walls of a sulcus differ in sign; 0 for a flat course."""
    a, b = estimated - estimated.mean(), true - true.mean()
    norms = np.linalg.norm(a) * np.linalg.norm(b)
    return min(1.0, float(abs(a @ b) / norms)) if norms > 0 else 0.0


def distance_scores(estimate: Estimate, mesh: Mesh, truth: Truth) -> dict[str, float]:
    power, distances = image(estimate.currents), mesh.distances_mm(truth.positions_mm)
    peaks, errors = match(distances, find_peaks(power, mesh))
    courses = estimate.currents[peaks] * (peaks >= 0)[:, None]
    if estimate.basis is not None:
        courses = courses @ estimate.basis.T
    power = power if power.any() else np.ones(len(power))
    return {
        "localisation_error_mm": float(errors.mean()),
        "emd_mm": earth_movers_distance(np.sqrt(power), np.sqrt(image(truth.courses)), distances),
        "dispersion_mm": dispersion(power, distances),
        "course_correlation": float(np.mean(list(map(course_correlation, courses, truth.courses)))),
    }
