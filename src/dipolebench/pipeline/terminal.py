"""Show a run as one progress bar, and end with what it found.

The handler here takes the place of Snakemake's own on the terminal, and reads the events that logger plugins
get. As a plugin it would need `--logger` on every command, and an editable install would not be found.
"""

import atexit
import copy
import html
import logging
import re
import shutil
import sys
import textwrap
import threading
import time
from pathlib import Path
from typing import Any

from snakemake.logging import logger
from snakemake.settings.enums import Quietness
from snakemake_interface_logger_plugins.common import LogEvent
from tqdm import tqdm

from dipolebench.pipeline.time_left import TimeLeft, in_words

# Of Snakemake's plain messages, these explain a wait or an end.
WORTH_SHOWING = re.compile(r"Nothing to be|Terminating|Will exit|Trying to restart|Creating conda|Waiting at")
# The job's description, which would fill the screen.
COMMAND = re.compile(r"printf %s .* \| tee -a -- ", re.DOTALL)
FINDINGS = re.compile(r'<meta name="description" content="([^"]*)"')
WRITER = "write_report"
LOG_LINES = 30
# Output that is no terminal gets so many lines of progress.
STEPS = 10


class Terminal(logging.Handler):
    def __init__(self, workflow: Any, report: Path) -> None:
        """Takes over only where this workflow is the one that was started, and is to run its jobs."""
        super().__init__()
        self.workflow, self.report, options = workflow, report.resolve(), workflow.output_settings
        self.own = next((each for each in logger.handlers if each.name == "DefaultStreamHandler"), None)
        self.is_brief = self.is_started = self.is_done = self.has_report = False
        self.bar: Any = None
        self.jobs, self.logs = TimeLeft({}), dict[int, list[str]]()
        is_main = workflow.is_main_process and workflow.modifier.is_main_snakefile()
        if self.own and is_main and not (options.dryrun or Quietness.ALL in (options.quiet or ())):
            self.is_brief = not (options.verbose or options.printshellcmds or options.debug_dag)
            logger.removeHandler(self.own)
            logger.addHandler(self)

    def emit(self, record: logging.LogRecord) -> None:
        event, fields = getattr(record, "event", None), vars(record)
        if event == LogEvent.WORKFLOW_STARTED:  # not sent for --lint, --report and the like
            self.is_started = True
            atexit.register(self._sum_up)  # so that it follows what the output folder has to say
        elif event == LogEvent.PROGRESS or str(record.msg).startswith("Nothing to be done"):
            self.is_done = fields.get("done") == fields.get("total")
            self.has_report |= self.is_done and any(job.name == WRITER for job in self.workflow.dag.jobs)
        elif event == LogEvent.JOB_FINISHED:  # a run that fails may still have made its report
            self.has_report |= record.msg.endswith(f"(Rule: {WRITER})")
        if not (self.is_brief and self.is_started):
            self._pass_on(record)
        elif record.levelno > logging.INFO:
            self._show_error(record)
        elif event == LogEvent.RUN_INFO:
            self.jobs = TimeLeft({rule: n for rule, n in fields["stats"].items() if rule != "total"})
        elif event == LogEvent.JOB_INFO:
            if self.jobs.began is None:
                self._start()
            self.jobs.start(fields["jobid"], fields["rule_name"], time.monotonic())
            if COMMAND.search(fields["shellcmd"] or ""):  # a user's own rule keeps its log to itself
                self.logs[fields["jobid"]] = fields["log"]
        elif event == LogEvent.JOB_FINISHED:
            self.jobs.finish(fields["job_id"], time.monotonic())
            self._show_log(self.logs.pop(fields["job_id"], []))
            self._show_progress()
        elif WORTH_SHOWING.match(text := str(record.msg)) or ("Complete log" in text and not self.is_done):
            self._pass_on(record)

    def close(self) -> None:
        with self.lock:  # type: ignore[union-attr]
            if self.bar is not None:
                self.bar.close()
                self.bar = None
        super().close()

    def _start(self) -> None:
        if not sys.stderr.isatty():
            print(f"Running {self.jobs.total} jobs; --verbose lists them.", file=sys.stderr)
            return
        layout = "{percentage:3.0f}%|{bar}| {n}/{total} jobs, {elapsed}{postfix}"
        self.bar = tqdm(total=self.jobs.total, bar_format=layout, dynamic_ncols=True, leave=False)
        threading.Thread(target=self._tick, daemon=True).start()

    def _tick(self) -> None:
        while self.bar is not None:
            time.sleep(1)
            with self.lock:  # type: ignore[union-attr]
                if self.bar is not None:
                    self._show_progress()

    def _show_progress(self) -> None:
        done, total, left = self.jobs.done, self.jobs.total, self.jobs.seconds(time.monotonic())
        words = "time left unknown" if left is None else f"about {in_words(left)} left"
        if self.bar is not None:
            self.bar.n = done
            self.bar.set_postfix_str(words)
        elif done < total and STEPS * done // total > STEPS * (done - 1) // total:
            print(f"{done} of {total} jobs done, {words}", file=sys.stderr)

    def _show_error(self, record: logging.LogRecord) -> None:
        if str(record.msg).endswith("no backup found."):  # a failed job had no earlier output
            return
        brief = copy.copy(record)
        brief.msg, brief.shellcmd = COMMAND.sub("... ", str(record.msg)), None
        self._pass_on(brief)
        if getattr(record, "event", None) == LogEvent.JOB_ERROR:
            self.jobs.running.pop(vars(record)["jobid"], None)
            self._show_log(vars(record)["log"][:1])

    def _show_log(self, paths: list[str]) -> None:
        """What a job said. Of an error in the input that is its last message, without the traceback."""
        for path in filter(Path.is_file, map(Path, paths)):
            text = path.read_text("utf-8", "replace")
            start = max((line.start() for line in re.finditer(r"^error: ", text, re.MULTILINE)), default=0)
            for line in text[start:].splitlines()[-LOG_LINES:]:
                tqdm.write(line, file=sys.stderr)

    def _pass_on(self, record: logging.LogRecord) -> None:
        assert self.own
        with tqdm.external_write_mode(sys.stderr):
            self.own.handle(record)

    def _sum_up(self) -> None:
        lines = [f"Done in {in_words(self.jobs.elapsed)}."] * (self.is_done and self.jobs.done > 0)
        if self.has_report and self.report.is_file():
            found = FINDINGS.search(self.report.read_text("utf-8"))
            lines += ["", *html.unescape(found[1] if found else "").splitlines()]
            if sys.stderr.isatty():
                lines = [textwrap.fill(line, shutil.get_terminal_size().columns - 1) for line in lines]
            lines += ["", f"Report: {self.report}"]
        sys.stderr.writelines(f"{line}\n" for line in lines)
