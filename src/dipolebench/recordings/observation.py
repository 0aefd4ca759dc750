"""The one path from a recording to the whitened data that every method and the sampler of modes see."""

from dataclasses import dataclass, replace
from functools import cache

import mne
import numpy as np

from dipolebench.arrays import Array
from dipolebench.errors import InputError, unknown
from dipolebench.methods.interface.registry import TRIAL_HANDLINGS
from dipolebench.recordings.contrast import Difference
from dipolebench.recordings.prepared import PreparedHead, Reduced
from dipolebench.recordings.residuals import RecordedResiduals
from dipolebench.recordings.window import baseline_samples, less_baseline, window
from dipolebench.reduction import noise
from dipolebench.reduction.model import Model
from dipolebench.reduction.problem import Problem
from dipolebench.reduction.reduce import StoredResiduals, pool, reduce_average
from dipolebench.reduction.temporal import EVERY_FREQUENCY, Timing, frequencies, from_band, to_band

# A window that is cut from a filtered epoch spreads beyond the band, by about this many of its own cosines.
LEAKAGE = 2
# The agreement of fewer trials cannot reach significance.
FEWEST_PARTS = 8


@dataclass(frozen=True, eq=False)
class Observation:
    problem: Problem
    head: PreparedHead
    reduced: Reduced
    times: Array  # of the window, in seconds
    keep_baseline: bool
    info: mne.Info
    average: Array  # (channels of `reduced`, samples) of the whole epoch
    epoch_times: Array
    # For induced activity the problem's mean holds patterns: whether each gains power or loses it.
    signs: Array | None = None
    measured: Array | None = None  # `average` in the window and band; None for induced activity

    def shown(self, values: Array) -> Array:
        """(any, columns of the mean) as they are or, for induced activity, as the signed root of a power."""
        if self.signs is None:
            return values
        change = values**2 @ self.signs[:, None]
        return np.sign(change) * np.sqrt(np.abs(change))

    @property
    def shown_times(self) -> Array:
        return self.times if self.signs is None else self.times.mean(keepdims=True)


def observe(
    recording: mne.Evoked | mne.BaseEpochs,
    head: PreparedHead,
    *,
    loose: float,
    tmin: float | None = None,
    tmax: float | None = None,
    band: tuple[float, float] | None = None,
    trial_handling: str = "averaged",
    keep_baseline: bool = False,
    contrast: mne.Evoked | mne.BaseEpochs | None = None,
) -> Observation:
    """The arguments are those of `invert`, with `loose` checked."""
    if trial_handling not in TRIAL_HANDLINGS:
        raise InputError(unknown("trial_handling", trial_handling, TRIAL_HANDLINGS))
    difference = None if contrast is None else Difference(recording, contrast, keep_baseline=keep_baseline)
    recording = difference.evoked if difference else recording
    reduced, data = head.reduce(recording)
    model, times, sfreq = head.model(reduced, loose), recording.times, float(recording.info["sfreq"])
    nave = recording.nave if isinstance(recording, mne.Evoked) else len(data)
    if not 0 < nave < np.inf:
        raise InputError(f"evoked.nave is {nave}; set it to the number of trials that were averaged")
    samples, offset = (
        window(times, sfreq, tmin, tmax),
        None if keep_baseline or difference else baseline_samples(recording),
    )
    # No taper: it would drop the time courses at the ends of a window that the user chose for its signal.
    whole_timing = Timing(
        sfreq, checked_band(band), taper=False, lowpass_hz=recording.info["lowpass"] or np.inf
    )
    timing = _of_window(whole_timing, len(times[samples]), len(times))

    average = less_baseline(data.runs.sum(axis=0), offset)
    # The whole epoch is filtered. A window alone would lose its mean to any lower edge, however low.
    in_band, before = _filtered(average, whole_timing), int(np.count_nonzero(times < 0))
    measured = _filtered(in_band[:, samples], timing)
    mean = model.projector @ measured
    n_trials = max(1, round(nave))
    if head.noise_cov is not None:
        noise_cov = np.eye(len(mean)) * (n_trials / nave)  # a contrast's effective count need not be whole
    elif len(data) > 1:
        noise_cov = _residual_noise(data.read()[:, :, : before or None], offset, model, mean)
    elif before >= noise.MIN_BASELINE:
        floor = noise.NOISE_FLOOR * np.mean(mean**2)
        quiet = model.projector @ average[:, :before]
        noise_cov = n_trials * noise.baseline_noise(quiet, mean, model.noise_components, floor)
    else:
        noise_cov = None

    if trial_handling == "pooled" and len(data) > 1:
        residuals = RecordedResiduals(data, model.projector, samples, offset)
        problem = replace(pool(model, mean, residuals, n_trials, timing, noise_cov), weigh_for_mean=True)
    else:
        problem = reduce_average(model, mean, n_trials, timing, noise_cov)
    problem = _with_baseline(problem, model.projector @ in_band[:, :before], samples)
    own_runs = data.runs  # so that the result does not keep the trials alive

    def parts() -> Array | None:
        runs = difference.runs(reduced.white.names) if difference else own_runs
        if len(runs) < FEWEST_PARTS:
            return None
        return _filtered(
            _filtered(less_baseline(model.projector @ runs, offset), whole_timing)[..., samples], timing
        )

    problem = replace(problem, read_parts=cache(parts))
    if head.noise_cov is None and len(data) == 1:
        problem = replace(problem, noise_is_known=False)

    def as_recorded() -> tuple[Array, float, mne.Covariance | None]:
        given = head.noise_cov and mne.pick_channels_cov(head.noise_cov, reduced.white.names, exclude=())
        return measured, float(times[samples.start]), given

    problem = replace(problem, read_recording=as_recorded)
    return Observation(
        problem,
        head,
        reduced,
        times[samples],
        keep_baseline,
        recording.info,
        average,
        times,
        measured=measured,
    )


