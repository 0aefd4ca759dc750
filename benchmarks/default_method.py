"""The default method on responses of a real head that the template did not make, beside MNE's TRAP-MUSIC.

Usage: python benchmarks/default_method.py FOLDER [SEED [METHOD ...]], where FOLDER holds
trial.py, with fields of another person's cortex and real background activity.
"""

import runpy
import sys
from pathlib import Path

import mne
import numpy as np
from threadpoolctl import threadpool_limits
from timing import cpu_seconds, unit

import dipolebench

PEER_DATA_SETS = 6


def trap_music_seconds(trial, kind):
    """The median for one to three sources, whose number it is told."""
    data, seconds = trial["Trial"](kind), []
    forward = dipolebench.template_forward(data.info)
    for evoked, truth in data.cases(PEER_DATA_SETS, 0):
        evoked.crop(**trial["WINDOW"])
        if kind == "eeg":
            evoked.set_eeg_reference(projection=True)
        arguments = evoked, forward, data.noise_cov, len(truth)
        seconds.append(cpu_seconds(lambda given=arguments: mne.beamformer.trap_music(*given)))
    return np.median(seconds)


def main(folder, seed=0, *methods):
    mne.set_log_level("error")
    trial = runpy.run_path(Path(folder) / "trial.py")
    with threadpool_limits(1):
        for kind in trial["GAIN_ERROR"]:
            peer = trap_music_seconds(trial, kind)
            for method in methods or ["sbl"]:
                figures = trial["measure"](kind, seed=int(seed), method=method)
                seconds = figures.pop("seconds")
                figures |= {"units": seconds / unit(), "times as fast as TRAP-MUSIC": peer / seconds}
                print(
                    kind,
                    method,
                    *(f"{name} {value:.3g}" for name, value in figures.items()),
                    sep=", ",
                    flush=True,
                )


if __name__ == "__main__":
    main(*sys.argv[1:])
