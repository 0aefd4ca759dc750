"""The CPU time of the study's statistics, figures and report, with the start-up of each job.

    python benchmarks/reporting.py [results/scores.nc] [folder to keep the files in]

It works on a copy of the cube. The head and the example data sets are made again first, and not counted.
"""

import json
import resource
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from timing import unit

from dipolebench.analysis.cube.format import read_cube
from dipolebench.digests import PACKAGE
from dipolebench.pipeline.plan.report import report_steps
from dipolebench.pipeline.plan.schedule import Schedule
from dipolebench.pipeline.plan.study import COLLECT

STUDY_RULES = ("build_head", "choose_locations", "check_method", "simulate_condition")


def children_seconds():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def run_step(schedule, step, seconds):
    """Run `step` after all that it needs, bar the cube, and note the CPU seconds of each."""
    if step.rule is COLLECT or step.name in seconds:
        return
    for needs in step.needs.values():
        for need in needs:
            run_step(schedule, need, seconds)
    outputs = [schedule.path(name) for name in step.outputs]
    start = children_seconds()
    if step.rule.name not in STUDY_RULES or not Path(outputs[0]).exists():
        order = schedule.order(step, schedule.inputs(step), outputs)
        subprocess.run([sys.executable, "-P", PACKAGE / "launch.py"], input=order, text=True, check=True)
    seconds[step.name] = children_seconds() - start


def measure(cube_path, folder):
    cube = read_cube(cube_path)
    schedule = Schedule(json.loads(cube.attrs["settings"]) | {"output": str(folder)})
    Path(folder).mkdir(parents=True, exist_ok=True)
    shutil.copyfile(cube_path, schedule.path("scores.nc"))
    seconds = {}
    for step in report_steps([schedule.sections["study"]]):
        run_step(schedule, step, seconds)
    counted = {name: time for name, time in seconds.items() if not name.startswith(STUDY_RULES)}
    return counted, cube["free_energy"][0].size


def main(cube_path="results/scores.nc", folder=None):
    with tempfile.TemporaryDirectory() as scratch:
        seconds, data_sets = measure(cube_path, folder or scratch)
    for name, time in seconds.items():
        print(f"{name:40} {time:5.1f} s")
    total, one = sum(seconds.values()), unit()
    print(
        f"statistics, figures and report: {total:.1f} CPU s, {total / one / data_sets:.1f} units a data set"
    )
    print(f"({data_sets} data sets; a unit is {one * 1e3:.2f} ms; the target is 8 on the default grid)")


if __name__ == "__main__":
    main(*sys.argv[1:])
