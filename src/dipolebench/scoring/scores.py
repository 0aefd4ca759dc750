"""Every score of an estimate. One that is added to `SCORES` reaches the cubes."""

from collections.abc import Callable, Iterable
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from dipolebench.arrays import Array
from dipolebench.reduction.problem import Problem
from dipolebench.scoring.accuracy import recall, spatial_accuracy, temporal_accuracy
from dipolebench.scoring.detection import coverage, false_sources, roc_area
from dipolebench.scoring.distances import course_correlation, dispersion, match
from dipolebench.scoring.peaks import find_peaks, image, location_image, pairings, without_lobes
from dipolebench.simulation.truth import Truth
from dipolebench.solvers.estimate import Estimate


class Comparison:
    """An estimate beside the truth, with what its scores share."""

    def __init__(self, estimate: Estimate, problem: Problem, truth: Truth) -> None:
        self.estimate, self.problem, self.truth = estimate, problem, truth
        self.model = model = estimate.model or problem.model
        self.image = location_image(estimate.currents, model.column_weights)
        self.peaks = find_peaks(self.image, model.locations)
        self.distances_mm = model.locations.distances_mm(truth.positions_mm)  # (sources, vertices)
        self.nearest_mm = self.distances_mm.min(axis=0)
        self.matched, self.errors_mm = match(self.distances_mm, self.peaks)
        # An empty image is scored as a blind guess.
        self.power = self.image if len(self.peaks) else np.ones(len(self.image))

    @cached_property
    def gaps_mm(self) -> Array:
        """(true sources, reported sources): the method's own dipoles, or else its peaks less their lobes."""
        if (dipoles := self.estimate.dipoles) is not None and len(dipoles.locations):
            return np.linalg.norm(self.truth.positions_mm[:, None] - dipoles.positions_mm, axis=2)
        return self.distances_mm[:, without_lobes(self.peaks, self.model.locations)]


class Score(NamedTuple):
    title: str
    long_name: str
    units: str
    compute: Callable[[Comparison], Any] | None  # a number, or one for each search size
    in_study: bool = True  # False for one that only `robustness` computes


def _tai(c: Comparison) -> Array:
    currents, basis, modes = c.estimate.currents, c.estimate.basis, c.problem.temporal_modes
    if basis is not modes:
        currents = currents @ (modes if basis is None else basis.T @ modes)
    nearest = np.where(c.image > 0, c.nearest_mm, np.inf)  # a vertex without current predicts nothing
    return temporal_accuracy(
        c.problem.reduced_mean, c.model.lead_field, currents, nearest.repeat(c.model.n_orient)
    )


def _emd(c: Comparison) -> float:
    from dipolebench.scoring.transport import earth_movers_distance  # figures read titles here, without numba

    return earth_movers_distance(np.sqrt(c.power), np.sqrt(image(c.truth.courses)), c.distances_mm)


def _correlation(c: Comparison) -> float:
    weights, currents = c.model.column_weights, c.estimate.currents
    moments = currents.reshape(len(c.image), len(weights), -1)[c.matched] * weights[:, None]
    if len(weights) > 1:  # along the main direction
        moments = np.linalg.eigh(moments @ moments.mT)[1][:, :, -1:].mT @ moments
    courses = moments[:, 0] * (c.matched >= 0)[:, None]
    if c.estimate.basis is not None:
        courses = courses @ c.estimate.basis.T
    return sum(map(course_correlation, courses, c.truth.courses)) / len(courses)


def _merged_error(c: Comparison) -> float:
    return pairings(c.gaps_mm, c.distances_mm.mean(axis=1, keepdims=True))[1].mean(axis=1).min()


def _coverage(c: Comparison) -> float:
    dipoles = c.estimate.dipoles
    return np.nan if dipoles is None or not len(dipoles.locations) else coverage(c.gaps_mm, dipoles.radii_mm)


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
    "merged_recall": Score(
        "Merged recall",
        "share of sources found among the first reported sources, with lobes merged",
        "1",
        lambda c: recall(c.gaps_mm),
        in_study=False,
    ),
    "merged_error_mm": Score(
        "Merged error",
        "mean distance of the sources from their matched reported sources, with lobes merged",
        "mm",
        _merged_error,
        in_study=False,
    ),
    "false_sources": Score(
        "False sources",
        "number of reported sources, with lobes merged, that no true source accounts for",
        "1",
        lambda c: false_sources(c.gaps_mm),
        in_study=False,
    ),
    "roc_area": Score(
        "ROC area",
        "area under the ROC curve of the image, as a detector of the sources",
        "1",
        lambda c: roc_area(c.image, c.distances_mm),
        in_study=False,
    ),
    "radius_coverage": Score(
        "Coverage",
        "share of the stated 95% radii that hold a true source",
        "1",
        _coverage,
        in_study=False,
    ),
    "cpu_seconds": Score("CPU time", "CPU time of the inversion", "s", None),
}
STUDY_SCORES = tuple(name for name, each in SCORES.items() if each.in_study)


def score(
    estimate: Estimate, problem: Problem, truth: Truth, names: Iterable[str] = STUDY_SCORES
) -> dict[str, Array]:
    comparison = Comparison(estimate, problem, truth)
    return {name: np.asarray(compute(comparison)) for name in names if (compute := SCORES[name].compute)}
