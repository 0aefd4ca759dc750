"""`invert` beside MNE's nearest call, on the same MNE objects, from tiny to very large."""

import sys
import tracemalloc
import warnings

import mne
import numpy as np
from mne.beamformer import apply_lcmv, make_lcmv
from mne.inverse_sparse import gamma_map, mixed_norm
from mne.minimum_norm import apply_inverse, make_inverse_operator
from timing import cpu_seconds

import dipolebench
from dipolebench.head.build import build_forward
from dipolebench.head.settings import HeadSettings
from dipolebench.head.sources import sources_of

# The head, trials, samples and sources.
SIZES = {
    "tiny": (HeadSettings(eeg="biosemi32", spacing="oct4"), 1, 50, 1),
    "usual": (HeadSettings(meg="neuromag306"), 1, 200, 2),
    "epochs": (HeadSettings(eeg="biosemi64", spacing="ico4"), 1000, 300, 3),
    "large": (HeadSettings(meg="neuromag306", eeg="biosemi64", spacing="ico5"), 1, 2000, 5),
}
FIXED = {"loose": 0, "depth": None}


def recording(settings, n_trials, n_samples, n_sources, seed=0):
    """Sources of 30 nA m in the mean's white noise, with the forward model and the noise covariance."""
    forward, info = build_forward(settings)
    with info._unlock():
        info.update(sfreq=500.0, lowpass=250.0, dev_head_t=forward["info"]["dev_head_t"])
    rng, variances = np.random.default_rng(seed), mne.make_ad_hoc_cov(info, std={"eeg": 3e-7}).data * n_trials
    phases = 2 * np.pi * rng.uniform(8, 30, (n_sources, 1)) * np.arange(n_samples) / 500
    signal = sources_of(forward).gain[:, rng.choice(forward["nsource"], n_sources), 0] @ (
        3e-8 * np.sin(phases)
    )
    data = signal + np.sqrt(variances)[:, None] * rng.standard_normal((n_trials, *signal.shape))
    made = mne.EvokedArray(data[0], info) if n_trials == 1 else mne.EpochsArray(data, info)
    if settings.eeg:
        made.set_eeg_reference(projection=True).apply_proj()
    return made, forward, mne.Covariance(np.diag(variances), info.ch_names, [], [], 10_000)


def peers(data, forward, cov):
    alpha = 3 / (1 if isinstance(data, mne.Evoked) else len(data))  # gamma_map does not divide by nave

    def evoked():
        return data if isinstance(data, mne.Evoked) else data.average()

    def minimum_norm():
        return apply_inverse(evoked(), make_inverse_operator(data.info, forward, cov, **FIXED), method="MNE")

    def beamformer():
        epochs = mne.EpochsArray(data.data[None], data.info) if isinstance(data, mne.Evoked) else data
        fixed = mne.convert_forward_solution(forward, force_fixed=True)
        filters = make_lcmv(data.info, fixed, mne.compute_covariance(epochs), noise_cov=cov)
        return apply_lcmv(evoked(), filters)

    return {
        "minimum norm": (minimum_norm, ["mnm"]),
        "LCMV": (beamformer, ["ebb", "ebb_z"]),
        "gamma-MAP": (lambda: gamma_map(evoked(), forward, cov, alpha, **FIXED), ["ard_bi", "gs_bi", "sbl"]),
        "irMxNE": (lambda: mixed_norm(evoked(), forward, cov, 30, n_mxne_iter=10, **FIXED), ["irmxne"]),
    }


def compare(data, forward, cov):
    head = dipolebench.prepare(data, forward, cov)
    for peer, (call, methods) in peers(data, forward, cov).items():
        theirs = cpu_seconds(call)
        theirs = cpu_seconds(call, 2) if theirs < 3 else theirs
        for method in methods:
            dipolebench.invert(data, head, method=method)
            whole = cpu_seconds(lambda m=method: dipolebench.invert(data, forward, cov, method=m), 2)
            prepared = cpu_seconds(lambda m=method: dipolebench.invert(data, head, method=m), 3)
            pooled = ""
            if isinstance(data, mne.BaseEpochs):
                seconds = cpu_seconds(
                    lambda m=method: dipolebench.invert(
                        data, forward, cov, method=m, trial_handling="pooled"
                    ),
                    2,
                )
                pooled = f", pooled {theirs / seconds:.1f}x"
            tracemalloc.start()
            dipolebench.invert(data, forward, cov, method=method)
            peak = tracemalloc.get_traced_memory()[1] / 2**20
            tracemalloc.stop()
            print(
                f"  {method:8}{whole:7.3f} s {theirs / whole:6.1f}x, prepared{prepared:7.3f} s "
                f"{theirs / prepared:6.1f}x, {peak:5.0f} MB; {peer} {theirs:.3f} s{pooled}",
                flush=True,
            )


def main(*sizes):
    mne.set_log_level("error")
    warnings.simplefilter("ignore")
    for size in sizes or SIZES:
        data, forward, cov = recording(*SIZES[size])
        shape = (forward["nchan"], forward["nsource"], *SIZES[size][1:])
        print("{}: {} channels, {} vertices, {} trials, {} samples, {} sources".format(size, *shape))
        compare(data, forward, cov)


if __name__ == "__main__":
    main(*sys.argv[1:])
