"""Cubes of any shape with random scores, for tests of what is computed from a cube."""

import json

import numpy as np
import xarray as xr

from dipolebench.methods.interface.registry import PAPER_METHODS
from dipolebench.scoring.accuracy import SEARCH_SIZES_MM
from dipolebench.simulation.configurations import CONFIGURATIONS


def made_up_cube(
    methods=PAPER_METHODS,
    configurations=tuple(CONFIGURATIONS),
    snrs=(-30, -20, -10, 0, 10),
    locations=12,
    told=(),
):
    rng = np.random.default_rng(0)
    coordinates = {
        "method": list(methods),
        "configuration": list(configurations),
        "snr_db": np.array(snrs, float),
        "location": np.arange(locations),
        "search_size_mm": SEARCH_SIZES_MM,
    }
    dims, shape = list(coordinates), [len(values) for values in coordinates.values()]
    variables = {name: (dims, rng.uniform(0.4, 0.6, shape)) for name in ("sai", "tai", "recall")}
    variables["free_energy"] = (dims[:4], 10 * rng.standard_normal(shape[:4]))
    variables["source_vertex"] = (("location", "source"), np.arange(locations)[:, None])
    coordinates["told_n_sources"] = ("method", [name in told for name in methods])
    attributes = {"settings": json.dumps({"seed": 0}), "versions": json.dumps({"numpy": np.__version__})}
    return xr.Dataset(variables, coordinates, attributes)
