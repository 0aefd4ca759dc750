"""Units a data set for simulating, reducing, inverting with the paper's six methods and scoring."""

import itertools
import time
from collections import Counter
from unittest.mock import patch

from timing import unit

from dipolebench.head.build import build_head
from dipolebench.head.settings import HeadSettings
from dipolebench.methods.interface.entry import Entry
from dipolebench.methods.interface.registry import PAPER_METHODS
from dipolebench.pipeline.config.model import Config
from dipolebench.scoring.scores import score
from dipolebench.simulation.data_set import Simulator
from dipolebench.solvers.gaussian import Dense

PAPER_SCORES = ("sai", "tai", "recall", "free_energy")
UNIT_FLOPS = 2 * 99 * 99 * 8196
CONFIG = Config(seed=2012)


def grid(simulator, locations):
    """CPU seconds a data set of each stage, over the paper's 35 conditions."""
    entries, seconds = [Entry(name, name, {}, "pooled") for name in PAPER_METHODS], Counter()

    def timed(stage, function, *arguments):
        start = time.process_time()
        result = function(*arguments)
        seconds[stage] += time.process_time() - start
        return result

    places = list(itertools.product(CONFIG.configurations, CONFIG.snr_db, locations))
    for place in places:
        truth, problem = timed("simulate and reduce", simulator.data_set, *place)
        for entry in entries:
            estimate = timed(entry.name, entry.invert, problem, 0, str(place))
            timed("score (six times)", score, estimate, problem, truth, PAPER_SCORES)
    return {stage: total / len(places) for stage, total in seconds.items()}


def floor(simulator):
    """Units that the products and factorisations of a data set would take at the unit's own speed."""
    u, n = simulator.model.lead_field.shape
    flops = Counter()

    def counting(name, count):
        original = getattr(Dense, name)

        def wrapper(self, *arguments):
            result = original(self, *arguments)
            flops[name] += count(self, *arguments)
            return result

        return patch.object(Dense, name, wrapper)

    def likelihood(dense, *_):
        m = len(dense.root)
        if dense.level is None:
            return 5 / 3 * u**3 + len(dense.mixture.rows) * u**2
        return 2 / 3 * m**3 + 2 * m**2 * u + m * u**2

    def derivatives(dense):
        k, m = len(dense.mixture.components), len(dense.mixture.rows)
        return 2 * (k - 1) * u**3 + 4 * m * u**2 + m**2 * u

    with (
        counting("__init__", likelihood),
        counting("derivatives", derivatives),
        counting("energies", lambda _, rows: 2 * rows.size * u),
        counting("traces", lambda dense, rows: 2 * rows.size * len(dense.root)),
    ):
        grid(simulator, [0])
    # EBB's whitening and projected prior, two back-projections on 16 modes, one eigendecomposition.
    fixed = 2 * u**2 * n + 2 * 2 * u * n * 16 + 9 * u**3
    return (flops.total() / 35 + fixed) / UNIT_FLOPS


def main():
    simulator = Simulator.on(build_head(HeadSettings(meg="ctf275")), CONFIG.model_dump())
    least = floor(simulator)  # also builds the patches, and compiles or loads the kernels
    before, seconds, after = unit(), grid(simulator, range(1, 5)), unit()
    one = (before + after) / 2
    print(f"one unit: {1000 * one:.2f} ms; {len(simulator.model.lead_field)} spatial modes")
    for stage, value in (seconds | {"all (target 17)": sum(seconds.values())}).items():
        print(f"{stage:22}{value / one:6.1f} units")
    print(f"{'floating-point floor':22}{least:6.1f} units")


if __name__ == "__main__":
    main()
