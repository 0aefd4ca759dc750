"""Whole processes: the import, `--help` and each command, with a cold and then a warm numba cache."""

import os
import sys
import tempfile

import mne
from recordings import SIZES, recording
from timing import process

COMMAND = [sys.executable, "-m", "dipolebench"]
FILES = ["a-ave.fif", "--cov", "a-cov.fif", "--overwrite"]
# The same steps as `dipolebench invert --method mnm`, without a picture.
MNE_SCRIPT = """
import mne
from mne.minimum_norm import apply_inverse, make_inverse_operator
evoked, forward = mne.read_evokeds("a-ave.fif", 0), mne.read_forward_solution("a-fwd.fif")
inverse = make_inverse_operator(evoked.info, forward, mne.read_cov("a-cov.fif"), loose=0, depth=None)
apply_inverse(evoked, inverse, method="MNE").save("b", overwrite=True)
"""
RUNS = {
    "python alone": [sys.executable, "-c", "pass"],
    "import dipolebench": [sys.executable, "-c", "import dipolebench"],
    "import mne": [sys.executable, "-c", "import mne"],
    "--help": [*COMMAND, "--help"],
    "invert mnm": [*COMMAND, "invert", *FILES, "--forward", "a-fwd.fif", "--method", "mnm"],
    "MNE script": [sys.executable, "-c", MNE_SCRIPT],
    "invert, template": [*COMMAND, "invert", *FILES],
    "modes": [*COMMAND, "modes", *FILES, "--forward", "a-fwd.fif", "--tmax", "0.08"],
}


def main():
    mne.set_log_level("error")
    with tempfile.TemporaryDirectory() as folder:
        for made, name in zip(recording(*SIZES["usual"]), ["ave", "fwd", "cov"], strict=True):
            made.save(f"{folder}/a-{name}.fif")
        environment = os.environ | {"NUMBA_CACHE_DIR": f"{folder}/numba"}
        for name, command in RUNS.items():
            cold, warm = (process(command, cwd=folder, env=environment) for _ in range(2))
            print(f"{name:20} cold {cold[1]:6.2f} s, warm {warm[1]:6.2f} s, {warm[2]:4.0f} MB", flush=True)


if __name__ == "__main__":
    main()
