"""Invert MNE recordings."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any

import mne
import numpy as np

from dipolebench.arrays import Array
from dipolebench.errors import InputError
from dipolebench.methods.interface.run import Method, call_method
from dipolebench.recordings.estimates import source_estimate
from dipolebench.recordings.orientation import aligned
from dipolebench.recordings.prepared import PreparedHead
from dipolebench.recordings.spatial_priors import prior_maps
from dipolebench.recordings.window import window
from dipolebench.reduction import noise
from dipolebench.reduction.problem import Problem
from dipolebench.reduction.reduce import StoredResiduals, pool, reduce_average
from dipolebench.reduction.temporal import Timing, band_basis, signal_band
from dipolebench.threads import one_thread

if TYPE_CHECKING:
    import pandas as pd

DEFAULT_METHOD = "ebb_z"
# Fewer samples before time zero say too little about the noise.
MIN_BASELINE = 10


@dataclass(frozen=True, eq=False)
class Inversion:
    """What `invert` returns."""

    stc: Any  # an MNE source estimate in A m: signed on a surface, the magnitude in a volume
    free_energy: float  # in nats; NaN if the method has none
    explained_variance: float  # the share of the whitened mean in the window and band that `stc` predicts
    _variance: Callable[[], Any] | None = field(repr=False)

    @cached_property
    def posterior_variance(self) -> Any:
        """A source estimate of the variance of `stc` in (A m)^2; None unless the method is a ReML scheme."""
        with one_thread():
            return self._variance and self._variance()


def invert(
    evoked_or_epochs: mne.Evoked | mne.BaseEpochs,
    forward: mne.Forward | PreparedHead,
    noise_cov: mne.Covariance | None = None,
    *,
    method: str | Method = DEFAULT_METHOD,
    tmin: float | None = None,
    tmax: float | None = None,
    band: tuple[float, float] | None = None,
    priors: Any = None,
    trial_handling: str = "pooled",
    **options: Any,
) -> Inversion:
    """Estimate the currents behind a recording.

    Parameters
    ----------
    evoked_or_epochs
        The data, with their baseline already removed. They are not changed.
    forward
        A forward model, or the result of `prepare`. Surface sources are fixed along their normals.
    noise_cov
        The noise covariance of a single trial. It is required for more than one sensor type.
    method
        A built-in name, "file.py:function", or the function itself. `options` are passed on to it.
    tmin, tmax
        The time window in seconds. By default all samples.
    band
        The lowest and highest frequency in Hz. By default the ReML schemes use 0 to 48 Hz,
        widened to any higher frequency at which the average stands out from the noise.
    priors
        For a ReML scheme: a list of labels, source estimates or arrays with one value a location. Each
        joins the method's own prior as a component whose weight the data decide.
    trial_handling
        For epochs: "pooled" fits the covariance of all trials, "averaged" that of their mean.
    """
    with one_thread():
        head = _prepared(forward, noise_cov)
        if (
            trial_handling == "averaged"
            and head.noise_cov is not None
            and hasattr(evoked_or_epochs, "average")
        ):
            evoked_or_epochs = evoked_or_epochs.average()  # nothing else is needed of the trials
        problem, start = _problem(evoked_or_epochs, head, tmin, tmax, band)
        if priors is not None:
            options["priors"] = [values.repeat(head.n_orient) for values in prior_maps(priors, head.forward)]
        estimate = call_method(method, problem, options, trial_handling)
        basis, predicted = estimate.basis, problem.lead_field @ estimate.currents
        error = problem.mean - (predicted if basis is None else predicted @ basis.T)
        in_band = band_basis(problem.mean.shape[1], problem.timing)
        currents = estimate.in_time().currents

    def per_location(values: Array) -> Array:
        return values.reshape(-1, head.n_orient, values.shape[1]).sum(axis=1)

    def variance() -> Any:
        assert estimate.variance
        spread = np.ones(problem.mean.shape[1]) if basis is None else np.vecdot(basis, basis)
        values = per_location(np.outer(estimate.variance(), spread))
        return source_estimate(head.forward, values, start, 1 / problem.sfreq)

    if head.n_orient > 1:
        currents = np.sqrt(per_location(currents**2))
    return Inversion(
        source_estimate(head.forward, currents, start, 1 / problem.sfreq),
        estimate.free_energy,
        float(1 - np.sum((error @ in_band) ** 2) / np.sum((problem.mean @ in_band) ** 2)),
        variance if estimate.variance else None,
    )


def compare(
    evoked_or_epochs: mne.Evoked | mne.BaseEpochs,
    forward: mne.Forward | PreparedHead,
    noise_cov: mne.Covariance | None = None,
    *,
    methods: Sequence[str] = ("mnm", "ebb", "ebb_z", "ard_uni", "gs_uni"),
    **arguments: Any,
) -> "pd.DataFrame":
    """Invert one data set with several methods and rank them by free energy.

    `arguments` are those of `invert`. The table has a row a method, best first: `free_energy`, the posterior
    `probability` if all methods are equally likely beforehand, `explained_variance` and the `inversion`.
    """
    import pandas as pd

    head = _prepared(forward, noise_cov)
    results = [invert(evoked_or_epochs, head, method=method, **arguments) for method in methods]
    free_energy = pd.Series([result.free_energy for result in results], pd.Index(methods, name="method"))
    evidence = np.exp(free_energy - free_energy.max())
    columns = {
        "free_energy": free_energy,
        "probability": evidence / evidence.sum(),
        "explained_variance": [result.explained_variance for result in results],
        "inversion": results,
    }
    return pd.DataFrame(columns).sort_values("free_energy", ascending=False)


def _prepared(forward: mne.Forward | PreparedHead, noise_cov: mne.Covariance | None) -> PreparedHead:
    if not isinstance(forward, PreparedHead):
        return PreparedHead(forward, noise_cov, None)
    if noise_cov is not None and noise_cov is not forward.noise_cov:
        raise InputError("a prepared head has its own noise covariance; pass this one to `prepare` instead")
    return forward


def _problem(
    recording: mne.Evoked | mne.BaseEpochs,
    head: PreparedHead,
    tmin: float | None,
    tmax: float | None,
    band: tuple[float, float] | None,
) -> tuple[Problem, float]:
    """The reduced data of the window and band, and the time of their first sample."""
    model, data = head.reduce(recording)
    times, sfreq = recording.times, float(recording.info["sfreq"])
    samples = window(times, sfreq, tmin, tmax)
    trials = data[:, :, samples]
    mean = model.projector @ trials.mean(axis=0)
    edges = (
        signal_band(mean, sfreq, recording.info["lowpass"])
        if band is None
        else (float(band[0]), float(band[1]))
    )
    # No taper: it would drop the time courses at the ends of a window that the user chose for its signal.
    timing = Timing(sfreq, edges, taper=False)
    basis = band_basis(mean.shape[1], timing)
    if band is not None:
        mean = mean @ basis @ basis.T

    noise_cov = None if head.noise_cov is None else np.eye(len(mean))
    if isinstance(recording, mne.Evoked):
        nave = max(1, round(recording.nave))
        if noise_cov is not None:
            noise_cov *= nave / recording.nave  # a contrast's effective count need not be whole
        elif np.sum(times < 0) >= MIN_BASELINE:
            baseline, floor = model.projector @ data[0][:, times < 0], noise.NOISE_FLOOR * np.mean(mean**2)
            noise_cov = nave * noise.shrunk_covariance(baseline.T, model.noise_components, floor)
        problem = reduce_average(model, mean, nave, timing, noise_cov)
    else:
        # Unless the noise must be estimated from them, the trials matter only within the band.
        span = None if noise_cov is None else basis
        residuals = StoredResiduals(model.projector @ (trials if span is None else trials @ span), span)
        problem = pool(model, mean, residuals, len(trials), timing, noise_cov)
    return aligned(problem) if head.n_orient > 1 else problem, float(times[samples.start])
