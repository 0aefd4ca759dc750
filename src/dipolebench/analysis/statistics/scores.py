"""Select scores from a cube, with the location as the unit of every statistic.

All SNRs of a configuration share their sources, and all configurations share their first source. Data sets
at one location are therefore not independent, and only locations are.
"""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from dipolebench.analysis.labels import decibels, method_label
from dipolebench.arrays import Array

if TYPE_CHECKING:
    import xarray as xr

ACCURACIES = ("sai", "tai", "recall")
SEARCH_SIZE_MM = 14.0  # of the paper's tests; the nearest on the grid is 13.9


class NotRun(LookupError):
    """The cube lacks what was asked for."""


class Scores:
    def __init__(self, cube: "xr.Dataset", settings: Mapping[str, Any] | None = None) -> None:
        self.methods: list[str] = np.asarray(cube["method"]).tolist()
        self.configurations: list[str] = np.asarray(cube["configuration"]).tolist()
        self.snrs: list[float] = np.asarray(cube["snr_db"]).tolist()
        self.sizes_mm: Array = np.asarray(cube["search_size_mm"])
        self.told = dict(zip(self.methods, np.asarray(cube["told_n_sources"], bool).tolist(), strict=True))
        self.labels = {name: method_label(name, told) for name, told in self.told.items()}
        self.values = {name: np.asarray(cube[name]) for name in (*ACCURACIES, "free_energy")}
        self.settings = settings or {}

    def at(self, score: str, size_mm: float = SEARCH_SIZE_MM) -> Array:
        """(methods, configurations, SNRs, locations), at the nearest search size if the score has one."""
        values = self.values[score]
        return values if values.ndim == 4 else values[..., np.abs(self.sizes_mm - size_mm).argmin()]

    def data_sets(
        self,
        score: str,
        method: str,
        configurations: Sequence[str],
        snrs: Sequence[float],
        size_mm: float = SEARCH_SIZE_MM,
    ) -> Array:
        """(conditions, locations)."""
        lacking = [name for name in [method] if name not in self.methods]
        lacking += [name for name in configurations if name not in self.configurations]
        lacking += [decibels(snr) for snr in snrs if snr not in self.snrs]
        if lacking:
            raise NotRun(f"needs {', '.join(lacking)}")
        rows, columns = (
            [self.configurations.index(c) for c in configurations],
            list(map(self.snrs.index, snrs)),
        )
        values = self.at(score, size_mm)[self.methods.index(method)]
        return values[np.ix_(rows, columns)].reshape(-1, values.shape[-1])

    def by_location(
        self,
        score: str,
        method: str,
        configurations: Sequence[str],
        snrs: Sequence[float],
        size_mm: float = SEARCH_SIZE_MM,
    ) -> Array:
        """Each location's mean over the conditions: (locations,)."""
        return defined_mean(self.data_sets(score, method, configurations, snrs, size_mm), axis=0)

    def log_bayes_factors(
        self, first: str, second: str, configurations: Sequence[str], snrs: Sequence[float]
    ) -> Array:
        """The first method's free energy less the second's: (conditions, locations)."""
        energies = [self.data_sets("free_energy", name, configurations, snrs) for name in (first, second)]
        if self._trial_handling(first) != self._trial_handling(second):
            raise NotRun(f"needs {first} and {second} to model the same data, with one trial_handling")
        if np.isnan(factors := energies[0] - energies[1]).all():
            raise NotRun(f"needs the free energies of {first} and {second}")
        return factors

    def _trial_handling(self, name: str) -> str | None:
        own = {method["name"]: method.get("trial_handling") for method in self.settings.get("methods", [])}
        return own.get(name) or self.settings.get("trial_handling")


def defined_mean(values: Array, axis: int = -1) -> Array:
    """The mean of the values that are not NaN; NaN, with no warning, if there are none."""
    with np.errstate(invalid="ignore"):
        return np.nansum(values, axis) / np.sum(~np.isnan(values), axis)
