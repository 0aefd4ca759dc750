"""Tie keys, the output folder and the terminal into a workflow. With `keys`, it reaches inside Snakemake."""

import atexit
import re
from collections.abc import Callable, Iterator
from contextlib import chdir, contextmanager
from pathlib import Path
from typing import Any

from dipolebench.errors import InputError
from dipolebench.pipeline.keys import Keys
from dipolebench.pipeline.output_folder import OutputFolder
from dipolebench.pipeline.receipts import Receipts
from dipolebench.pipeline.terminal import Terminal

CALL = re.compile(r"\{params\.python:q\} (\w+\.\w+) ")


class _Fallback(str):
    """A default target that gives way to the next rule, as Snakemake takes a false one for none."""

    def __bool__(self) -> bool:
        return False


@contextmanager
def without_traceback() -> Iterator[None]:
    """Stop with the message alone. Snakemake would add a traceback to any exception, also its own."""
    try:
        yield
    except InputError as error:
        raise SystemExit(f"error: {error}") from None


def job(function: str) -> str:
    """The shell command that runs `module.function` of `dipolebench.pipeline.jobs`."""
    call = f"printf %s {{params.job:q}} | {{params.python:q}} {function} {{log:q}}"
    return call + " 2>&1 | tee -a -- {log:q} {params.echo}"


def attach(workflow: Any, output: Path, work: Path, python: Any, failed: Callable[[], list[Path]]) -> Keys:
    """Call it after the last rule.

    `python` gives the words that start `launch.py`, and `failed` the outputs that only record a failure.
    """
    rules, locate = sorted(workflow.modifier.rules, key=lambda rule: rule.name), workflow.modifier.modify_path
    calls = {rule.name: call[1] for rule in rules if (call := CALL.search(rule.shellcmd or ""))}
    keys = Keys(rules, calls, Receipts(Path(locate(str(output)))))
    folder = OutputFolder(keys, Path(locate(str(work))))
    terminal = Terminal(workflow, Path(locate(str(output / "report.html"))))

    is_waiting = True

    def tidy(directory: Path) -> None:
        with chdir(directory):  # after `--directory`, Snakemake is back where it was started
            folder.tidy()

    def take_charge() -> None:
        """Once the graph of jobs exists. `onstart:` would not do: it is ignored in a module."""
        dag, onstart = workflow.dag, workflow._onstart
        if workflow.local_exec and workflow.scheduling_settings:  # `--report` and `--dag` have none
            # Under a limit on submissions, each finished job leaves a timer that wakes the scheduler every
            # second until the end. In a long run those take most of a core.
            workflow.scheduling_settings.max_jobs_per_timespan = None
        dag.forcefiles.update(map(str, failed()))
        forced_files, forced_rules = set(dag.forcefiles), set(dag.forcerules)
        dag.forcefiles.update(str(path) for path in folder.outdated() if keys.is_tracked(path))

        def start(log: Any) -> None:
            outputs = [(each.rule, path) for each in dag.needrun_jobs() for path in each.output]
            # No key tells what a rule of another kind will write, so its outputs count as forced.
            forced = {
                Path(path)
                for rule, path in outputs
                if rule in forced_rules or path in forced_files or rule.name not in calls
            }
            with without_traceback():
                folder.lock()
            folder.prepare([Path(path) for rule, path in outputs if rule.name in calls], forced)
            atexit.register(tidy, Path.cwd())
            onstart(log)

        workflow._onstart = start

    def on_first_use(wildcards: Any) -> list[str]:
        nonlocal is_waiting
        if is_waiting and workflow.is_main_process:
            is_waiting = False
            take_charge()
        return []

    for rule in rules:
        if rule.name in calls:
            rule.set_input(on_first_use)
            # Snakemake does not track a param that takes `output`, so another install path reruns nothing.
            rule.set_params(
                job=lambda wildcards, output: keys.job(Path(output[0])),
                python=lambda wildcards, output: python(),
                # The terminal shows a job's log once it ends, so that nothing cuts through the bar.
                echo=lambda wildcards, output: "> /dev/null" * terminal.is_brief,
            )
    if not workflow.modifier.is_main_snakefile() and workflow.default_target in {rule.name for rule in rules}:
        workflow.default_target = _Fallback(workflow.default_target)
    return keys
