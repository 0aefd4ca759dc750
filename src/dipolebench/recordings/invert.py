"""Invert MNE recordings."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import mne
import numpy as np

from dipolebench.errors import InputError, unknown
from dipolebench.methods.interface.registry import load
from dipolebench.methods.interface.run import Method, call_method, reads_trials, takes_evoked
from dipolebench.recordings.induced import observe_induced
from dipolebench.recordings.observation import observe
from dipolebench.recordings.prepared import PreparedHead, as_prepared
from dipolebench.recordings.result import Inversion
from dipolebench.recordings.spatial_priors import prior_maps
from dipolebench.threads import one_thread

if TYPE_CHECKING:
    import pandas as pd

DEFAULT_METHOD = "sbl"
ACTIVITIES = ("evoked", "induced")


def invert(
    evoked_or_epochs: mne.Evoked | mne.BaseEpochs,
    forward: mne.Forward | PreparedHead,
    noise_cov: mne.Covariance | None = None,
    *,
    method: str | Method = DEFAULT_METHOD,
    tmin: float | None = None,
    tmax: float | None = None,
    band: tuple[float, float] | None = None,
    activity: str = "evoked",
    baseline: tuple[float | None, float | None] | None = None,
    contrast: mne.Evoked | mne.BaseEpochs | None = None,
    loose: float | None = None,
    priors: Any = None,
    trial_handling: str = "averaged",
    keep_baseline: bool = False,
    subjects_dir: str | Path | None = None,
    **options: Any,
) -> Inversion:
    """Estimate the currents behind a recording.

    Parameters
    ----------
    evoked_or_epochs
        The data. They are not changed.
    forward
        A forward model, or the result of `prepare`.
    noise_cov
        The noise covariance of a single trial. It is required for more than one sensor type.
    method
        A built-in name, "file.py:function", or the function itself. `options` are passed on to it.
    tmin, tmax
        The time window in seconds. By default all samples.
    band
        The lowest and highest frequency in Hz. By default all frequencies.
    activity
        "evoked" localises the mean. "induced" needs epochs and a `band`, and localises the change in the
        power that is not phase-locked: `stc` is then one map of its signed square root.
    baseline
        For induced activity, the window in seconds to compare with. By default up to time 0.
    contrast
        Another condition, to subtract. Both pass through one filter. For induced activity its window takes
        the place of the baseline.
    loose
        As in MNE: 0 fixes sources along the cortical normal, 1 frees them, and a value between is the prior
        variance of the tangential orientations. By default 1 for `sbl` and in a volume, and otherwise 0.
    priors
        For `sbl` or a ReML scheme: a list of labels, source estimates or arrays with one value a location.
    trial_handling
        For epochs: "averaged" fits their mean. "pooled" takes a ReML scheme's prior, or the covariance of
        `lcmv`, from all trials. Both estimate the sources of the mean.
    keep_baseline
        Data that start before time 0 and have had no baseline correction lose their mean up to then,
        unless this is set.
    subjects_dir
        The FreeSurfer folder that holds the subject of `forward`, for MNI coordinates and regions.
    """
    if activity not in ACTIVITIES:
        raise InputError(unknown("activity", activity, ACTIVITIES))
    if baseline is not None and (activity == "evoked" or contrast is not None):
        raise InputError(
            "`baseline` is for induced activity without a contrast; for an offset, use apply_baseline"
        )
    function = load(method) if isinstance(method, str) else method
    if takes_evoked(function, options):  # it gets the forward model as it is, and chooses for itself
        options, loose = options | ({} if loose is None else {"loose": loose}), None
    with one_thread():
        head = as_prepared(forward, noise_cov)
        loose = head.checked_loose(loose, getattr(function, "loose", 0.0))
        shared: dict[str, Any] = {
            "loose": loose,
            "tmin": tmin,
            "tmax": tmax,
            "band": band,
            "keep_baseline": keep_baseline,
        }
        if activity == "induced":
            observation = observe_induced(
                evoked_or_epochs, head, baseline=baseline, contrast=contrast, **shared
            )
        else:
            is_idle = trial_handling == "pooled" and not reads_trials(function, options)
            trial_handling = "averaged" if is_idle else trial_handling
            observation = observe(
                evoked_or_epochs, head, trial_handling=trial_handling, contrast=contrast, **shared
            )
        if priors is not None:
            n_orient = observation.problem.model.n_orient
            options["priors"] = [values.repeat(n_orient) for values in prior_maps(priors, head.forward)]
        estimate = call_method(function, observation.problem, options, trial_handling)
        if estimate.model:
            observation = replace(observation, problem=replace(observation.problem, model=estimate.model))
        return Inversion.of(estimate, observation, getattr(function, "__name__", str(method)), subjects_dir)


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

    head = as_prepared(forward, noise_cov)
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
