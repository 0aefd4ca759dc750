"""Data sets of the robustness target, simulated and scored in one process."""

import time
from functools import cache

import numpy as np

from dipolebench.pipeline.config.model import Config
from dipolebench.pipeline.rebuild import simulator_with_forward
from dipolebench.scoring.accuracy import SEARCH_SIZES_MM
from dipolebench.scoring.scores import score
from dipolebench.simulation.realistic import RealisticSimulator, draw_locations
from dipolebench.simulation.scenarios import LOCATION_POOL, Scenario

CONFIG = Config()
AT_14_MM = np.abs(SEARCH_SIZES_MM - 14).argmin()


@cache
def study(seed):
    settings = CONFIG.model_dump() | {"seed": seed, "locations": LOCATION_POOL}
    return simulator_with_forward(CONFIG.head.settings(), settings)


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
        scores = score(estimate, problem, truth, ["recall", "sai"])
        rows.append((1 - scores["recall"][AT_14_MM], scores["sai"][AT_14_MM], seconds))
    return np.array(rows).T
