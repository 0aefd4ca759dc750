"""Assemble the scores of many cells, each of one method in one condition, into one labelled cube."""

import json
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
import xarray as xr

from dipolebench.arrays import Array
from dipolebench.scoring.accuracy import SEARCH_SIZES_MM
from dipolebench.scoring.calibration import BIN_EDGES, TALLIES
from dipolebench.scoring.scores import SCORES
from dipolebench.simulation.configurations import MAX_SOURCES
from dipolebench.store import Stored

# A cube has one of these dimensions.
LEVELS = {
    "snr_db": {"long_name": "single-trial SNR", "units": "dB"},
    "amplitude_nam": {"long_name": "source amplitude", "units": "nA m"},
}


def assemble(
    cells: Iterable[Stored],
    grid: Mapping[str, Sequence[Any]],
    n_locations: int,
    same_sources: Sequence[str],
) -> xr.Dataset:
    """`grid` gives the leading dimensions in order; it has `method`, `configuration` and one of `LEVELS`.

    The sources may depend on every dimension but those in `same_sources`.
    """
    places = [name for name in grid if name not in same_sources]
    shape, place_shape = [len(grid[name]) for name in grid], [len(grid[name]) for name in places]
    values: dict[str, Array] = {}
    vertices = np.full((*place_shape, n_locations, MAX_SOURCES), -1)
    positions = np.full((*vertices.shape, 3), np.nan)
    told = np.zeros(len(grid["method"]), bool)
    for cell in cells:
        label = json.loads(str(cell["label"]))
        index = {name: grid[name].index(label[name]) for name in grid}
        for name in filter(cell.__contains__, SCORES):
            array = cell[name]
            if name not in values:
                values[name] = np.full((*shape, *array.shape), np.nan)
            values[name][tuple(index[name] for name in grid)] = array
        place, sources = tuple(index[name] for name in places), cell["source_vertex"]
        vertices[place][:, : sources.shape[1]] = sources
        positions[place][:, : sources.shape[1]] = cell["source_position_mm"]
        told[index["method"]] = cell["told_n_sources"]

    dims = [*grid, "location", "search_size_mm"]
    variables: dict[str, Any] = {
        name: (dims[: array.ndim], array, {"long_name": SCORES[name].long_name, "units": SCORES[name].units})
        for name, array in values.items()
    }
    source_dims = [*places, "location", "source"]
    variables["source_vertex"] = (
        source_dims,
        vertices,
        {"long_name": "true source vertex, -1 for none", "units": "1"},
    )
    variables["source_position_mm"] = (
        [*source_dims, "axis"],
        positions,
        {"long_name": "true source position in MRI coordinates", "units": "mm"},
    )
    coordinates = {
        **{name: list(labels) for name, labels in grid.items()},
        **{name: (name, list(grid[name]), about) for name, about in LEVELS.items() if name in grid},
        "location": np.arange(n_locations),
        "search_size_mm": ("search_size_mm", SEARCH_SIZES_MM, {"long_name": "search size", "units": "mm"}),
        "source": np.arange(MAX_SOURCES),
        "axis": ["x", "y", "z"],
        "told_n_sources": ("method", told, {"long_name": "the method was told the number of sources"}),
    }
    return xr.Dataset(variables, coordinates)


def add_tallies(cube: xr.Dataset, cells: Iterable[Stored]) -> None:
    """Sum the calibration of each scenario's cells. A scenario without any has NaN."""
    sums: dict[str, dict[str, Any]] = {}
    for cell in cells:
        for name in TALLIES:
            by_scenario, scenario = sums.setdefault(name, {}), str(cell["scenario"])
            by_scenario[scenario] = by_scenario.get(scenario, 0) + cell[name]
    for name, by_scenario in sums.items():
        missing = np.nan * next(iter(by_scenario.values()))
        values = np.array([by_scenario.get(scenario, missing) for scenario in cube["scenario"].values])
        dims = ("scenario", "frequency_bin", "search_size_mm")[: values.ndim]
        cube[name] = dims, values, {"long_name": TALLIES[name], "units": "1"}
    if sums:
        about = {"long_name": "upper edge of the bin of support frequencies", "units": "1"}
        cube.coords["frequency_bin"] = "frequency_bin", BIN_EDGES[1:], about
