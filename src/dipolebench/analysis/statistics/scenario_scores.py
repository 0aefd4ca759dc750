"""Read the scores of `robustness.nc` as samples, in which each data set is one value."""

from itertools import product
from typing import TYPE_CHECKING

import numpy as np

from dipolebench.analysis.statistics.scores import SEARCH_SIZE_MM
from dipolebench.analysis.statistics.student import clustered
from dipolebench.arrays import Array
from dipolebench.scoring.calibration import TALLIES
from dipolebench.scoring.scores import SCORES
from dipolebench.simulation.scenarios import title_of

if TYPE_CHECKING:
    import xarray as xr

CASE_DIMS = ("scenario", "head")


def axis_title(cube: "xr.Dataset", score: str) -> str:
    """What `samples` gives for `score`."""
    if score == "miss" or "search_size_mm" in cube[score].dims:
        return f"{'Miss rate' if score == 'miss' else SCORES[score].title} at {SEARCH_SIZE_MM:g} mm"
    return SCORES[score].title + f" ({SCORES[score].units})" * (SCORES[score].units != "1")


def cases(cube: "xr.Dataset") -> list[dict[str, str]]:
    """Each scenario or, if there are several heads, each scenario on each head."""
    dims = [dim for dim in CASE_DIMS if dim in cube.dims]
    return [dict(zip(dims, each, strict=True)) for each in product(*(labels(cube, dim) for dim in dims))]


def case_titles(cube: "xr.Dataset") -> list[str]:
    return [", ".join([title_of(case.pop("scenario")), *case.values()]) for case in cases(cube)]


def level_of(cube: "xr.Dataset") -> str:
    """The dimension along which the sources get easier to see."""
    return "amplitude_nam" if "amplitude_nam" in cube.dims else "snr_db"


def samples(cube: "xr.Dataset", score: str) -> Array:
    """(cases, methods, data sets) at 14 mm; NaN where a method did not run. "miss" is 1 - recall."""
    if score == "miss":
        return 1 - samples(cube, "recall")
    values = cube[score]
    if "search_size_mm" in values.dims:
        values = values.sel(search_size_mm=SEARCH_SIZE_MM, method="nearest")
    values = values.transpose(*CASE_DIMS, "method", ..., missing_dims="ignore")
    return np.reshape(values.values, (len(cases(cube)), cube.sizes["method"], -1))


def first_sources(cube: "xr.Dataset") -> "xr.DataArray":
    """The vertex of each data set's first source. Data sets that share it are not independent."""
    template = cube["recall"].isel(method=0, search_size_mm=0, drop=True)
    return cube["source_vertex"].isel(source=0, drop=True).broadcast_like(template).transpose(*template.dims)


def by_location(cube: "xr.Dataset", score: str) -> Array:
    """`samples` with one value for each of the `first_sources`, as `clustered` gives it, padded with NaN."""
    values = samples(cube, score)
    places = first_sources(cube).transpose(*CASE_DIMS, ..., missing_dims="ignore").values
    result = np.full(values.shape, np.nan)
    for out, case, place in zip(result, values, places.reshape(len(values), -1), strict=True):
        merged = clustered(case, place)
        out[:, : merged.shape[1]] = merged
    return result


def labels(cube: "xr.Dataset", dimension: str) -> list[str]:
    return cube[dimension].values.tolist()


def calibration(cube: "xr.Dataset") -> dict[str, dict[str, Array]]:
    """By scenario, each filled bin's `count`, mean `frequency`, and shares `exact` and `near`."""
    result = {}
    for scenario in labels(cube, "scenario") if "support_count" in cube else ():
        tally = (
            cube[list(TALLIES)].sel(scenario=scenario).sel(search_size_mm=SEARCH_SIZE_MM, method="nearest")
        )
        tally = tally.sum("head", min_count=1) if "head" in tally.dims else tally
        count = tally["support_count"].values
        if not np.isnan(count).all():
            names = {"frequency": "support_frequency_sum", "exact": "support_exact", "near": "support_near"}
            shares = {key: tally[name].values[count > 0] / count[count > 0] for key, name in names.items()}
            result[scenario] = {"count": count[count > 0], **shares}
    return result
