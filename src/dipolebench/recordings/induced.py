"""From epochs to the patterns of their change in power, which any method can then localise."""

from dataclasses import replace

import mne
import numpy as np

from dipolebench.arrays import Array
from dipolebench.errors import InputError
from dipolebench.recordings.observation import Observation, checked_band
from dipolebench.recordings.prepared import PreparedHead
from dipolebench.recordings.window import window
from dipolebench.reduction.problem import average_problem
from dipolebench.reduction.temporal import EVERY_FREQUENCY, Timing, frequencies, from_band, spectrum_of
from dipolebench.solvers.power_change import power_change

# Fewer trials have too few relabellings for any change to be significant.
FEWEST_TRIALS = 8
# The band's edges fall off over this share of its width. Sharp ones would ring into the baseline.
TRANSITION = 0.5


def observe_induced(
    epochs: mne.BaseEpochs,
    head: PreparedHead,
    *,
    loose: float,
    band: tuple[float, float] | None,
    tmin: float | None,
    tmax: float | None,
    baseline: tuple[float | None, float | None] | None,
    contrast: mne.BaseEpochs | None,
    keep_baseline: bool,
) -> Observation:
    """The arguments are those of `invert`, with `loose` checked."""
    for each in (epochs, *([] if contrast is None else [contrast])):
        if not isinstance(each, mne.BaseEpochs):
            raise InputError(
                f"induced activity needs single trials: pass mne.Epochs, not {type(each).__name__}"
            )
    if band is None:
        raise InputError("induced activity needs a band in Hz, such as band=(8, 13)")
    (reduced, data), times, sfreq = head.reduce(epochs), epochs.times, float(epochs.info["sfreq"])
    model, edges = head.model(reduced, loose), checked_band(band)
    samples = window(times, sfreq, max(0, times[0]) if tmin is None else tmin, tmax)
    average = data.runs.sum(axis=0)
    first = second = oscillations(model.projector @ data.read(), sfreq, edges)
    if contrast is None:
        start, end = baseline or (None, 0)
        reference = window(times, sfreq, start, end) if times[0] < 0 or baseline else slice(0, 0)
        reference = slice(reference.start, reference.stop - (reference.stop == samples.start + 1))
        if reference.stop - reference.start < 2 or max(samples.start, reference.start) < min(
            samples.stop, reference.stop
        ):
            raise InputError(
                "induced activity is measured against a baseline outside the window; give `baseline`, "
                "`tmin` and `tmax` that do not overlap, or another condition as `contrast`"
            )
    else:
        other, data = head.reduce(contrast)
        if other is not reduced or not np.array_equal(contrast.times, times):
            raise InputError("the two conditions must have the same times, good channels and projectors")
        second, reference = oscillations(model.projector @ data.read(), sfreq, edges), samples

    # Faster sampling than this adds nothing.
    step = max(1, int(sfreq / (3 * edges[1])))
    stride = max(1, sfreq / step / (2 * (min(edges[1], sfreq / 2) - edges[0])))
    change = power_change(
        first[..., samples][..., ::step],
        second[..., reference][..., ::step],
        model,
        paired=contrast is None,
        stride=stride,
    )
    timing = Timing(sfreq, EVERY_FREQUENCY, taper=False)
    problem = replace(
        average_problem(model, change.patterns, 1, change.noise_cov, timing), p_value=change.p_value
    )
    return Observation(
        problem, head, reduced, times[samples], keep_baseline, epochs.info, average, times, change.signs
    )


def oscillations(trials: Array, sfreq: float, band: tuple[float, float]) -> Array:
    """The trials less their mean, in the band, with the same variance at every sample for even noise."""
    if len(trials) < FEWEST_TRIALS:
        raise InputError(
            f"induced activity needs at least {FEWEST_TRIALS} trials a condition, not {len(trials)}"
        )
    n, (low, high) = trials.shape[2], band
    hz, width = frequencies(n, sfreq), min(high, sfreq / 2) - low
    if np.count_nonzero((hz >= low) & (hz <= high)) < 2:
        raise InputError(f"epochs of {n / sfreq:.3g} s hardly resolve {low:g} to {high:g} Hz; widen the band")
    inside = np.minimum(hz - low if low else np.inf, high - hz) / (TRANSITION * width)
    gains = np.sin(np.pi / 2 * np.clip(inside + 0.5, 0, 1))
    # Cosines are in step at an epoch's ends, where they have up to twice the variance.
    # The sum over them uses cos^2 = (1 + cos 2x) / 2.
    variances = np.sum(gains**2) + np.fft.fft(gains**2 * np.exp(-1j * np.pi * np.arange(n) / n)).real
    trials = (trials - trials.mean(axis=0)) * np.sqrt(len(trials) / (len(trials) - 1))
    filtered = from_band(gains * spectrum_of(trials), n, Timing(sfreq, EVERY_FREQUENCY))
    return filtered * np.sqrt(np.sum(gains**2) / variances)
