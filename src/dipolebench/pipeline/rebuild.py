"""One data set of a finished study, made again from its coordinates."""

import json
from dataclasses import dataclass, replace
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

from dipolebench.analysis.cube.format import read_cube
from dipolebench.arrays import Array
from dipolebench.errors import InputError, unknown
from dipolebench.head.build import build_head, forward_of
from dipolebench.head.head import Head
from dipolebench.head.settings import HeadSettings
from dipolebench.methods.interface.entry import Entry
from dipolebench.pipeline.config.load import load_config
from dipolebench.pipeline.config.model import Config
from dipolebench.pipeline.grids import study_grid
from dipolebench.pipeline.jobs.stored_data import data_arrays, data_sets
from dipolebench.reduction.problem import Problem
from dipolebench.scoring.scores import score
from dipolebench.simulation.data_set import Simulator
from dipolebench.simulation.truth import Truth
from dipolebench.solvers.estimate import Estimate
from dipolebench.threads import one_thread


@dataclass(frozen=True, eq=False)
class DataSet:
    head: Head  # with its `lead_field`, `channel_names` and `mesh`
    truth: Truth  # the sources' `vertices`, `positions_mm` and `courses`
    problem: Problem  # what the methods were given
    config: Config  # the study's settings

    def invert(self, method: str) -> Estimate:
        """The estimate of one of the study's methods, with currents (vertices, samples)."""
        return self._estimate(method).in_time()

    def score(self, method: str) -> dict[str, Array]:
        """Every score, as in the cube."""
        with one_thread():
            return score(self._estimate(method), self.problem, self.truth)

    def _estimate(self, method: str) -> Estimate:
        entries = study_grid(self.config).methods
        if method not in entries:
            raise InputError(unknown("method", method, entries))
        entry = Entry(**entries[method])
        with one_thread():
            return entry.invert(self.problem, len(self.truth.vertices), "this data set")


def rebuild(results: str | Path, *, configuration: str, snr_db: float, location: int) -> DataSet:
    """Simulate again the data set at these coordinates of `results`, an output folder or its `scores.nc`.

    Call it from the folder in which the study ran if the config names files by relative paths.
    """
    path = Path(results) / "scores.nc" if Path(results).is_dir() else Path(results)
    cube = read_cube(path)
    for name, value in {"configuration": configuration, "snr_db": snr_db, "location": location}.items():
        if value not in cube[name].values.tolist():
            raise InputError(f"{path} has no {name} {value!r}; it has {cube[name].values.tolist()}")
    config = load_config(json.loads(cube.attrs["settings"]))
    if study_grid(config).key != cube.attrs["key"]:
        raise InputError(
            f"the code, a package or an input file has changed since {path} was made, so the data set might "
            f"differ; run the study again, or install these versions: {cube.attrs['versions']}"
        )
    with one_thread():
        simulator = _simulator(cube.attrs["key"], cube.attrs["settings"])
        stored = dict(data_arrays([simulator.data_set(configuration, snr_db, int(location))]))
        return DataSet(simulator.head, *next(data_sets(stored, simulator.model)), config)


@lru_cache(maxsize=1)
def _simulator(key: str, settings: str) -> Simulator:
    values: dict[str, Any] = json.loads(settings)
    return simulator_with_forward(load_config(values).head.settings(), values)


def simulator_with_forward(settings: HeadSettings, values: dict[str, Any]) -> Simulator:
    """Its model solves the forward problem again if a method asks for more than the fixed lead field."""
    simulator = Simulator.on(build_head(settings), values)
    read_forward = cache(lambda: forward_of(settings, simulator.head))
    return replace(simulator, model=replace(simulator.model, read_forward=read_forward))
