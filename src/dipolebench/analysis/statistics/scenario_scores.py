"""Read the scores of `robustness.nc` as samples, in which each data set is one value."""

from typing import TYPE_CHECKING

import numpy as np

from dipolebench.analysis.statistics.scores import SEARCH_SIZE_MM
from dipolebench.arrays import Array
from dipolebench.scoring.scores import SCORES

if TYPE_CHECKING:
    import xarray as xr


def axis_title(cube: "xr.Dataset", score: str) -> str:
    """What `samples` gives for `score`."""
    if score == "miss" or "search_size_mm" in cube[score].dims:
        return f"{'Miss rate' if score == 'miss' else SCORES[score].title} at {SEARCH_SIZE_MM:g} mm"
    return SCORES[score].title + f" ({SCORES[score].units})" * (SCORES[score].units != "1")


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
