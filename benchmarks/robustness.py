"""sbl against its best rivals, on a seed that no tuning saw.

Run it as `python benchmarks/robustness.py [LOCATIONS [SEED]]`.
"""

import sys

from scenario_data import data_sets, measure
from threadpoolctl import threadpool_limits
from timing import unit

from dipolebench.analysis.statistics.student import t_test
from dipolebench.methods.interface.entry import Entry
from dipolebench.pipeline.robustness_methods import POINTS

ENTRIES = [
    Entry("sbl", "sbl", {}, "pooled"),
    Entry("gamma_map", "gamma_map", {}, "pooled"),
    Entry("ard_tuned", "ard_uni", POINTS, "averaged"),
    Entry("ard_small_patches", "ard_bi", POINTS | {"smoothness": 0.3}, "averaged"),
    Entry("ebb_averaged", "ebb", {}, "averaged"),
]


def interval(values):
    test = t_test(values)
    return f"{test.mean:.3f} ± {test.ci_high - test.mean:.3f}"


def main(locations=4, seed=2):
    print("| Scenario | Method | Miss rate | Less that of sbl | SAI | Units | Times sbl's time |")
    print("|---|---|---|---|---|---|---|")
    with threadpool_limits(1):
        for scenario in ("ideal", "mismatch"):
            data, results = data_sets(scenario, seed, locations), {}
            for entry in ENTRIES:
                measure(entry, data[:1])  # imports, kernels and what depends on the head alone
                miss, sai, seconds = results[entry.name] = measure(entry, data)
                own_miss, _, own_seconds = results["sbl"]
                cells = [scenario, f"`{entry.name}`", *map(interval, (miss, miss - own_miss, sai))]
                speeds = seconds.mean() / unit(), seconds.sum() / own_seconds.sum()
                print("|", " | ".join([*cells, *(f"{speed:.1f}" for speed in speeds)]), "|", flush=True)
    print(f"A unit is {1000 * unit():.1f} ms.")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