def checked_band(band: tuple[float, float] | None) -> tuple[float, float]:
    if band is None:
        return EVERY_FREQUENCY
    if np.shape(band) != (2,) or not (band[0] or 0) < (np.inf if band[1] is None else band[1]):
        raise InputError(f"band must be the lowest and then the highest frequency in Hz, not {band!r}")
    return float(band[0] or 0), np.inf if band[1] is None else float(band[1])


def _of_window(timing: Timing, n_window: int, n_epoch: int) -> Timing:
    (low, high), margin = timing.band_hz, LEAKAGE * timing.sfreq / 2 * (1 / n_window - 1 / n_epoch)
    return replace(timing, band_hz=(max(0.0, low - margin), high + margin))


def _filtered(data: Array, timing: Timing) -> Array:
    return (
        data
        if timing.band_hz == EVERY_FREQUENCY
        else from_band(to_band(data, timing), data.shape[-1], timing)
    )


def _residual_noise(trials: Array, offset: slice | None, model: Model, mean: Array) -> Array:
    """From the trials (trials, channels, samples) about their mean, at a few samples."""
    probes = trials[:, :, noise.probe_times(trials.shape[2], len(trials), len(mean))]
    if offset is not None:
        probes = probes - trials[:, :, offset].mean(axis=2, keepdims=True)
    contrasts = StoredResiduals(model.projector @ probes).contrasts.mT.reshape(-1, len(mean))
    return noise.shrunk_covariance(contrasts, model.noise_components, noise.NOISE_FLOOR * np.mean(mean**2))


def _with_baseline(problem: Problem, baseline: Array, samples: slice) -> Problem:
    """A window that ends before the stimulus is compared with a long piece beside it, or else with all."""
    n_before = max(0, baseline.shape[1] - samples.start)
    if samples.stop <= baseline.shape[1] + 1:
        pieces = baseline[:, : samples.start], baseline[:, samples.stop :]
        beside = max(pieces, key=lambda piece: piece.shape[1])
        n_before, baseline = 0, beside if beside.shape[1] >= 2 * noise.MIN_BASELINE else baseline
    else:
        baseline = baseline[:, : noise.response_onset(baseline, problem.mean[:, n_before:])]
    (low, high), hz = problem.timing.band_hz, frequencies(baseline.shape[1], problem.sfreq)
    if len(hz) < noise.MIN_BASELINE or np.count_nonzero((hz >= low) & (hz <= high)) < 3:
        return problem
    return replace(problem, baseline=_filtered(baseline, problem.timing), n_before=n_before)
