"""Assemble the scores of many (method, condition) jobs into one labelled cube."""

import json
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Protocol

import numpy as np
import xarray as xr

from dipolebench.arrays import Array
from dipolebench.scoring.accuracy import SEARCH_SIZES_MM
from dipolebench.simulation.configurations import MAX_SOURCES

# Name: long name and units.
STUDY_SCORES = {
    "sai": ("spatial accuracy index", "1"),
    "tai": ("temporal accuracy index", "1"),
    "recall": ("share of sources found among the largest peaks", "1"),
    "free_energy": ("free energy of the final ReML", "nat"),
}


class Block(Protocol):
    """The scores of one job, with a JSON `label` that gives its place in the grid."""

    def __getitem__(self, name: str) -> Array: ...


def assemble(
    blocks: Iterable[Block],
    grid: Mapping[str, Sequence[Any]],
    n_locations: int,
    scores: Mapping[str, tuple[str, str]] = STUDY_SCORES,
    same_sources: Sequence[str] = ("method", "snr_db"),
) -> xr.Dataset:
    """`grid` gives the leading dimensions in order; it has `method`, `configuration` and `snr_db`.

    The sources may depend on every dimension but those in `same_sources`.
    """
    places = [name for name in grid if name not in same_sources]
    shape, place_shape = [len(grid[name]) for name in grid], [len(grid[name]) for name in places]
    values: dict[str, Array] = {}
    vertices = np.full((*place_shape, n_locations, MAX_SOURCES), -1)
    positions = np.full((*vertices.shape, 3), np.nan)
    told = np.zeros(len(grid["method"]), bool)
    for block in blocks:
        index = {name: grid[name].index(value) for name, value in json.loads(str(block["label"])).items()}
        for name in scores:
            array = block[name]
            if name not in values:
                values[name] = np.full((*shape, *array.shape), np.nan)
            values[name][tuple(index[name] for name in grid)] = array
        place, sources = tuple(index[name] for name in places), block["source_vertex"]
        vertices[place][:, : sources.shape[1]] = sources
        positions[place][:, : sources.shape[1]] = block["source_position_mm"]
        told[index["method"]] = block["told_n_sources"]

    dims = [*grid, "location", "search_size_mm"]
    variables: dict[str, Any] = {
        name: (dims[: values[name].ndim], values[name], {"long_name": title, "units": units})
        for name, (title, units) in scores.items()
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
        "snr_db": ("snr_db", list(grid["snr_db"]), {"long_name": "single-trial SNR", "units": "dB"}),
        "location": np.arange(n_locations),
        "search_size_mm": ("search_size_mm", SEARCH_SIZES_MM, {"long_name": "search size", "units": "mm"}),
        "source": np.arange(MAX_SOURCES),
        "axis": ["x", "y", "z"],
        "told_n_sources": ("method", told, {"long_name": "the method was told the number of sources"}),
    }
    return xr.Dataset(variables, coordinates)
