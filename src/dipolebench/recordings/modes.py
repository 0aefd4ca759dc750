"""The several sparse source configurations that explain a recording, each with its frequency."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any

import mne
import numpy as np

from dipolebench.analysis.ambiguity.case import Case
from dipolebench.arrays import Array, check_finite
from dipolebench.errors import InputError
from dipolebench.head.sources import sources_of
from dipolebench.recordings.channels import indices, live_data, usable_channels
from dipolebench.recordings.estimates import source_estimate
from dipolebench.recordings.whiten import whitening
from dipolebench.recordings.window import window
from dipolebench.sparse.modes import AGREEMENT, ModeAnalysis
from dipolebench.sparse.moments import Moments, posterior_moments
from dipolebench.sparse.problem import Solution
from dipolebench.sparse.sampling import (
    MAX_SAMPLES,
    N_CHAINS,
    N_SAMPLES,
    ChainsDisagreeError,
    sample_until_agreement,
)
from dipolebench.sparse.scaling import scale_problem
from dipolebench.threads import one_thread

if TYPE_CHECKING:
    import xarray as xr


@dataclass(frozen=True, eq=False)
class Mode(Solution):
    """A source configuration. `support` numbers the forward model's locations, and `amplitudes` are in A m.

    Three orientations end with the normal on a surface, and are the forward model's own axes in a volume.
    """

    positions_mm: Array  # (support, 3), in MRI coordinates
    _forward: mne.Forward = field(repr=False)
    _times: tuple[float, float] = field(repr=False)  # the first sample's, and the step

    @property
    def stc(self) -> Any:
        """An MNE source estimate in A m: signed with fixed orientation, otherwise the magnitude."""
        x = self.amplitudes
        values = np.zeros((self._forward["nsource"], x.shape[2]))
        values[self.support] = x[:, 0] if x.shape[1] == 1 else np.linalg.norm(x, axis=1)
        return source_estimate(self._forward, values, *self._times)


@dataclass(frozen=True, eq=False)
class RecordedModes(ModeAnalysis):
    """What `sample_modes` returns: a `ModeAnalysis` whose `modes`, `best` and `uniform` are each a `Mode`."""

    modes: tuple[Mode, ...]
    uniform: Mode
    case: Case
    forward: mne.Forward
    _scaled: ModeAnalysis

    def __repr__(self) -> str:
        return (
            f"<{len(self.modes)} modes in {self.n_samples} samples, "
            f"the commonest in {self.frequencies[0]:.0%}; "
            f"the chains differ by {self.disagreement:.2f}{'' if self.converged else ', TOO MUCH'}>"
        )

    @cached_property
    def support_stc(self) -> Any:
        """`support_frequency` as an MNE source estimate with one sample."""
        return source_estimate(self.forward, self.support_frequency[:, None].copy(), self.case.times[0])

    def posterior(self, locations: Sequence[int] | Array = ()) -> Moments:
        """Traditional uncertainty in A m: mean and variance everywhere, and the covariance of `locations`."""
        with one_thread():
            moments = posterior_moments(self.case.problem, self.chains, locations)
        factors, chosen = self.case.factors[:, :, None], self.case.factors[np.asarray(locations, int)].ravel()
        return Moments(
            moments.mean * factors,
            moments.variance * factors**2,
            moments.covariance * np.outer(chosen, chosen),
        )

    def to_dataset(self) -> "xr.Dataset":
        """The result in the layout of the workflow's `uncertainty/modes-NAME.nc`."""
        from dipolebench.analysis.ambiguity.cube import modes_cube  # xarray is slow to import

        return modes_cube(self.case, self._scaled)


