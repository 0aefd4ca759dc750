"""How long a run has to go, from how long its jobs have taken so far."""

from collections import defaultdict
from collections.abc import Mapping
from statistics import fmean


class TimeLeft:
    def __init__(self, counts: Mapping[str, int]) -> None:
        """`counts` has the number of jobs of each rule."""
        self.counts, self.total, self.done = counts, sum(counts.values()), 0
        self.running: dict[int, tuple[str, float]] = {}
        self.durations: dict[str, list[float]] = defaultdict(list)
        self.began: float | None = None
        self.elapsed = 0.0

    def start(self, job: int, rule: str, now: float) -> None:
        self.running[job] = rule, now
        self.began = now if self.began is None else self.began

    def finish(self, job: int, now: float) -> None:
        self.done += 1
        if job in self.running and self.began is not None:
            rule, started = self.running.pop(job)
            self.durations[rule].append(now - started)
            self.elapsed = now - self.began

    def seconds(self, now: float) -> float | None:
        """A job is taken to last as long as those of its rule did, or else as the average job."""
        taken = [seconds for each in self.durations.values() for seconds in each]
        if not sum(taken) or self.began is None:
            return None
        usual = {rule: fmean(self.durations[rule] or taken) for rule in self.counts}
        work = sum(usual[rule] * (n - len(self.durations[rule])) for rule, n in self.counts.items())
        work -= sum(min(now - started, usual.get(rule, 0)) for rule, started in self.running.values())
        busy = sum(taken) + sum(now - started for _, started in self.running.values())
        return max(work, 0) * (now - self.began) / busy


def in_words(seconds: float) -> str:
    if seconds < 90:
        return f"{max(seconds, 1):.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 90 * 60 else f"{seconds / 3600:.1f} h"
