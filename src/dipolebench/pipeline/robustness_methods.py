"""The methods that the `robustness` target adds to the paper's six."""

from typing import Any

# Slow methods run under these alone.
CORE_SCENARIOS = ("ideal", "mismatch")
WITH_BURSTS = (*CORE_SCENARIOS, "bursts")
AVERAGED = {"trial_handling": "averaged"}
POINTS = {"patches": 1024, "smoothness": 0.0}

# `benchmarks/tuning.py` chose the trial handling and the options of the rivals.
# An entry of `methods`, and the scenarios under which it runs; None is all.
ADDED: list[tuple[dict[str, Any], tuple[str, ...] | None]] = [
    ({"name": "ebb_z"}, None),
    ({"name": "ebb_averaged", "function": "ebb", **AVERAGED}, None),
    ({"name": "ard_averaged", "function": "ard_uni", **AVERAGED}, WITH_BURSTS),
    ({"name": "ard_tuned", "function": "ard_uni", "options": POINTS, **AVERAGED}, None),
    ({"name": "gs_tuned", "function": "gs_uni", "options": POINTS, **AVERAGED}, CORE_SCENARIOS),
    ({"name": "bma"}, CORE_SCENARIOS),
    ({"name": "all_priors"}, CORE_SCENARIOS),
    ({"name": "gs_ebb"}, CORE_SCENARIOS),
    (
        {"name": "ard_fine", "function": "ard_uni", "options": {"patches": 1024, "smoothness": 0.3}},
        CORE_SCENARIOS,
    ),
    ({"name": "transient"}, WITH_BURSTS),
    *(({"name": name}, CORE_SCENARIOS) for name in ("mne", "eloreta", "rap_music")),
    ({"name": "dspm", "options": {"snr": 100.0}}, CORE_SCENARIOS),
    ({"name": "sloreta", "options": {"snr": 100.0, "depth": 0.0}}, CORE_SCENARIOS),
    ({"name": "lcmv", **AVERAGED}, CORE_SCENARIOS),
    ({"name": "gamma_map"}, CORE_SCENARIOS),
    ({"name": "sbl"}, None),
]
