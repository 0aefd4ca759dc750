"""MNE's solvers on arrays against MNE's own calls, on data sets of `mismatch`.

Run it as `python benchmarks/mne_solvers.py [METHOD ...]`. MNE gets the same few time courses as ours does.
"""

import sys
import time

import mne
import numpy as np
from mne.beamformer import apply_lcmv, make_lcmv, rap_music
from mne.minimum_norm import apply_inverse, make_inverse_operator
from scenario_data import data_sets
from threadpoolctl import threadpool_limits
from timing import unit

from dipolebench.methods.interface.entry import Entry
from dipolebench.methods.interface.mne_form import run_on_sensors
from dipolebench.solvers.subspace import temporal_basis

NORMS = {"mne": "MNE", "dspm": "dSPM", "sloreta": "sLORETA", "eloreta": "eLORETA"}


def mne_seconds(name, loose, problem, n_sources):
    basis, seconds = temporal_basis(problem, "band" if name == "rap_music" else "signal"), []

    def timed(whole, forward, cov):
        evoked = mne.EvokedArray(whole.data @ basis * np.sqrt(whole.nave), whole.info)
        forward = mne.convert_forward_solution(forward, surf_ori=True, force_fixed=not loose)
        data_cov = mne.Covariance(cov.data + evoked.data @ evoked.data.T, cov.ch_names, [], [], 1000)
        power = np.mean((problem.whitener @ problem.mean @ basis) ** 2)
        start = time.process_time()
        if name in NORMS:
            operator = make_inverse_operator(evoked.info, forward, cov, loose=loose, depth=None)
            apply_inverse(evoked, operator, 1 / power, NORMS[name])
        elif name == "lcmv":
            pick_ori = "max-power" if loose else None
            filters = make_lcmv(
                evoked.info, forward, data_cov, 0.05, cov, pick_ori=pick_ori, reduce_rank=bool(loose)
            )
            apply_lcmv(evoked, filters)
        elif name == "rap_music":
            rap_music(evoked, forward, cov, n_sources)
        else:
            mne.inverse_sparse.gamma_map(evoked, forward, cov, 3 + 0.002 * power, loose=loose, depth=None)
        seconds.append(time.process_time() - start)
        return mne.SourceEstimate(np.zeros((0, 1)), [[], []], 0, 1)

    run_on_sensors(timed, problem, {})
    return seconds[0]


def main(names=()):
    with threadpool_limits(1):
        data = data_sets("mismatch", 2, 1)[12::16]
        for name in names or [*NORMS, "lcmv", "rap_music", "gamma_map"]:
            for loose in (0.0, 1.0):
                entry = Entry(name, name, {"depth": 0} if name == "gamma_map" else {}, "pooled", loose)
                ours = theirs = 0.0
                for truth, problem in data:
                    entry.invert(problem, len(truth.vertices), "a warm-up")
                    start = time.process_time()
                    entry.invert(problem, len(truth.vertices), "a benchmark")
                    ours += time.process_time() - start
                    theirs += mne_seconds(name, loose, problem, len(truth.vertices))
                units = ours / len(data) / unit()
                print(
                    f"{name}, loose {loose:g}: {units:.1f} units, {theirs / ours:.0f} times as fast",
                    flush=True,
                )


if __name__ == "__main__":
    main(sys.argv[1:])
