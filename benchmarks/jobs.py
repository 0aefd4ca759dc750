"""What single jobs take, beside what the plan asks a scheduler for, as the config grows."""

import sys
import tempfile

from timing import process

from dipolebench.digests import PACKAGE
from dipolebench.pipeline.plan.schedule import Schedule
from dipolebench.pipeline.plan.step import ancestry

CONDITION = {"configurations": "three_low", "snr_db": 0, "methods": ["ebb", "ard_bi"]}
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
            print(size)
            schedule, done = Schedule(CONDITION | config | {"output": folder}), set()

            def run(step, schedule=schedule, done=done):
                for need in ancestry([need for needs in step.needs.values() for need in needs]):
                    run(need)
                if step not in done:
                    done.add(step)
                    order = schedule.order(
                        step, schedule.inputs(step), [schedule.path(p) for p in step.outputs]
                    )
                    _, cpu, peak = process([sys.executable, "-P", PACKAGE / "launch.py"], text=order)
                    asked = f"(asks {step.seconds:.0f} s, {step.memory_mb:.0f} MB)"
                    print(f"  {step.name:42}{cpu:6.1f} s{peak:6.0f} MB  {asked}", flush=True)

            run(schedule.steps["collect_scores"])


if __name__ == "__main__":
    main()
