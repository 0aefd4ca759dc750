"""How far an estimate lies from the sources, and how well it follows them in time.

Where an estimate offers nothing, it is scored as a blind guess: a peak, or an image, anywhere on the mesh.
"""

import numpy as np

from dipolebench.arrays import Array
from dipolebench.scoring.peaks import pairings


def match(distances_mm: Array, peaks: Array) -> tuple[Array, Array]:
    """Pair k sources one to one with the k first `peaks`, so that the summed distance is least.

    `distances_mm` is (sources, vertices). Returns each source's peak, or -1 if none is left for it, and
    its distance, which is then the mean over all vertices.
    """
    k = len(distances_mm)
    ways, gaps = pairings(distances_mm[:, peaks[:k]], distances_mm.mean(axis=1, keepdims=True))
    best = gaps.sum(axis=1).argmin()
    return np.append(peaks[:k], np.full(k, -1))[ways[best]], gaps[best]


def dispersion(power: Array, nearest_mm: Array) -> float:
    """The root mean square distance of the image's power from the nearest source."""
    return float(np.sqrt(nearest_mm**2 @ power / power.sum()))


def course_correlation(estimated: Array, true: Array) -> float:
    """Pearson's |r|, as opposite walls of a sulcus differ in sign; 0 for a flat course."""
    a, b = estimated - estimated.mean(), true - true.mean()
    norms = np.linalg.norm(a) * np.linalg.norm(b)
    return min(1.0, float(abs(a @ b) / norms)) if norms > 0 else 0.0
