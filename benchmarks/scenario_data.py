"""Data sets of the robustness target, simulated and scored in one process."""

import time
from functools import cache

import numpy as np

from dipolebench.head.build import build_head
from dipolebench.head.patches import spread_centres
from dipolebench.pipeline.config.model import Config
from dipolebench.reduction.model import model_of
from dipolebench.scoring.accuracy import SEARCH_SIZES_MM, score
from dipolebench.simulation.data_set import Simulator
from dipolebench.simulation.locations import choose_locations
from dipolebench.simulation.realistic import RealisticSimulator, draw_locations
from dipolebench.simulation.scenarios import LOCATION_POOL, Scenario

CONFIG = Config()
AT_14_MM = np.abs(SEARCH_SIZES_MM - 14).argmin()


@cache
def study(seed):
    head = build_head(CONFIG.head.settings())
    centres = spread_centres(head.mesh)
    locations = choose_locations(head, centres, LOCATION_POOL, seed)
    return Simulator.from_settings(
        head, model_of(head), centres, locations, CONFIG.model_dump() | {"seed": seed}
    )


@cache
def data_sets(scenario, seed, locations):
    """(truth, problem) for `locations` in each of the 35 conditions."""
    cases = draw_locations(study(seed), CONFIG.configurations, CONFIG.snr_db, locations)
    return list(RealisticSimulator(study(seed), CONFIG.head.settings(), Scenario(scenario)).data_sets(cases))


def measure(entry, data):
    """The miss rate and SAI at 14 mm, and the CPU seconds, of each data set: (3, data sets)."""
    rows = []
    for truth, problem in data:
        start = time.process_time()
        estimate = entry.invert(problem, len(truth.vertices), "a benchmark")
        seconds = time.process_time() - start
        scores = score(estimate, problem, truth.positions_mm)
        rows.append((1 - scores["recall"][AT_14_MM], scores["sai"][AT_14_MM], seconds))
    return np.array(rows).T
