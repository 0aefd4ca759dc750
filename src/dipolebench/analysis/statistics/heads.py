"""Paired differences between the heads of `robustness.nc`, which have the same sources."""

from collections.abc import Iterator
from itertools import combinations, product
from typing import TYPE_CHECKING, Any

from dipolebench.analysis.statistics.scenario_scores import first_sources, labels, level_of, samples
from dipolebench.analysis.statistics.scores import defined_mean
from dipolebench.analysis.statistics.student import clustered, t_test

if TYPE_CHECKING:
    import xarray as xr

COMPARED = ("recall", "sai", "merged_recall", "merged_error_mm", "localisation_error_mm")
STATISTICS = ("mean", "other_mean", "difference", "ci_low", "ci_high", "p", "locations")
ALL = "all"


def difference_columns(cube: "xr.Dataset") -> list[str]:
    return ["scenario", "method", level_of(cube), "score", "head", "other_head", *STATISTICS]


def difference_rows(cube: "xr.Dataset") -> Iterator[dict[str, Any]]:
    """Each head less each earlier one, over `ALL` levels and at each. Repeats of a source count once."""
    level, heads, methods = level_of(cube), labels(cube, "head"), labels(cube, "method")
    columns = difference_columns(cube)
    for scenario, value in product(labels(cube, "scenario"), [ALL, *cube[level].values.tolist()]):
        part = cube.sel({"scenario": [scenario]} | ({} if value == ALL else {level: [value]}))
        places = first_sources(part).isel(head=0).values.ravel()
        for score in COMPARED:
            values = samples(part, score)
            means = defined_mean(values)
            for old, new in combinations(range(len(heads)), 2):
                test = t_test(clustered(values[new] - values[old], places))
                numbers = means[new], means[old], test.mean, test.ci_low, test.ci_high, test.p, test.n
                for j, method in enumerate(methods):
                    place = scenario, method, value, score, heads[new], heads[old]
                    yield dict(zip(columns, [*place, *(x[j].item() for x in numbers)], strict=True))
