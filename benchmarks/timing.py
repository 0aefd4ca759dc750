"""The unit of every speed figure, and a stopwatch."""

import subprocess
import sys
import time
import tracemalloc

import numpy as np
from threadpoolctl import threadpool_limits

# A child inherits its parent's peak memory, so a small process stands between.
WATCHER = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], stdout=sys.stderr, check=True)
used = resource.getrusage(resource.RUSAGE_CHILDREN)
print(used.ru_utime + used.ru_stime, used.ru_maxrss / 1024)
"""


def cpu_seconds(function, repeats=1):
    """The least CPU time of `repeats` calls."""
    times = []
    for _ in range(repeats):
        start = time.process_time()
        function()
        times.append(time.process_time() - start)
    return min(times)


def seconds(call):
    """The best of as many calls as fit into about a second, after one that compiles and imports."""
    first = cpu_seconds(call)
    return first if first > 15 else cpu_seconds(call, int(np.clip(1 / first, 2, 20)))


def peak_mb(call):
    tracemalloc.start()
    call()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 2**20


def unit():
    """CPU seconds of one float64 (99 x 99) @ (99 x 8196) product into a given array, on one thread."""
    rng = np.random.default_rng(0)
    left, right = rng.standard_normal((99, 99)), rng.standard_normal((99, 8196))
    out = left @ right
    with threadpool_limits(1):
        return float(np.median([cpu_seconds(lambda: np.matmul(left, right, out=out)) for _ in range(50)]))


def process(command, *, text="", **options):
    """Wall seconds, CPU seconds and the peak MB of the largest process, for a command and its children."""
    start = time.perf_counter()
    words = [sys.executable, "-S", "-c", WATCHER, *map(str, command)]
    result = subprocess.run(words, input=text, capture_output=True, text=True, **options)
    if result.returncode:
        raise RuntimeError(result.stderr[-3000:])
    return time.perf_counter() - start, *map(float, result.stdout.split())
