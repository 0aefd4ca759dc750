"""Choose each method's settings on the development seed: `python benchmarks/tuning.py [METHOD ...]`.

One pass tries each setting's values in turn and keeps the one that misses the fewest sources, averaged over
`ideal` and `mismatch`. The search starts at the first value of each.
"""

import sys

import numpy as np
from scenario_data import data_sets, measure
from threadpoolctl import threadpool_limits

from dipolebench.methods.interface.entry import Entry

SEED = 1
SCENARIOS = ("ideal", "mismatch")
HANDLING = {"trial_handling": ("averaged", "pooled")}
PATCHES = HANDLING | {"patches": (256, 1024), "smoothness": (0.6, 0.3, 0.0)}
LINEAR = {"snr": (None, 3.0, 100.0), "depth": (0.8, 0.0, 1.0)}
# Method: locations in each condition, which its cost decides, and the values of each setting.
SEARCHES = {
    "mnm": (3, HANDLING),
    "ebb": (3, HANDLING),
    "ebb_z": (3, HANDLING),
    **dict.fromkeys(("ard_uni", "ard_bi", "gs_uni", "gs_bi"), (3, PATCHES)),
    **dict.fromkeys(("mne", "dspm", "sloreta"), (1, LINEAR)),
    "eloreta": (1, {"snr": LINEAR["snr"]}),
    "lcmv": (1, HANDLING | {"reg": (0.05, 0.001, 0.0)}),
    "sbl": (
        3,
        {"model_error": (0.002, 0.001, 0.003, 0.01), "neighbours": (20, 12, 30), "evenness": (3.0, 0.0, 1.0)},
    ),
    "gamma_map": (
        3,
        {
            "tol": (1e-3,),  # halves the cost of the search; MNE's 1e-6 is used everywhere else
            "model_error": (0.01, 0.0, 0.002, 0.05),
            "alpha": (3.0, 1.5, 6.0),
            "depth": (1.0, 0.9, 0.8, 0.6, 0.4),
            "modes": ("signal", "reduced"),
        },
    ),
}


def tune(name):
    locations, values = SEARCHES[name]
    tried = {}

    def miss_rate(settings):
        if (key := str(settings)) not in tried:
            options = dict(settings)
            entry = Entry(name, name, options, options.pop("trial_handling", "pooled"))
            means = np.array([measure(entry, data_sets(s, SEED, locations)).mean(axis=1) for s in SCENARIOS])
            cells = (
                f"{s} miss {m:.3f} SAI {sai:.3f}" for s, (m, sai, _) in zip(SCENARIOS, means, strict=True)
            )
            print(name, key, *cells, sep="  ", flush=True)
            tried[key] = means[:, 0].mean()
        return tried[key]

    best = {setting: choices[0] for setting, choices in values.items()}
    for setting, choices in values.items():
        best = min((best | {setting: choice} for choice in choices), key=miss_rate)
    print(name, "BEST", best, flush=True)


def main(names=()):
    with threadpool_limits(1):
        for name in names or SEARCHES:
            tune(name)


if __name__ == "__main__":
    main(sys.argv[1:])
