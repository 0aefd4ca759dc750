"""Run a method of the form `method(evoked, forward, noise_cov)`, which returns an MNE source estimate."""

import zlib
from collections.abc import Callable, Mapping
from typing import Any

import mne
import numpy as np

from dipolebench.arrays import Array
from dipolebench.errors import InputError
from dipolebench.head.channels import sensor_type, signal_projector
from dipolebench.methods.interface.orientation import with_loose
from dipolebench.reduction.model import Model
from dipolebench.reduction.problem import Problem
from dipolebench.solvers.estimate import Estimate
from dipolebench.solvers.linear import best_factor

VECTOR = (mne.VectorSourceEstimate, mne.VolVectorSourceEstimate, mne.MixedVectorSourceEstimate)
SCALAR = (mne.SourceEstimate, mne.VolSourceEstimate, mne.MixedSourceEstimate)
# Values whose field is this many times the data are a statistic. That of dSPM is about 1e9 times.
NO_CURRENT = 1e4


def run_on_sensors(method: Callable[..., Any], problem: Problem, options: Mapping[str, Any]) -> Estimate:
    """A recording gives its own data. A simulation's are taken back from the spatial modes to the sensors."""
    model = problem.model
    if not model.read_forward:
        raise InputError("a method that takes (evoked, forward, noise_cov) needs a head with real sensors")
    with mne.use_log_level("error"):
        sensors = model.once("sensors", lambda: Sensors(model))
        data, tmin, noise_cov = problem.read_recording() if problem.read_recording else (None, 0.0, None)
        info, forward = sensors.info.copy(), sensors.forward.copy()
        if data is None:
            data = sensors.data(problem)
            forward["sol"]["data"], forward["_orig_sol"] = (gain.copy() for gain in sensors.seen_gains())
        with info._unlock():
            info["sfreq"], info["lowpass"] = problem.sfreq, min(problem.timing.lowpass_hz, problem.sfreq / 2)
        evoked = mne.EvokedArray(sensors.passed @ data, info, tmin, nave=problem.n_trials).apply_proj()
        stc = method(evoked, forward, noise_cov or sensors.covariance(problem), **options)
    return _estimate(stc, problem, sensors.forward)


class Sensors:
    """The way back from a model's spatial modes to its channels.

    The modes hold all but about 1e-4 of any field's power. The other directions get noise alone, at the
    modes' median level, and the forward model loses them too. So data, covariance and forward model agree,
    and hold just what every other method is given.
    """

    def __init__(self, model: Model) -> None:
        assert model.read_forward
        self.forward, info = model.read_forward()
        types, self.projector = np.array(list(map(sensor_type, info["chs"]))), model.projector
        blank = mne.EvokedArray(np.zeros((len(types), 1)), info)
        if "eeg" in types:
            blank.set_eeg_reference(projection=True)
        self.info, self.passed = blank.info, signal_projector(info["projs"], info.ch_names, types)
        # The variance of each channel's noise, if the noise of each spatial mode has 1.
        variances = np.ones(len(types))
        for kind, component in zip(np.unique(types), model.noise_components, strict=True):
            variances[types == kind] = np.trace(component) / np.sum(self.projector[:, types == kind] ** 2)
        weighted = self.projector * variances
        self.back = np.linalg.solve(weighted @ self.projector.T, weighted).T
        self.unseen = self.passed - self.back @ self.projector
        self.root = self.unseen * np.sqrt(variances)
        self._gains: list[Array] = []

    def data(self, problem: Problem) -> Array:
        rng = np.random.default_rng(zlib.crc32(problem.mean.tobytes()))
        noise = self.root @ rng.standard_normal((len(self.root), problem.mean.shape[1]))
        return self.back @ problem.mean + np.sqrt(_level(problem) / problem.n_trials) * noise

    def covariance(self, problem: Problem) -> mne.Covariance:
        matrix = self.back @ problem.noise_cov @ self.back.T + _level(problem) * self.root @ self.root.T
        count = problem.n_trials * problem.mean.shape[1]
        return mne.Covariance(matrix, list(self.info.ch_names), [], self.info.copy()["projs"], count)

    def seen_gains(self) -> list[Array]:
        """MNE keeps a second gain, from which it converts orientations."""
        if not self._gains:
            gains = self.forward["sol"]["data"], self.forward["_orig_sol"]
            self._gains = [gain - self.unseen @ gain for gain in gains]
        return self._gains


def _level(problem: Problem) -> float:
    return float(np.median(np.linalg.eigvalsh(problem.noise_cov)))


def _estimate(stc: Any, problem: Problem, forward: mne.Forward) -> Estimate:
    """Vectors keep their directions. Other values lie along the normal or, in a volume, where they fit."""
    if not isinstance(stc, VECTOR + SCALAR):
        raise InputError(f"the method returned {type(stc).__name__}, not an MNE source estimate")
    model, rows, n_samples = problem.model, _locations(stc, forward["src"]), problem.mean.shape[1]
    if stc.data.shape[-1] not in (1, n_samples):
        raise InputError(
            f"the method's estimate has {stc.data.shape[-1]} samples, and the evoked response {n_samples}"
        )
    values = np.broadcast_to(stc.data, (*stc.data.shape[:-1], n_samples))
    if values.dtype.kind not in "fiu" or not np.isfinite(values).all():
        raise InputError("the method's estimate contains NaN, infinity or complex numbers")
    if isinstance(stc, VECTOR) and model.axes is None and mne.forward.is_fixed_orient(forward):
        values = np.vecdot(values.mT, forward["source_nn"][rows, None])
    elif isinstance(stc, VECTOR):
        model = with_loose(model, 1.0) if model.axes is None else model
        assert model.axes is not None
        values = model.axes[rows] @ values
    elif model.axes is not None:
        whitener, blocks = problem.whitener, model.lead_field.T.reshape(len(model.axes), 3, -1)[rows]
        moments = np.vecdot(blocks, (values @ (whitener.T @ whitener @ problem.mean).T)[:, None])
        moments[~moments.any(axis=1)] = 1
        values = (moments / np.linalg.norm(moments, axis=1, keepdims=True))[:, :, None] * values[:, None]
    currents = np.zeros((len(model.locations.positions_mm), *values.shape[1:]))
    currents[rows] = values
    currents, factor = currents.reshape(-1, n_samples), None
    field, data = problem.whitener @ (model.lead_field @ currents), problem.whitener @ problem.mean
    if np.linalg.norm(field) > NO_CURRENT * np.linalg.norm(data) and (factor := best_factor(field, data)):
        currents *= factor
    return Estimate(
        currents, to_statistic=1 / factor if factor else None, model=None if model is problem.model else model
    )


def _locations(stc: Any, spaces: mne.SourceSpaces) -> Array:
    """The place in the forward model of each row of `stc`, which may hold only its active vertices."""
    if len(stc.vertices) != len(spaces) or not all(
        np.isin(vertices, space["vertno"]).all() for vertices, space in zip(stc.vertices, spaces, strict=True)
    ):
        raise InputError("the method's estimate has vertices that are not in the forward model that it got")
    starts = np.cumsum([0, *(len(space["vertno"]) for space in spaces)])
    parts = zip(starts, spaces, stc.vertices, strict=False)
    return np.concatenate([start + space["vertno"].searchsorted(used) for start, space, used in parts])
