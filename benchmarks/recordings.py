"""`invert` beside MNE's nearest call, on the same MNE objects, from tiny to very large.

Run it as `python benchmarks/recordings.py [SIZE ...] [METHOD ...]`.
"""

import sys
import warnings
from functools import partial

import mne
import numpy as np
from mne.beamformer import apply_dics_csd, apply_lcmv, make_dics, make_lcmv, rap_music
from mne.inverse_sparse import gamma_map, mixed_norm
from mne.minimum_norm import apply_inverse, make_inverse_operator
from mne.time_frequency import csd_fourier
from timing import peak_mb, seconds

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
NORMS = {"mnm": "MNE", "dspm": "dSPM", "sloreta": "sLORETA", "eloreta": "eLORETA"}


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


def cases(data, forward, cov, n_sources):
    """MNE's calls, each with the arguments of `invert` that do its job. Orientations are fixed."""
    is_epochs = isinstance(data, mne.BaseEpochs)

    def evoked():
        return data.average() if is_epochs else data

    def fixed():
        return mne.convert_forward_solution(forward, force_fixed=True)

    def minimum_norm(name, average=evoked):
        return apply_inverse(average(), make_inverse_operator(data.info, forward, cov, **FIXED), method=name)

    def beamformer():
        epochs = data if is_epochs else mne.EpochsArray(data.data[None], data.info)
        return apply_lcmv(
            evoked(), make_lcmv(data.info, fixed(), mne.compute_covariance(epochs), noise_cov=cov)
        )

    def methods(*names, **options):
        return {name: {"method": name, **options} for name in names}

    alpha = 3 / (len(data) if is_epochs else 1)  # gamma_map does not divide by nave
    for method, name in NORMS.items():
        yield name, partial(minimum_norm, name), methods(method)
    yield "LCMV", beamformer, methods("ebb", "lcmv")
    sparse = methods("ard_bi", "gs_bi", "sbl") | methods("gamma_map", depth=0)
    yield "gamma-MAP", lambda: gamma_map(evoked(), forward, cov, alpha, **FIXED), sparse
    yield "MxNE", lambda: mixed_norm(evoked(), forward, cov, 30, **FIXED), methods("mxne")
    yield "irMxNE", lambda: mixed_norm(evoked(), forward, cov, 30, n_mxne_iter=10, **FIXED), methods("irmxne")
    told = methods("rap_music", n_sources=n_sources)
    yield "RAP-MUSIC", lambda: rap_music(evoked(), fixed(), cov, n_sources), told
    if not is_epochs:
        return
    other, middle = data.copy(), data.times[-1] / 2
    other.apply_function(np.negative, channel_wise=False)

    def difference():
        return mne.combine_evoked([data.average(), other.average()], [1, -1])

    def dics():
        windows = [csd_fourier(data, 8, 13, *each).mean() for each in ((None, middle), (middle, None))]
        filters = make_dics(data.info, fixed(), windows[0], depth=None)
        return [apply_dics_csd(csd, filters) for csd in windows]

    yield "MNE", partial(minimum_norm, "MNE", difference), {"contrast": {"method": "mnm", "contrast": other}}
    windows = {"baseline": (0, 0.99 * middle), "tmin": 1.01 * middle}
    yield "DICS", dics, {"induced": {"activity": "induced", "band": (8, 13), **windows}}


def compare(data, forward, cov, n_sources, only=()):
    head = dipolebench.prepare(data, forward, cov)

    def ours(*model, **options):
        return lambda: dipolebench.invert(data, *model, **options).stc.data

    for peer, call, variants in cases(data, forward, cov, n_sources):
        if only and not variants.keys() & only:
            continue
        theirs = seconds(call)
        for name, options in variants.items():
            whole, prepared = seconds(ours(forward, cov, **options)), seconds(ours(head, **options))
            line = f"  {name:10}{whole:7.3f} s{theirs / whole:6.1f}x, prepared{theirs / prepared:6.1f}x"
            if isinstance(data, mne.BaseEpochs) and options.get("method") == name:
                pooled = seconds(ours(forward, cov, **options, trial_handling="pooled"))
                line += f", pooled{theirs / pooled:6.1f}x"
            print(
                f"{line}, {peak_mb(ours(forward, cov, **options)):4.0f} MB; {peer} {theirs:.3f} s", flush=True
            )


def main(*words):
    mne.set_log_level("error")
    warnings.simplefilter("ignore")
    for size in [word for word in words if word in SIZES] or SIZES:
        data, forward, cov = recording(*SIZES[size])
        shape = (forward["nchan"], forward["nsource"], *SIZES[size][1:])
        print("{}: {} channels, {} vertices, {} trials, {} samples, {} sources".format(size, *shape))
        compare(data, forward, cov, shape[-1], set(words) - SIZES.keys())


if __name__ == "__main__":
    main(*sys.argv[1:])
