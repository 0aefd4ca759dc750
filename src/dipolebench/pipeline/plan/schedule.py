"""The answers to Snakemake's questions about each job."""

import json
import math
import os
import time
from collections.abc import Callable, Collection, Mapping, Sequence
from functools import cached_property
from graphlib import TopologicalSorter
from pathlib import Path
from typing import Any

from dipolebench.pipeline.config.load import load_config
from dipolebench.pipeline.plan.report import report_steps
from dipolebench.pipeline.plan.step import Rule, Step, ancestry
from dipolebench.pipeline.plan.targets import named_targets, sections
from dipolebench.pipeline.receipts import is_current

# Head room over the estimates: cluster nodes are slower than the machine they were measured on.
TIME_MARGIN = 3
RECEIPTS = ".receipts"
# Some file systems keep times to two seconds.
CLOCK_SLACK_S = 3


class Schedule:
    """All steps of a config, found by their rule and wildcards."""

    def __init__(
        self,
        values: Mapping[str, Any],
        asked: Callable[[], Collection[str]] = tuple,
        locate: Callable[[str], str] = str,
    ) -> None:
        """`asked` gives the command line's targets, which Snakemake knows only after it has read the rules.

        `locate` adds the prefix of an importing workflow to a path.
        """
        config = load_config(values)
        self.folder, self.asked, self.locate = Path(config.output).expanduser(), asked, locate
        self.sections, self._settled = sections(config), False
        everything = list(self.sections.values())
        # Each kind of step, with the names of its wildcards.
        self.rules = {s.rule: list(s.wildcards) for s in ancestry([*everything, *report_steps(everything)])}

    @cached_property
    def steps(self) -> dict[str, Step]:
        """The report covers the targets that were asked for, and those whose results are current."""
        named = named_targets(self.asked(), self.sections)
        shown = [
            section
            for name, section in self.sections.items()
            if name in named or all(self.is_current(s) for s in ancestry([section]) if s.rule.publishes)
        ]
        return {step.name: step for step in ancestry([*self.sections.values(), *report_steps(shown)])}

    def path(self, name: str) -> str:
        return (self.folder / name).as_posix()

    def files(self, *targets: str) -> list[str]:
        """Every file for users that the targets make."""
        own = [self.sections[target] for target in targets]
        steps = ancestry([*own, *report_steps(own)])
        return [self.path(name) for step in steps if step.rule.publishes for name in step.outputs]

    def stamp(self, name: str) -> str:
        """An input of a step that publishes. Its receipt lies beside it."""
        return self.path(f"{RECEIPTS}/{name}.stamp")

    def is_current(self, step: Step) -> bool:
        """Whether the files of a step that publishes are those that its key stands for."""
        receipt = Path(self.locate(self.stamp(step.name))).with_suffix(".json")
        return receipt.is_file() and is_current(receipt, step.key, self._files(step))

    def expire(self, step: Step) -> None:
        """Make the stamp newer than the step's files and unlike any before, whatever Snakemake remembers."""
        if self._existing(step):
            stamp, now = Path(self.locate(self.stamp(step.name))), time.time()
            stamp.parent.mkdir(exist_ok=True)
            stamp.write_text(repr(now))
            self._backdate(step, now - CLOCK_SLACK_S)  # they may be copies from a clock that runs ahead

    def settle_times(self) -> None:
        """Make no file newer than one made from it, so that copying or touching files reruns nothing.

        Keys say what is out of date. Snakemake's `ancient` cannot be used to ignore times: it also hides
        every job below an ancient input from the check for missing and outdated files.
        """
        if self._settled:
            return
        self._settled = True
        graph = {
            step: [need for needs in step.needs.values() for need in needs] for step in self.steps.values()
        }
        latest = dict.fromkeys(graph, math.inf)
        for step in reversed(list(TopologicalSorter(graph).static_order())):
            made = self._backdate(step, latest[step])
            for need in graph[step]:
                latest[need] = min(latest[need], made)

    def _backdate(self, step: Step, latest: float) -> float:
        """Make the step's files no newer than `latest`; returns the time of the oldest."""
        times = {path: path.stat().st_mtime for path in self._existing(step)}
        for path, modified in times.items():
            if modified > latest:
                os.utime(path, (latest - 1e-3,) * 2)
                times[path] = path.stat().st_mtime
        return min(times.values(), default=latest)

    def _files(self, step: Step) -> list[Path]:
        return [Path(self.locate(self.path(name))) for name in step.outputs]

    def _existing(self, step: Step) -> list[Path]:
        return [path for path in self._files(step) if path.exists()]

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
