"""Which M/EEG inverse method works when, and those methods for your own recordings."""

import importlib

# Each name is imported on first use, so that importing the package costs nothing.
_HOMES = {
    "ChainsDisagreeError": "sparse.sampling",
    "Estimate": "inversion.estimate",
    "InputError": "errors",
    "Problem": "reduction.problem",
    "check_method": "contract",
    "compare": "recordings.invert",
    "draw_estimate": "figures.estimate",
    "invert": "recordings.invert",
    "invert_arrays": "from_arrays",
    "prepare": "recordings.prepared",
    "read_recording": "recordings.read",
    "rebuild": "data_sets",
    "sample_modes": "recordings.modes",
    "template_forward": "head.forward",
}
__all__ = sorted(_HOMES)


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'dipolebench' has no attribute {name!r}")
    return getattr(importlib.import_module(f"dipolebench.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
