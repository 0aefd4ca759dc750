"""Read the scores of `robustness.nc` as samples, in which each data set is one value."""

from typing import TYPE_CHECKING

import numpy as np

from dipolebench.analysis.statistics.scores import SEARCH_SIZE_MM
from dipolebench.arrays import Array

if TYPE_CHECKING:
    import xarray as xr

TITLES = {
    "recall": f"Recall at {SEARCH_SIZE_MM:g} mm",
    "miss": f"Miss rate at {SEARCH_SIZE_MM:g} mm",
    "sai": f"SAI at {SEARCH_SIZE_MM:g} mm",
    "localisation_error_mm": "Localisation error (mm)",
    "emd_mm": "Earth mover's distance (mm)",
    "dispersion_mm": "Spatial dispersion (mm)",
    "course_correlation": "Time-course correlation",
}


def samples(cube: "xr.Dataset", score: str) -> Array:
    """(scenarios, methods, data sets) at 14 mm; NaN where a method did not run. "miss" is 1 - recall."""
    if score == "miss":
        return 1 - samples(cube, "recall")
    values = cube[score]
    if "search_size_mm" in values.dims:
        values = values.sel(search_size_mm=SEARCH_SIZE_MM, method="nearest")
    return np.reshape(values.values, (*values.shape[:2], -1))


def labels(cube: "xr.Dataset", dimension: str) -> list[str]:
    return cube[dimension].values.tolist()


def calibration(cube: "xr.Dataset") -> dict[str, dict[str, Array]]:
    """By scenario, each filled bin's `count`, mean `frequency`, and shares `exact` and `near`."""
    result = {}
    for scenario in labels(cube, "scenario") if "support_count" in cube else ():
        tally = cube.sel(scenario=scenario).sel(search_size_mm=SEARCH_SIZE_MM, method="nearest")
        count = tally["support_count"].values
        if not np.isnan(count).all():
            names = {"frequency": "support_frequency_sum", "exact": "support_exact", "near": "support_near"}
            shares = {key: tally[name].values[count > 0] / count[count > 0] for key, name in names.items()}
            result[scenario] = {"count": count[count > 0], **shares}
    return result
