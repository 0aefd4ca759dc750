"""Every score of an estimate. One that is added to `SCORES` reaches every cube."""

from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

import numpy as np

from dipolebench.arrays import Array
from dipolebench.reduction.problem import Problem
from dipolebench.scoring.accuracy import recall, spatial_accuracy, temporal_accuracy
from dipolebench.scoring.distances import course_correlation, dispersion, match
from dipolebench.scoring.peaks import find_peaks, image
from dipolebench.simulation.truth import Truth
from dipolebench.solvers.estimate import Estimate


class Comparison:
    """An estimate beside the truth, with what its scores share."""

    def __init__(self, estimate: Estimate, problem: Problem, truth: Truth) -> None:
        self.estimate, self.problem, self.truth = estimate, problem, truth
        self.image = image(estimate.currents)
        self.peaks = find_peaks(self.image, problem.mesh)
        self.distances_mm = problem.mesh.distances_mm(truth.positions_mm)  # (sources, vertices)
        self.nearest_mm = self.distances_mm.min(axis=0)
        self.matched, self.errors_mm = match(self.distances_mm, self.peaks)
        # An empty image is scored as a blind guess.
        self.power = self.image if len(self.peaks) else np.ones(len(self.image))


class Score(NamedTuple):
    title: str
    long_name: str
    units: str
    compute: Callable[[Comparison], Any] | None  # a number, or one for each search size


def _tai(c: Comparison) -> Array:
    currents, basis, modes = c.estimate.currents, c.estimate.basis, c.problem.temporal_modes
    if basis is not modes:
        currents = currents @ (modes if basis is None else basis.T @ modes)
    nearest = np.where(c.image > 0, c.nearest_mm, np.inf)  # a vertex without current predicts nothing
    return temporal_accuracy(c.problem.reduced_mean, c.problem.lead_field, currents, nearest)


def _emd(c: Comparison) -> float:
    from dipolebench.scoring.transport import earth_movers_distance  # figures read titles here, without numba

    return earth_movers_distance(np.sqrt(c.power), np.sqrt(image(c.truth.courses)), c.distances_mm)


def _correlation(c: Comparison) -> float:
    courses = c.estimate.currents[c.matched] * (c.matched >= 0)[:, None]
    if c.estimate.basis is not None:
        courses = courses @ c.estimate.basis.T
    return sum(map(course_correlation, courses, c.truth.courses)) / len(courses)


SCORES = {
    "sai": Score(
        "SAI",
        "spatial accuracy index",
        "1",
        lambda c: spatial_accuracy(c.image[c.peaks], c.nearest_mm[c.peaks]),
    ),
    "tai": Score("TAI", "temporal accuracy index", "1", _tai),
    "recall": Score(
        "Recall",
        "share of sources found among the largest peaks",
        "1",
        lambda c: recall(c.distances_mm[:, c.peaks]),
    ),
    "free_energy": Score(
        "Free energy", "free energy of the final ReML", "nat", lambda c: c.estimate.free_energy
    ),
    "localisation_error_mm": Score(
        "Localisation error",
        "mean distance of the sources from their matched peaks",
        "mm",
        lambda c: c.errors_mm.mean(),
    ),
    "emd_mm": Score(
        "Earth mover's distance", "earth mover's distance from the image to the sources", "mm", _emd
    ),
    "dispersion_mm": Score(
        "Spatial dispersion",
        "root mean square distance of the image from the nearest source",
        "mm",
        lambda c: dispersion(c.power, c.nearest_mm),
    ),
    "course_correlation": Score(
        "Time-course correlation",
        "mean absolute correlation of the matched peaks with their sources",
        "1",
        _correlation,
    ),
    "cpu_seconds": Score("CPU time", "CPU time of the inversion", "s", None),
}
PAPER_SCORES = ("sai", "tai", "recall", "free_energy")


def score(
    estimate: Estimate, problem: Problem, truth: Truth, names: Iterable[str] = SCORES
) -> dict[str, Array]:
    comparison = Comparison(estimate, problem, truth)
    return {name: np.asarray(compute(comparison)) for name in names if (compute := SCORES[name].compute)}