def sample_modes(
    evoked: mne.Evoked,
    forward: mne.Forward,
    noise_cov: mne.Covariance,
    *,
    n_samples: int = N_SAMPLES,
    seed: int = 0,
    tmin: float | None = None,
    tmax: float | None = None,
    loose: float | None = None,
    depth: float = 1.0,
    strength: float = 1.0,
    alpha: float | None = None,
    sampler: str = "collapsed",
    n_chains: int = N_CHAINS,
    tolerance: float = AGREEMENT,
    max_samples: int = MAX_SAMPLES,
    progress: bool = True,
) -> RecordedModes:
    """Start irMxNE from posterior samples, and count the source configurations that it reaches.

    Parameters
    ----------
    evoked
        The data, with their baseline already removed. They are not changed.
    forward
        A forward model on a surface, in a volume or both.
    noise_cov
        The noise covariance of a single trial. It is divided by `evoked.nave`.
    n_samples
        The least number of samples over all `n_chains` chains. More are drawn, up to `max_samples`, until no
        two chains differ by more than `tolerance` in any location's support frequency.
    tmin, tmax
        The time window in seconds. By default all samples.
    loose
        As in MNE: 0 fixes sources along the cortical normal, 1 frees them, and a value between is the prior
        variance of the tangential orientations. By default 0 on a surface and otherwise 1.
    depth
        Each location's gain is divided by its norm to this power.
    strength, alpha
        The penalty: a multiple of what noise can reach or, instead, a percentage of lam_max as in MNE.
    sampler
        "collapsed", or "gibbs" for the published sampler, which gets trapped at M/EEG size.
    progress
        Whether to show a progress bar.

    Raises
    ------
    ChainsDisagreeError
        If the chains still disagree at `max_samples`. Its `partial` is the result so far.
    """
    with one_thread():
        case = pose_recording(
            evoked,
            forward,
            noise_cov,
            tmin=tmin,
            tmax=tmax,
            loose=loose,
            depth=depth,
            strength=strength,
            alpha=alpha,
        )
        sfreq = float(evoked.info["sfreq"])
        try:
            analysis = sample_until_agreement(
                case.problem,
                n_samples=n_samples,
                seed=seed,
                n_chains=n_chains,
                tolerance=tolerance,
                max_samples=max_samples,
                progress=progress,
                sampler=sampler,
            )
        except ChainsDisagreeError as error:
            raise ChainsDisagreeError(_in_units(error.partial, case, forward, sfreq)) from None
    return _in_units(analysis, case, forward, sfreq)


def pose_recording(
    evoked: mne.Evoked,
    forward: mne.Forward,
    noise_cov: mne.Covariance,
    *,
    tmin: float | None = None,
    tmax: float | None = None,
    loose: float | None = None,
    **scaling: Any,
) -> Case:
    """Whiten the window and the gain, and choose the penalty. `scaling` goes to `scale_problem`."""
    for name, value, kind, advice in (
        ("evoked", evoked, mne.Evoked, "pick one condition, or average the epochs"),
        (
            "forward",
            forward,
            mne.Forward,
            "dipolebench.template_forward(evoked.info) makes one without an MRI",
        ),
        ("noise_cov", noise_cov, mne.Covariance, "get one from mne.compute_covariance(epochs, tmax=0)"),
    ):
        if not isinstance(value, kind):
            raise InputError(f"{name} must be an mne.{kind.__name__}, not {type(value).__name__}; {advice}")
    if not evoked.nave > 0:
        raise InputError(f"evoked.nave must be the number of averaged trials, not {evoked.nave}")
    loose = _checked_loose(loose, forward)
    sources = sources_of(forward, free=loose > 0)
    data, names = live_data(evoked, usable_channels(evoked.info, forward, noise_cov))
    gain = sources.gain[indices(forward["sol"]["row_names"], names)].reshape(len(names), -1)
    check_finite("the forward model", gain, names)
    whitener = np.sqrt(evoked.nave) * whitening(evoked.info, names, noise_cov, data).rows
    samples = window(evoked.times, evoked.info["sfreq"], tmin, tmax)
    problem, factors = scale_problem(
        whitener @ gain,
        whitener @ data[0][:, samples],
        n_orient=sources.gain.shape[2],
        loose=loose or 1.0,
        **scaling,
    )
    return Case(problem, factors, evoked.times[samples], sources.mesh.positions_mm)


def _checked_loose(loose: float | None, forward: mne.Forward) -> float:
    is_fixed = forward["sol"]["data"].shape[1] == forward["nsource"]
    has_normals = is_fixed or forward["src"].kind == "surface"
    if loose is None:
        return 0.0 if has_normals else 1.0
    if not 0 <= loose <= 1:
        raise InputError(f"loose must be from 0 (fixed orientation) to 1 (free), not {loose}")
    if is_fixed and loose > 0:
        raise InputError(f"loose={loose} needs three orientations, and the forward model has been made fixed")
    if not has_normals and loose < 1:
        raise InputError(f"loose={loose} needs cortical normals, which sources in a volume lack; use loose=1")
    return loose


def _in_units(analysis: ModeAnalysis, case: Case, forward: mne.Forward, sfreq: float) -> RecordedModes:
    def mode(solution: Solution) -> Mode:
        support = solution.support
        amplitudes = solution.amplitudes * case.factors[support, :, None]
        times = float(case.times[0]), 1 / sfreq
        return Mode(
            support, amplitudes, solution.objective, solution.gap, case.positions_mm[support], forward, times
        )

    return RecordedModes(
        modes=tuple(map(mode, analysis.modes)),
        visits=analysis.visits,
        uniform=mode(analysis.uniform),
        chains=analysis.chains,
        n_locations=analysis.n_locations,
        tolerance=analysis.tolerance,
        case=case,
        forward=forward,
        _scaled=analysis,
    )
