"""Run the real workflow in a folder of its own."""

import os
import re
import shutil
import subprocess
import sys
from collections import Counter
from pathlib import Path

import xarray as xr
import yaml

ROOT = Path(__file__).parents[2]
CUBE = "results/scores.nc"
CORES = int(os.environ.get("DIPOLEBENCH_TEST_CORES", 2))
TINY = {
    "head": {"meg": "ctf151", "spacing": "oct4"},
    "configurations": ["single", "two_asym_low"],
    "snr_db": [-10, 0],
    "locations": 2,
    "trials": 10,
    "methods": ["mnm", "gs_bi"],
}


class Study:
    def __init__(self, folder, **config):
        self.folder, self.config = Path(folder), {}
        self.environment = {
            k: v for k, v in os.environ.items() if k != "DISPLAY" and not k.endswith("_NUM_THREADS")
        }
        self.folder.mkdir(parents=True, exist_ok=True)
        self.configure(**TINY | config)

    def configure(self, **changes):
        self.config |= changes
        (self.folder / "config.yaml").write_text(yaml.safe_dump(self.config), encoding="utf-8")
        return self

    def copy(self, folder):
        shutil.copytree(self.folder, folder)
        return Study(folder, **self.config)

    def command(self, *words):
        return [sys.executable, "-m", "snakemake", "--snakefile", str(ROOT / "Snakefile"), *map(str, words)]

    def start(self, *words, **options):
        return subprocess.Popen(
            self.command(*words),
            cwd=self.folder,
            env=self.environment,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            start_new_session=True,
            **options,
        )

    def snakemake(self, *words, succeeds=True):
        process = self.start(*words)
        output = process.communicate(timeout=1500)[0]
        assert (process.returncode == 0) == succeeds, output[-6000:]
        return output

    def run(self, *words, succeeds=True):
        """Make the cube."""
        return self.snakemake(CUBE, "--cores", CORES, *words, succeeds=succeeds)

    def scheduled(self, *words, target=CUBE):
        """How many jobs of each rule a run would start."""
        output = self.snakemake(target, "--dry-run", "--cores", 1, *words)
        return Counter(re.findall(r"^ *(?:local)?rule (\w+):", output, re.MULTILINE))

    @property
    def cube(self):
        return xr.load_dataset(self.folder / CUBE)

    def snapshot(self):
        """The time and size of every file of the results."""
        files = [path for path in self.folder.glob("results/**/*") if path.is_file()]
        return {path: (path.stat().st_mtime_ns, path.stat().st_size) for path in files}

    def file(self, pattern):
        (path,) = self.folder.glob(pattern)
        return path
