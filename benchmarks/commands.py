"""Whole processes: the import, `--help` and each command, with a cold and then a warm numba cache."""

import os
import shutil
import sys
import tempfile

import mne
from recordings import SIZES, recording
from timing import process

COMMAND = [sys.executable, "-m", "dipolebench"]
FILES = ["a-ave.fif", "--cov", "a-cov.fif", "--overwrite"]
# The same steps as `dipolebench invert --method mnm`, without a table, figure or page.
MNE_SCRIPT = """
import mne
from mne.minimum_norm import apply_inverse, make_inverse_operator
evoked, forward = mne.read_evokeds("a-ave.fif", 0), mne.read_forward_solution("a-fwd.fif")
inverse = make_inverse_operator(evoked.info, forward, mne.read_cov("a-cov.fif"), loose=0, depth=None)
apply_inverse(evoked, inverse, method="MNE").save("b", overwrite=True)
"""
INVERT = [*COMMAND, "invert", *FILES, "--tmin", "0.1", "--tmax", "0.16"]
RUNS = {
    "import dipolebench": [sys.executable, "-c", "import dipolebench"],
    "--help": [*COMMAND, "--help"],
    "MNE script": [sys.executable, "-c", MNE_SCRIPT],
    "invert, template": [*INVERT, "--output", "anew/result"],
    "invert, saved": [*INVERT, "--output", "kept/result"],
    "invert --forward": [*INVERT, "--forward", "a-fwd.fif"],
    "invert mnm": [*INVERT, "--forward", "a-fwd.fif", "--method", "mnm"],
    "modes": [*COMMAND, "modes", *FILES, "--forward", "a-fwd.fif", "--tmin", "0.1", "--tmax", "0.16"],
}


def main():
    mne.set_log_level("error")
    with tempfile.TemporaryDirectory() as folder:
        for made, name in zip(recording(*SIZES["usual"]), ["ave", "fwd", "cov"], strict=True):
            made.save(f"{folder}/a-{name}.fif")
        environment = os.environ | {"NUMBA_CACHE_DIR": f"{folder}/numba", "PYTHONDONTWRITEBYTECODE": ""}
        for name in sys.argv[1:] or RUNS:
            runs = []
            for _ in range(3):
                shutil.rmtree(f"{folder}/anew", ignore_errors=True)
                runs.append(process(RUNS[name], cwd=folder, env=environment))
            warm = min(run[1] for run in runs[1:])
            print(
                f"{name:20} first {runs[0][1]:6.2f} s, then {warm:6.2f} s, {runs[-1][2]:4.0f} MB", flush=True
            )


if __name__ == "__main__":
    main()
