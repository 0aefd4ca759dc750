"""The table of a result's sources."""

from typing import Any

import numpy as np
from mne.transforms import apply_trans

from dipolebench.arrays import Array
from dipolebench.head.atlas import Anatomy
from dipolebench.recordings.observation import Observation
from dipolebench.reduction.model import COVERAGE_SD
from dipolebench.solvers.estimate import Dipoles

# A region with less of the posterior than this is not listed.
TOUCHED = 0.01
# The locations with the least chance, up to so much in all, are left out of a posterior.
NEGLIGIBLE = 1e-3


def doubt(focal: Dipoles, source: int, observation: Observation) -> tuple[Array, Array, float]:
    """Where a source may be, as a mixture of normal distributions: its centres, weights and deviation in mm.

    The posterior over the grid is blurred by what the radius holds besides: the head model's error and the
    grid's step.
    """
    chances, radius = focal.posteriors[source], focal.radii_mm[source]
    likely = np.argsort(-chances)
    likely = likely[: np.count_nonzero(chances[likely].cumsum() < 1 - NEGLIGIBLE) + 1]
    points, chances = observation.head.sources.mesh.positions_mm[likely], chances[likely]
    variance = chances @ np.mean((points - focal.positions_mm[source]) ** 2, axis=1)
    least = observation.problem.model.head_error.sd_mm
    return points, chances, float(np.sqrt(np.fmax((radius / COVERAGE_SD) ** 2 - variance, least**2)))


def source_columns(
    focal: Dipoles, courses: Array, observation: Observation, anatomy: Anatomy, *, in_am: bool
) -> dict[str, Any]:
    places = focal.positions_mm
    head = 1000 * apply_trans(observation.head.forward["mri_head_t"], places / 1000)
    shares = [
        anatomy.shares(*doubt(focal, i, observation)) if np.isfinite(radius) else {}
        for i, radius in enumerate(focal.radii_mm)
    ]
    peaks = np.abs(courses).argmax(axis=1)
    return {
        **{f"head_{axis}_mm": head[:, i] for i, axis in enumerate("xyz")},
        "radius95_mm": focal.radii_mm,
        **{f"mni_{axis}_mm": apply_trans(anatomy.to_mni, places)[:, i] for i, axis in enumerate("xyz")},
        "region": np.array(
            [next(iter(s), "") or anatomy.region(p) for s, p in zip(shares, places, strict=True)], str
        ),
        "region_share": np.array([max(found.values(), default=np.nan) for found in shares]),
        "regions": np.array(
            [
                "; ".join(f"{name} {share:.0%}" for name, share in s.items() if share >= TOUCHED)
                for s in shares
            ],
            str,
        ),
        "latency_s": observation.times[peaks] if observation.signs is None else np.full(len(peaks), np.nan),
        "amplitude_nam": (1e9 if in_am else np.nan) * np.abs(courses).max(axis=1),
        **({} if observation.signs is None else {"power": np.where(courses[:, 0] > 0, "rises", "falls")}),
    }
