"""Speed and mixing of the sparse methods: 306 MEG channels, 8196 locations, 40 samples.

`python benchmarks/sparse.py` times them. `--agreement` compares two default runs, which takes minutes.
"""

import argparse
import resource
import time
import warnings
from dataclasses import replace
from functools import partial

import mne
import numpy as np
import timing
from mne.inverse_sparse.mxne_optim import iterative_mixed_norm_solver
from threadpoolctl import threadpool_limits

from dipolebench.head.build import build_forward
from dipolebench.head.settings import HeadSettings
from dipolebench.head.sources import sources_of
from dipolebench.sparse.chain import run_chain
from dipolebench.sparse.problem import block_norms
from dipolebench.sparse.sampling import sample_until_agreement
from dipolebench.sparse.scaling import scale_problem
from dipolebench.sparse.solvers import irmxne

# Position in head coordinates (mm), peak sample and relative strength: one superficial, one deep.
SOURCES = [((-40, 10, 95), 15, 1.0), ((35, -50, 35), 24, 0.6)]
# The norm of the first source's whitened signal, and the options of the penalty.
CASES = {"weak": (50, {}), "strong": (500, {}), "strong, alpha 10": (500, {"alpha": 10, "depth": 0.8})}


def whitened_head():
    """The gain (channels, locations, 3), normal last, under MNE's ad hoc noise; and the positions."""
    with mne.use_log_level("error"):
        forward, info = build_forward(HeadSettings(meg="neuromag306"))
        noise = np.sqrt(mne.make_ad_hoc_cov(info).data)
    return sources_of(forward, free=True).gain / noise[:, None, None], 1000 * forward["source_rr"]


def simulate(gain, positions_mm, n_orient, size, options):
    data = np.random.default_rng(0).standard_normal((len(gain), 40))
    for position, peak, share in SOURCES:
        field = gain[:, np.linalg.norm(positions_mm - position, axis=1).argmin(), -1]
        signal = np.outer(field, np.exp(-((np.arange(40) - peak) ** 2) / 50))
        data += share * size * signal / np.linalg.norm(signal)
    return scale_problem(gain[:, :, -n_orient:].reshape(len(gain), -1), data, n_orient=n_orient, **options)[0]


def speed(problem, unit):
    run_chain(problem, 1, burn_in=0)  # compiles
    stamps = []
    run_chain(problem, 51, progress=lambda _: stamps.append(time.process_time()))
    # A fresh copy, so that the time includes what a problem computes once and keeps.
    ours = timing.cpu_seconds(lambda: irmxne(replace(problem)), 3)
    solver = partial(iterative_mixed_norm_solver, n_orient=problem.n_orient, debias=False, verbose="error")
    outputs = []
    theirs = timing.cpu_seconds(
        lambda: outputs.append(solver(problem.data, problem.gain, problem.lam, 10)), 2
    )
    x, active, _ = outputs[0]
    misfit = ((problem.data - problem.gain[:, active] @ x) ** 2).sum() / 2
    objective = misfit + problem.lam * np.sqrt(block_norms(x.reshape(-1, problem.n_orient, 40))).sum()
    return (
        f"{np.diff(stamps).mean() / unit:5.1f} units a mode; irMxNE {ours / unit:5.1f} units, "
        f"{theirs / ours:.1f} times as fast as MNE, "
        f"objective {irmxne(problem).objective / objective - 1:+.0e}"
    )


def agreement(problem, unit):
    start = time.process_time()
    first, second = (sample_until_agreement(problem, seed=seed) for seed in (0, 1))
    cost = (time.process_time() - start) / (first.n_samples + second.n_samples) / unit
    return (
        f"two runs differ by {abs(first.support_frequency - second.support_frequency).max():.3f}; "
        f"{first.n_samples} and {second.n_samples} samples, {len(first.modes)} modes, "
        f"{cost:.1f} units a mode with burn-in"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--agreement", action="store_true")
    measure = agreement if parser.parse_args().agreement else speed
    warnings.filterwarnings("ignore", module="sklearn")  # MNE's inner solver warns at each early stop
    with threadpool_limits(1):
        head, unit = whitened_head(), timing.unit()
        print(f"one unit: {1000 * unit:.2f} ms")
        for n_orient, orientation in (1, "fixed"), (3, "free"):
            for name, (size, options) in CASES.items():
                if measure is speed or not options:
                    figures = measure(simulate(*head, n_orient, size, options), unit)
                    print(f"{orientation + ', ' + name:24}{figures}", flush=True)
    print(f"peak memory, with the head's: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024:.0f} MB")


if __name__ == "__main__":
    main()
