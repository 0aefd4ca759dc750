"""The methods that the `robustness` target adds to the paper's six."""

from typing import Any

AVERAGED = {"trial_handling": "averaged"}
FREE = {"loose": 1.0}
POINTS = {"patches": 1024, "smoothness": 0.0}

# Entries that any list of methods can ask for by name. `benchmarks/tuning.py` chose those of `_tuned`.
VARIANTS: dict[str, dict[str, Any]] = {
    "ebb_averaged": {"function": "ebb", **AVERAGED},
    "ard_averaged": {"function": "ard_uni", **AVERAGED},
    "ard_fine": {"function": "ard_uni", "options": {"patches": 1024, "smoothness": 0.3}},
    "ard_tuned": {"function": "ard_uni", "options": POINTS, **AVERAGED},
    "gs_tuned": {"function": "gs_uni", "options": POINTS, **AVERAGED},
    "ebb_z_tuned": {"function": "ebb_z", **FREE, **AVERAGED},
    "gamma_map_fixed": {"function": "gamma_map", "options": {"model_error": 0.01}},
    "gamma_map_tuned": {"function": "gamma_map", "options": {"model_error": 0.01, "depth": 0.6}, **FREE},
    "lcmv_tuned": {"function": "lcmv", "options": {"reg": 0.5}, **FREE, **AVERAGED},
    "rap_music_tuned": {"function": "rap_music", **FREE},
    "sloreta_tuned": {"function": "sloreta", "options": {"depth": 0.0}, **FREE},
    "sbl_free": {"function": "sbl", **FREE},  # as `invert` runs it
}
# The best of each kind that need not be told the number of sources. Free gamma-MAP would cost too much.
ADDED = ("sbl", "sbl_free", "ard_tuned", "ebb_z_tuned", "gamma_map_fixed", "lcmv_tuned", "sloreta_tuned")
