"""`apply` on 1000 epochs beside MNE's `apply_inverse_epochs` with `extract_label_time_course`."""

import mne
import numpy as np
from mne.minimum_norm import apply_inverse_epochs, make_inverse_operator, prepare_inverse_operator
from recordings import FIXED, SIZES, recording
from timing import cpu_seconds

import dipolebench
from dipolebench.head.settings import HeadSettings

CASES = {"64 EEG": SIZES["epochs"], "306 MEG": (HeadSettings(meg="neuromag306"), 1000, 100, 3)}


def compare(name, epochs, forward, cov):
    result = dipolebench.invert(epochs, forward, cov)
    inverse = make_inverse_operator(epochs.info, forward, cov, **FIXED)
    inverse = prepare_inverse_operator(inverse, 1, 1 / 9, "MNE")
    points, vertices = forward["source_rr"], np.concatenate(result.stc.vertices)
    is_left, labels = np.arange(len(points)) < len(result.stc.vertices[0]), []
    for i in result.focal.locations:
        near = (np.linalg.norm(points - points[i], axis=1) < 0.01) & (is_left == is_left[i])
        labels.append(mne.Label(vertices[near], hemi="lh" if is_left[i] else "rh", subject="fsaverage"))

    def peer(label=None):
        maps = apply_inverse_epochs(
            epochs, inverse, 1 / 9, "MNE", label=label, prepared=True, return_generator=True
        )
        if label:  # MNE's fastest way: only the labels' rows are computed, and then averaged
            return [stc.data.mean(axis=0) for stc in maps]
        return mne.extract_label_time_course(maps, labels, inverse["src"], mode="mean_flip")

    ours = cpu_seconds(lambda: result.apply(epochs), 3)
    whole, cut = cpu_seconds(peer), cpu_seconds(lambda: peer(sum(labels[1:], labels[0])))
    print(
        f"{name:8} {len(labels)} sources: {ours:.3f} s; MNE {whole:.2f} s ({whole / ours:.0f}x), "
        f"on the labels alone {cut:.2f} s ({cut / ours:.0f}x)"
    )


if __name__ == "__main__":
    mne.set_log_level("error")
    for name, size in CASES.items():
        compare(name, *recording(*size))
