"""How well each method sees each place of a region."""

import numpy as np
import xarray as xr

from dipolebench.analysis.statistics.scenario_scores import level_of
from dipolebench.analysis.statistics.scores import SEARCH_SIZE_MM

# The first of these that was run is mapped, or else the last scenario.
MOST_REAL = ("other_head", "brain_noise")


def region_scores(cube: xr.Dataset) -> xr.Dataset:
    """By head, method and location, for the configuration with the fewest sources.

    `weakest` is the lowest level from which on all sources are found; infinite if the highest is missed.
    """
    scenarios, level = cube["scenario"].values.tolist(), level_of(cube)
    scenario = next((name for name in MOST_REAL if name in scenarios), scenarios[-1])
    cube = cube.sel(scenario=scenario).isel(configuration=0)
    recall = (
        cube["merged_recall"].sel(search_size_mm=SEARCH_SIZE_MM, method="nearest").drop_vars("search_size_mm")
    )
    last_missed = cube[level].where(recall < 1, -np.inf).max(level)
    scores = {
        "error_mm": cube["merged_error_mm"].mean(level),
        "miss_rate": 1 - recall.mean(level),
        "weakest": cube[level].where(cube[level] > last_missed, np.inf).min(level),
        "source_vertex": cube["source_vertex"].isel({level: 0, "source": 0}, drop=True),
    }
    result = xr.Dataset(scores)
    return (result if "head" in result.dims else result.expand_dims(head=[""])).transpose(
        "head", "method", ...
    )
