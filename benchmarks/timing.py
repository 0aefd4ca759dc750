"""The unit of every speed figure, and a stopwatch."""

import os
import subprocess
import tempfile
import time

import numpy as np
from threadpoolctl import threadpool_limits


def cpu_seconds(function, repeats=1):
    """The least CPU time of `repeats` calls."""
    times = []
    for _ in range(repeats):
        start = time.process_time()
        function()
        times.append(time.process_time() - start)
    return min(times)


def unit():
    """CPU seconds of one float64 (99 x 99) @ (99 x 8196) product on one thread: the median of 50."""
    rng = np.random.default_rng(0)
    left, right = rng.standard_normal((99, 99)), rng.standard_normal((99, 8196))
    with threadpool_limits(1):
        return float(np.median([cpu_seconds(lambda: left @ right) for _ in range(50)]))


def process(command, *, text=None, **options):
    """Wall seconds, CPU seconds and the peak MB of the largest process, for a command and its children."""
    start = time.perf_counter()
    with tempfile.TemporaryFile() as log:
        child = subprocess.Popen(
            list(map(str, command)), stdin=subprocess.PIPE, stdout=log, stderr=log, **options
        )
        child.stdin.write((text or "").encode())
        child.stdin.close()
        _, status, usage = os.wait4(child.pid, 0)
        if status:
            log.seek(0)
            raise RuntimeError(log.read().decode()[-3000:])
    return time.perf_counter() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024
