"""Time everything: `python benchmarks/run.py [PART ...]`. Each part is a file here."""

import os
import subprocess
import sys
from pathlib import Path

PARTS = (
    "core",
    "heads",
    "recordings",
    "growth",
    "apply",
    "commands",
    "jobs",
    "sparse",
    "robustness",
    "mne_solvers",
    "targets",
)

if __name__ == "__main__":
    for part in sys.argv[1:] or PARTS:
        if part not in PARTS:
            sys.exit(f"unknown part {part!r}; choose from: {', '.join(PARTS)}")
        print(f"== {part}", flush=True)
        environment = os.environ | {"OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1"}
        subprocess.run([sys.executable, Path(__file__).with_name(f"{part}.py")], env=environment, check=True)
