"""The several sparse source configurations that explain a recording, each with its frequency."""

from collections.abc import Sequence
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, cast

import mne
import numpy as np

from dipolebench.analysis.ambiguity.case import Case
from dipolebench.arrays import Array
from dipolebench.errors import InputError
from dipolebench.recordings.estimates import source_estimate
from dipolebench.recordings.observation import observe
from dipolebench.recordings.prepared import PreparedHead, as_prepared
from dipolebench.reduction.model import COVERAGE_SD
from dipolebench.solvers.dipoles.compress import response_patterns
from dipolebench.solvers.dipoles.fit import fit_dipoles
from dipolebench.solvers.dipoles.noise import QUIETEST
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
from dipolebench.sparse.scaling import compress, scale_problem
from dipolebench.threads import one_thread

if TYPE_CHECKING:
    import xarray as xr

DROPPED_ERROR = 0.1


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
    """What `sample_modes` returns: each of `modes`, `best` and `uniform` is a `Mode`."""

    modes: tuple[Mode, ...]
    uniform: Mode
    case: Case
    forward: mne.Forward
    _scaled: ModeAnalysis

    @property
    def best(self) -> Mode:
        return cast(Mode, super().best)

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
            moments = posterior_moments(self.case.problem, self.chains, locations, courses=self.case.courses)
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
    evoked: mne.Evoked | mne.BaseEpochs,
    forward: mne.Forward | PreparedHead,
    noise_cov: mne.Covariance | None = None,
    *,
    n_samples: int = N_SAMPLES,
    seed: int = 0,
    tmin: float | None = None,
    tmax: float | None = None,
    keep_baseline: bool = False,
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
        The data, or epochs to average. They are not changed.
    forward
        A forward model on a surface, in a volume or both, or the result of `prepare`.
    noise_cov
        The noise covariance of a single trial. It is divided by `evoked.nave`.
    n_samples
        The least number of samples over all `n_chains` chains. More are drawn, up to `max_samples`, until no
        two chains differ by more than `tolerance` in any location's support frequency.
    tmin, tmax, keep_baseline
        The time window in seconds, by default all samples, and the baseline: as for `invert`.
    loose
        As in MNE: 0 fixes sources along the cortical normal, 1 frees them, and a value between is the prior
        variance of the tangential orientations. By default 0 on a subject's own cortex and otherwise 1.
    depth
        Each location's gain is divided by its norm to this power.
    strength, alpha
        The penalty: a multiple of what noise and model error can reach. Or, instead, a percentage of lam_max
        as in MNE, which then also takes the noise as white in time and the head model as exact.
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
        head = as_prepared(forward, noise_cov)
        case = sparse_case(
            evoked,
            head,
            tmin=tmin,
            tmax=tmax,
            keep_baseline=keep_baseline,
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
            raise ChainsDisagreeError(_in_units(error.partial, case, head.forward, sfreq)) from None
    return _in_units(analysis, case, head.forward, sfreq)


def sparse_case(
    evoked: mne.Evoked | mne.BaseEpochs,
    head: PreparedHead,
    *,
    loose: float | None = None,
    depth: float = 1.0,
    strength: float = 1.0,
    alpha: float | None = None,
    **window: Any,
) -> Case:
    """Whiten the window and the gain, as `sbl` does, and choose the penalty. `window` goes to `observe`."""
    if head.noise_cov is None:
        raise InputError("noise_cov is needed; get one from mne.compute_covariance(epochs, tmax=0)")
    loose = head.checked_loose(loose, float(not head.is_own_cortex))
    observation = observe(evoked, head, loose=loose, **window)
    problem, model, courses = observation.problem, observation.problem.model, None
    gain, data = problem.whitener @ problem.lead_field, problem.whitener @ problem.mean
    if alpha is None:
        fit = fit_dipoles(problem)
        gain, data = fit.whitener @ problem.lead_field, response_patterns(fit, is_free=model.n_orient > 1)
        # Each pattern is a mixture of samples, whose noise is not taken as far under the covariance's.
        mixtures = np.linalg.lstsq(fit.whitener @ problem.mean, data, rcond=1e-6)[0]
        stated = np.sum(mixtures**2, axis=0) * problem.noise_cov[0, 0] / problem.n_trials
        data = data / np.sqrt(np.maximum(1, QUIETEST * stated))
        courses = np.linalg.lstsq(data, fit.whitener @ problem.mean)[0]
    nave = getattr(evoked, "nave", problem.n_trials)
    scaled, factors = scale_problem(
        gain, data, n_orient=model.n_orient, depth=depth, strength=strength, alpha=alpha, nave=nave
    )
    if courses is not None:  # directions that hold far less of a field than the head model misses
        scaled = compress(scaled, DROPPED_ERROR * model.head_error.share)
    # Sources that the head model cannot tell apart are one.
    merge_mm = COVERAGE_SD * model.head_error.sd_mm
    factors = factors * model.column_weights
    rank = len(observation.reduced.white.rows)
    return Case(scaled, factors, observation.times, model.locations.positions_mm, courses, merge_mm, rank)


def _in_units(analysis: ModeAnalysis, case: Case, forward: mne.Forward, sfreq: float) -> RecordedModes:
    def mode(solution: Solution) -> Mode:
        times, support = (float(case.times[0]), 1 / sfreq), solution.support
        currents, positions = case.currents(solution), case.positions_mm[support]
        return Mode(support, currents, solution.objective, solution.gap, positions, forward, times)

    exact = replace(analysis, modes=tuple(map(mode, analysis.modes)), uniform=mode(analysis.uniform))
    merged = exact.merged(case.positions_mm, case.merge_mm)
    parts = {each.name: getattr(merged, each.name) for each in fields(merged)}
    return RecordedModes(**parts, case=case, forward=forward, _scaled=analysis)
