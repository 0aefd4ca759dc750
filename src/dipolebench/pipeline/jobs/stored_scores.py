"""The study's cube in an intermediate file, which a job reads without importing xarray."""

import json
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from dipolebench.analysis.statistics.scores import Scores
from dipolebench.store import Stored, save

if TYPE_CHECKING:
    import xarray as xr

ATTRIBUTES = ("settings", "versions")


def save_scores(path: Path, cube: "xr.Dataset") -> None:
    # Names come back from NetCDF as Python objects, which a store refuses.
    arrays = {str(name): np.array(variable.values.tolist()) for name, variable in cube.variables.items()}
    save(path, [*arrays.items(), *((name, cube.attrs[name]) for name in ATTRIBUTES)])


def load_scores(path: Path) -> Scores:
    return Scores(Stored(path), json.loads(load_attributes(path)["settings"]))


def load_attributes(path: Path) -> dict[str, str]:
    stored = Stored(path)
    return {name: str(stored[name]) for name in ATTRIBUTES}
