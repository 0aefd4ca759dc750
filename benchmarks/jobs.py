"""What single jobs take as the config grows, beside what they ask a scheduler for."""

import json
import tempfile
from pathlib import Path

from targets import SNAKEMAKE
from timing import process

CONDITION = {"configurations": "three_low", "snr_db": 0, "methods": "ard_bi"}
SIZES = {
    "the paper's": {},
    "500 locations": {"locations": 500},
    "1000 trials of 2000 samples": {"trials": 1000, "samples": 2000, "sfreq": 2500, "locations": 5},
    "MEG and EEG on 20,484 vertices": {"head": {"meg": "neuromag306", "eeg": "biosemi64", "spacing": "ico5"}},
    "32 electrodes on 516 vertices": {"head": {"eeg": "biosemi32", "spacing": "oct4"}, "trials": 1},
}


def main():
    with tempfile.TemporaryDirectory() as folder:
        for size, config in SIZES.items():
            Path(folder, "config.yaml").write_text(json.dumps(CONDITION | config))
            process([*SNAKEMAKE, "results/scores.nc", "--cores", 1, "--benchmark-extended"], cwd=folder)
            print(size)
            for path in sorted(Path(folder).glob("results/benchmarks/**/*.tsv")):
                row = dict(zip(*(line.split("\t") for line in path.read_text().splitlines()), strict=True))
                took = f"{float(row['cpu_time']):6.1f} s{float(row['max_rss']):6.0f} MB"
                print(f"  {row['rule_name']:20}{took}  asks {row['resources']}", flush=True)


if __name__ == "__main__":
    main()
