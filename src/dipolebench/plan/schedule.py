"""The answers to Snakemake's questions about each job."""

import json
import math
import os
import time
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

from dipolebench.config.load import load_config
from dipolebench.plan.step import Rule, Step, ancestry
from dipolebench.plan.targets import targets
from dipolebench.receipts import is_current

# Head room over the estimates: cluster nodes are slower than the machine they were measured on.
TIME_MARGIN = 3
RECEIPTS = ".receipts"
# Some file systems keep times to two seconds.
CLOCK_SLACK_S = 3


class Schedule:
    """All steps of a config, found by their rule and wildcards."""

    def __init__(self, values: Mapping[str, Any]) -> None:
        config = load_config(values)
        self.folder = Path(config.output).expanduser()
        self.targets = targets(config)
        self.steps = {
            step.name: step for step in ancestry([s for steps in self.targets.values() for s in steps])
        }
        # Each rule in use, with the names of its wildcards.
        self.rules = {step.rule: list(step.wildcards) for step in reversed(self.steps.values())}

    def path(self, name: str) -> str:
        return (self.folder / name).as_posix()

    def files(self, *targets: str) -> list[str]:
        """Every file for users that the targets make."""
        steps = ancestry([step for target in targets for step in self.targets[target]])
        return [self.path(name) for step in steps if step.rule.publishes for name in step.outputs]

    def stamp(self, name: str) -> str:
        """An input of a step that publishes. Its receipt lies beside it."""
        return self.path(f"{RECEIPTS}/{name}.stamp")

    def renew_if_stale(self, step: Step, locate: Callable[[str], str] = str) -> bool:
        """Whether the step's files are not those that its key stands for.

        If so, its stamp is made newer than they are and unlike any before, so that Snakemake runs the
        step whatever its own records say.
        """
        stamp, outputs = (
            Path(locate(self.stamp(step.name))),
            [Path(locate(self.path(n))) for n in step.outputs],
        )
        if is_current(stamp.with_suffix(".json"), step.key, outputs):
            return False
        if existing := [path for path in outputs if path.exists()]:
            now = time.time()
            stamp.parent.mkdir(exist_ok=True)
            stamp.write_text(repr(now))
            for path in existing:
                if path.stat().st_mtime > now - CLOCK_SLACK_S:  # such as a copy from a clock that runs ahead
                    os.utime(path, (now - CLOCK_SLACK_S,) * 2)
        return True

    def log(self, rule: Rule) -> str:
        parts = [rule.name, *(f"{{{name}}}" for name in self.rules[rule])]
        return self.path("logs/" + ".".join(parts) + (".log" if rule.publishes else ".{key}.log"))

    def step(self, rule: Rule, wildcards: Mapping[str, str]) -> Step:
        return self.steps[".".join([rule.name, *(wildcards[name] for name in self.rules[rule])])]

    def inputs(self, step: Step) -> dict[str, list[str]]:
        needed = {
            role: [self.path(name) for need in needs for name in need.outputs]
            for role, needs in step.needs.items()
        }
        return needed | ({"stamp": [self.stamp(step.name)]} if step.rule.publishes else {})

    def order(self, step: Step, inputs: Any, outputs: Sequence[str]) -> str:
        """What `jobs.main` reads from its standard input."""
        return json.dumps(
            {
                "rule": step.rule.name,
                "key": step.key,
                "settings": step.settings,
                "inputs": {role: [str(path) for path in inputs.get(role, [])] for role in self.inputs(step)},
                "outputs": [str(path) for path in outputs],
            },
            sort_keys=True,
        )


def memory_mb(step: Step, attempt: int) -> int:
    return math.ceil(step.memory_mb * 2 ** (attempt - 1))


def runtime_minutes(step: Step, attempt: int) -> int:
    return math.ceil(TIME_MARGIN * step.seconds / 60) * 3 ** (attempt - 1)
