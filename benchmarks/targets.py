"""Each Snakemake target from nothing, with start-up and compilation, and then with nothing to do."""

import os
import sys
import tempfile
from pathlib import Path

from timing import process, unit

SNAKEMAKE = [sys.executable, "-m", "snakemake", "--snakefile", Path(__file__).parents[1] / "Snakefile"]
DATA_SETS = 1750


def cold(target, cores, folder):
    environment = os.environ | {"NUMBA_CACHE_DIR": str(Path(folder) / f"numba-{target}")}
    return process([*SNAKEMAKE, target, "--cores", cores], cwd=folder, env=environment)


def main(*targets):
    one = unit()
    print(f"one unit: {1000 * one:.2f} ms")
    with tempfile.TemporaryDirectory() as folder:
        walls = {}
        for target in targets or ("study", "uncertainty", "robustness"):
            walls[target], cpu, peak = cold(target, 2, folder)
            share = f", {cpu / one / DATA_SETS:.1f} units a data set (target 28)" * (target == "study")
            print(
                f"{target}: {walls[target]:.0f} s on 2 cores, {cpu:.0f} CPU s, {peak:.0f} MB{share}",
                flush=True,
            )
        for name, words in {"nothing to do": ["--cores", 2], "dry run": ["--dry-run"]}.items():
            print(f"{name}: {process([*SNAKEMAKE, *walls, *words], cwd=folder)[0]:.1f} s")
    if "study" in walls:
        with tempfile.TemporaryDirectory() as folder:
            print(f"study: two cores are {cold('study', 1, folder)[0] / walls['study']:.2f} times one")


if __name__ == "__main__":
    main(*sys.argv[1:])
