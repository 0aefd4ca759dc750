"""sbl against its best rivals, on a seed that no tuning saw.

Run it as `python benchmarks/robustness.py [LOCATIONS [SEED]]`.
"""

import sys

from scenario_data import data_sets, measure
from threadpoolctl import threadpool_limits
from timing import unit

from dipolebench.analysis.statistics.student import t_test
from dipolebench.methods.interface.entry import Entry
from dipolebench.methods.interface.registry import PAPER_METHODS
from dipolebench.pipeline.config.methods import MethodSettings

RIVALS = ("gamma_map_fixed", "ard_tuned", *PAPER_METHODS)
METHODS = {"ideal": RIVALS, "mismatch": RIVALS, "combined": ("ard_tuned",)}


def interval(values):
    test = t_test(values)
    return f"{test.mean:.3f} ± {test.ci_high - test.mean:.3f}"


def main(locations=4, seed=2):
    print("| Scenario | Method | Miss rate | Less that of sbl | SAI | Units | Times sbl's time |")
    print("|---|---|---|---|---|---|---|")
    with threadpool_limits(1):
        for scenario, rivals in METHODS.items():
            data, results = data_sets(scenario, seed, locations), {}
            for name in ("sbl", *rivals):
                entry = Entry(**MethodSettings.model_validate(name).entry("pooled"))
                measure(entry, data[:1])  # imports, kernels and what depends on the head alone
                miss, sai, seconds = results[entry.name] = measure(entry, data)
                own_miss, _, own_seconds = results["sbl"]
                cells = [scenario, f"`{entry.name}`", *map(interval, (miss, miss - own_miss, sai))]
                speeds = seconds.mean() / unit(), seconds.sum() / own_seconds.sum()
                print("|", " | ".join([*cells, *(f"{speed:.1f}" for speed in speeds)]), "|", flush=True)
    print(f"A unit is {1000 * unit():.1f} ms.")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
