"""The methods that the `robustness` target adds to the paper's six."""

from typing import Any

AVERAGED = {"trial_handling": "averaged"}
POINTS = {"patches": 1024, "smoothness": 0.0}

# Entries that any list of methods can ask for by name. `benchmarks/tuning.py` chose those of `_tuned`.
VARIANTS: dict[str, dict[str, Any]] = {
    "ebb_averaged": {"function": "ebb", **AVERAGED},
    "ard_averaged": {"function": "ard_uni", **AVERAGED},
    "ard_fine": {"function": "ard_uni", "options": {"patches": 1024, "smoothness": 0.3}},
    "ard_tuned": {"function": "ard_uni", "options": POINTS, **AVERAGED},
    "gs_tuned": {"function": "gs_uni", "options": POINTS, **AVERAGED},
}
# One of each kind that is ever among the best.
ADDED = ("sbl", "ebb_z", "ard_tuned", "gamma_map", "rap_music", "lcmv", "sloreta")
