"""Data sets of the robustness target, simulated and scored in one process."""

import time
from dataclasses import replace
from functools import cache

import numpy as np

from dipolebench.pipeline.config.model import Config
from dipolebench.pipeline.grids import robustness_grid
from dipolebench.pipeline.rebuild import simulator_with_forward
from dipolebench.reduction.model import HEAD_ERRORS
from dipolebench.scoring.accuracy import SEARCH_SIZES_MM
from dipolebench.scoring.scores import score
from dipolebench.simulation.lab import Lab
from dipolebench.simulation.realistic import RealisticSimulator, draw_locations
from dipolebench.simulation.scenarios import LOCATION_POOL, Scenario

CONFIG = Config()
AT_14_MM = np.abs(SEARCH_SIZES_MM - 14).argmin()


@cache
def study(seed, head):
    return simulator_with_forward(head, CONFIG.model_dump() | {"seed": seed, "locations": LOCATION_POOL})


@cache
def data_sets(scenario, seed, locations):
    """(truth, problem) for `locations` in each of the 35 conditions."""
    head = robustness_grid(CONFIG).head_under(scenario)[1]
    simulator, sources = study(seed, head), study(seed, CONFIG.head.settings())
    if scenario == "other_head":
        simulator = replace(simulator, model=replace(simulator.model, head_error=HEAD_ERRORS[False, True]))
    cases = draw_locations(sources, CONFIG.configurations, CONFIG.snr_db, locations)
    return list(
        RealisticSimulator(simulator, head, Scenario(scenario), Lab(sources=sources)).data_sets(cases)
    )


def measure(entry, data):
    """The miss rate and SAI at 14 mm, and the CPU seconds, of each data set: (3, data sets)."""
    rows = []
    for truth, problem in data:
        start = time.process_time()
        estimate = entry.invert(problem, len(truth.vertices), "a benchmark")
        seconds = time.process_time() - start
        scores = score(estimate, problem, truth, ["recall", "sai"])
        rows.append((1 - scores["recall"][AT_14_MM], scores["sai"][AT_14_MM], seconds))
    return np.array(rows).T
