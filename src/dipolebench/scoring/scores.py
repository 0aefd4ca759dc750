"""Every score of one estimate. To add one, name it in `SCORES` and compute it in `score_all`."""

from typing import Any, NamedTuple

from dipolebench.reduction.problem import Problem
from dipolebench.scoring.accuracy import score
from dipolebench.scoring.distances import distance_scores
from dipolebench.simulation.truth import Truth
from dipolebench.solvers.estimate import Estimate


class Score(NamedTuple):
    title: str
    long_name: str
    units: str = "1"


SCORES = {
    "sai": Score("SAI", "spatial accuracy index"),
    "tai": Score("TAI", "temporal accuracy index"),
    "recall": Score("Recall", "share of sources found among the largest peaks"),
    "free_energy": Score("Free energy", "free energy of the final ReML", "nat"),
    "localisation_error_mm": Score(
        "Localisation error", "mean distance of the sources from their matched peaks", "mm"
    ),
    "emd_mm": Score("Earth mover's distance", "earth mover's distance from the image to the sources", "mm"),
    "dispersion_mm": Score(
        "Spatial dispersion", "root mean square distance of the image from the nearest source", "mm"
    ),
    "course_correlation": Score(
        "Time-course correlation", "mean absolute correlation of the matched peaks with their sources"
    ),
    "cpu_seconds": Score("CPU time", "CPU time of the inversion", "s"),
}


def score_all(estimate: Estimate, problem: Problem, truth: Truth) -> dict[str, Any]:
    return score(estimate, problem, truth.positions_mm) | distance_scores(estimate, problem.mesh, truth)
