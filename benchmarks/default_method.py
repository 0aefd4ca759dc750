"""Which method's largest current is plausible on a real, noisy recording with the template's anatomy.

Usage: python benchmarks/default_method.py FOLDER, with MNE's sample_audvis-ave.fif.gz and -cov.fif in FOLDER.
"""

import itertools
import sys
from pathlib import Path

import mne
import numpy as np
import pandas as pd

import dipolebench

METHODS = ("ebb_z", "mnm", "sbl", "gs_uni", "ard_uni", "sloreta", "irmxne", "ebb")
CHANNELS = ("mag", "grad", "meg", ["meg", "eeg"])
WINDOWS = ((0.07, 0.13), (0.05, 0.2), (0.0, 0.3))
HESCHL_MM = np.array([50, -22, 10])


def plausible(condition, position):
    """Visual: behind y = -60 mm, opposite the stimulus. Auditory: within 30 mm of a Heschl's gyrus."""
    x, y, z = position
    if "visual" in condition:
        return y < -60 and (x > 0) == condition.startswith("Left")
    return np.linalg.norm([abs(x), y, z] - HESCHL_MM) < 30


def main(folder):
    mne.set_log_level("error")
    evokeds = mne.read_evokeds(Path(folder) / "sample_audvis-ave.fif.gz", baseline=(None, 0))
    noise_cov = mne.read_cov(Path(folder) / "sample_audvis-cov.fif")
    forward, rows = dipolebench.template_forward(evokeds[0].info), []
    for channels in CHANNELS:
        picked = [evoked.copy().pick(channels) for evoked in evokeds]
        head = dipolebench.prepare(picked[0], forward, noise_cov)
        power, positions = head.reduce(picked[0])[0].column_power, head.sources.mesh.positions_mm
        for method, evoked, (tmin, tmax) in itertools.product(METHODS, picked, WINDOWS):
            image = np.sum(
                dipolebench.invert(evoked, head, method=method, tmin=tmin, tmax=tmax).stc.data ** 2, axis=1
            )
            peak, good = image.argmax(), image.any() and plausible(evoked.comment, positions[image.argmax()])
            rows.append(
                {
                    "method": method,
                    "visual" if "visual" in evoked.comment else "auditory": float(good),
                    "plausible by field, not current": image.any()
                    and plausible(evoked.comment, positions[(image * power).argmax()]),
                    "plausible": good,
                    "lead-field percentile of misses": np.nan
                    if good or not image.any()
                    else 100 * np.mean(power < power[peak]),
                }
            )
    print(pd.DataFrame(rows).groupby("method", sort=False).mean().round(2).to_string())


if __name__ == "__main__":
    main(*sys.argv[1:])
