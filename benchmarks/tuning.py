"""Choose each method's settings on the development seed: `python benchmarks/tuning.py [METHOD ...]`.

One pass tries each setting's values in turn and keeps the one with the highest mean of SAI and recall, the
measure by which methods are ranked. The search starts at the first value of each. All get the same data sets.
"""

import sys

import numpy as np
from scenario_data import data_sets, measure
from threadpoolctl import threadpool_limits

from dipolebench.methods.interface.entry import Entry

SEED, LOCATIONS = 1, 1
SCENARIOS = ("ideal", "mismatch", "other_head")
HANDLING = {"trial_handling": ("averaged", "pooled")}
LOOSE = {"loose": (0.0, 0.2, 1.0)}
PATCHES = HANDLING | {"patches": (256, 1024), "smoothness": (0.6, 0.3, 0.0)} | LOOSE
LINEAR = {"snr": (None, 3.0, 100.0), "depth": (0.0, 0.8)} | LOOSE
SEARCHES = {
    **dict.fromkeys(("mnm", "ebb", "ebb_z"), HANDLING | LOOSE),
    **dict.fromkeys(("ard_uni", "ard_bi", "gs_uni", "gs_bi"), PATCHES),
    **dict.fromkeys(("mne", "dspm", "sloreta"), LINEAR),
    "eloreta": {"snr": (None, 100.0), "loose": (0.0, 1.0)},
    "lcmv": HANDLING | {"reg": (0.05, 0.001, 0.5)} | LOOSE,
    "rap_music": {"truncate": (False, True), "modes": ("band", "signal"), "loose": (0.0, 1.0)},
    "sbl": {"model_error": (None, 0.005, 0.05), "evenness": (3.0, 0.0), "loose": (0.0, 1.0)},
    "gamma_map": {
        "model_error": (0.002, 0.01, 0.05),
        "alpha": (3.0, 1.5, 6.0),
        "depth": (0.8, 1.0, 0.6),
        "loose": (0.0, 1.0),
    },
}


def means(name, settings, scenario):
    """The miss rate and the SAI."""
    options = dict(settings)
    entry = Entry(name, name, options, options.pop("trial_handling", "pooled"), options.pop("loose"))
    return measure(entry, data_sets(scenario, SEED, LOCATIONS)).mean(axis=1)[:2]


def tune(name):
    tried = {}

    def merit(settings):
        if (key := str(settings)) not in tried:
            miss, sai = np.transpose([means(name, settings, scenario) for scenario in SCENARIOS])
            tried[key] = np.mean(1 - miss + sai) / 2
            print(name, key, f"{tried[key]:.3f}  miss {miss.round(2)}  SAI {sai.round(2)}", flush=True)
        return tried[key]

    best = {setting: choices[0] for setting, choices in SEARCHES[name].items()}
    for setting, choices in SEARCHES[name].items():
        best = max((best | {setting: choice} for choice in choices), key=merit)
    print(name, "BEST", best, flush=True)


def main(names=()):
    with threadpool_limits(1):
        for name in names or SEARCHES:
            tune(name)


if __name__ == "__main__":
    main(sys.argv[1:])
