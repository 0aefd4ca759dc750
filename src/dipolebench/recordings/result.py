"""What `invert` returns."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import mne
import numpy as np

from dipolebench.arrays import Array
from dipolebench.errors import InputError
from dipolebench.head.atlas import Anatomy, anatomy_of
from dipolebench.recordings.estimates import source_estimate, volume_image
from dipolebench.recordings.maps import BLOCK_VALUES, LinearMap, map_of_mean
from dipolebench.recordings.observation import Observation
from dipolebench.recordings.peaks import merged_peaks
from dipolebench.recordings.pieces import pieces_of
from dipolebench.solvers.estimate import Dipoles, Estimate
from dipolebench.solvers.response import response_p_value
from dipolebench.threads import one_thread

if TYPE_CHECKING:
    import nibabel
    import pandas as pd


@dataclass(frozen=True, eq=False, repr=False)
class Inversion:
    """The sources of a recording.

    Attributes
    ----------
    stc
        An MNE source estimate in A m, or the statistic of `dspm`, `sloreta` or `lcmv`. It is signed on a
        surface with fixed orientations or with `sbl`, and otherwise the magnitude.
    explained_variance
        The share of the whitened mean, in the window and band, that the currents predict.
    """

    stc: Any
    explained_variance: float
    method: str
    observation: Observation
    estimate: Estimate
    fitted: Array  # what the currents predict of the problem's whitened mean
    subjects_dir: str | Path | None = None

    @classmethod
    def of(cls, estimate: Estimate, observation: Observation, method: str, subjects_dir: Any) -> "Inversion":
        problem = observation.problem
        values, predicted = map_of_mean(estimate, observation)
        explained = 1 - np.sum((problem.mean - predicted) ** 2) / np.sum(problem.mean**2)
        values, start = observation.shown(values), float(observation.shown_times[0])
        stc = source_estimate(observation.head.forward, values, start, 1 / problem.sfreq)
        return cls(stc, float(explained), method, observation, estimate, predicted, subjects_dir)

    def __repr__(self) -> str:
        return (
            f"<{self.method}: {len(self.focal.locations)} sources, p = {self.p_value:.2g}, "
            f"{self.explained_variance:.0%} explained>"
        )

    @property
    def free_energy(self) -> float:
        """In nats; NaN if the method has none."""
        return self.estimate.free_energy

    @cached_property
    def p_value(self) -> float:
        """The chance of such data in a window that holds only noise."""
        own = self.estimate.p_value
        return response_p_value(self.observation.problem) if own is None else own

    @cached_property
    def focal(self) -> Dipoles:
        """The method's own dipoles, or else the merged peaks of its map."""
        with one_thread():
            return self.estimate.dipoles or merged_peaks(self.estimate, self.observation.problem)

    @cached_property
    def sources(self) -> "pd.DataFrame":
        """A row a source, largest whitened field first: its place, 95% radius, region, latency and size."""
        import pandas as pd  # slow to import

        return pd.DataFrame(self.columns)

    @cached_property
    def columns(self) -> dict[str, Any]:
        """`sources` as plain arrays."""
        from dipolebench.recordings.table import source_columns

        in_am = not self.estimate.to_statistic
        return source_columns(self.focal, self.courses, self.observation, self.anatomy, in_am=in_am)

    @cached_property
    def anatomy(self) -> Anatomy:
        return anatomy_of(self.observation.head.forward, self.subjects_dir)

    @cached_property
    def dipoles(self) -> list[mne.Dipole]:
        """An `mne.Dipole` for each of `sources`, with its signed course, in head coordinates.

        `gof` is the percentage of the whitened field that the whole estimate explains at each time. The
        amplitudes are NaN for a method that gives a statistic.
        """
        observation, focal, problem = self.observation, self.focal, self.observation.problem
        axes = observation.head.sources.axes if problem.model.axes is None else problem.model.axes
        directions = np.einsum(
            "sa,sax->sx", focal.moments * problem.model.column_weights, axes[focal.locations]
        )
        directions /= np.linalg.norm(directions, axis=1, keepdims=True)
        points = mne.transforms.apply_trans(observation.head.forward["mri_head_t"], focal.positions_mm / 1000)
        times, power = self.stc.times, np.sum(problem.mean**2, axis=0) + np.finfo(float).tiny
        fit = 1 - np.sum((problem.mean - self.fitted) ** 2, axis=0) / power
        gof = 100 * (fit if len(fit) == len(times) else np.full(len(times), self.explained_variance))
        courses = self.courses * (np.nan if self.estimate.to_statistic else 1)
        return [
            mne.Dipole(
                times, np.tile(point, (len(times), 1)), course, np.tile(direction, (len(times), 1)), gof, name
            )
            for point, course, direction, name in zip(
                points, courses, directions, self.columns["region"].tolist(), strict=True
            )
        ]

    def to_nifti(self) -> "nibabel.Nifti1Image":
        """The estimate on a volume's grid as an image (x, y, z, samples), in the coordinates of its MRI."""
        image = volume_image(self.stc, self.observation.head.forward)
        if image is None:
            raise InputError("only sources on a grid make a NIfTI image; see mne.setup_volume_source_space")
        return image

    @cached_property
    def courses(self) -> Array:
        """The signed courses (sources, samples) of `sources` in the window; one value if it is induced."""
        return self.observation.shown(self._filters @ self.observation.problem.mean)

    @property
    def whole_courses(self) -> Array:
        """Those of the average over the whole epoch, at every frequency."""
        return self._filters @ self.observation.problem.model.projector @ self.observation.average

    @cached_property
    def posterior_variance(self) -> Any:
        """A source estimate of the variance of `stc` in (A m)^2; None unless the method is a ReML scheme."""
        if not self.estimate.variance or self.observation.signs is not None:
            return None
        weights = self.observation.problem.model.column_weights
        with one_thread():
            variances = self.estimate.variance().reshape(-1, len(weights)) @ weights**2
        values = np.repeat(variances[:, None], len(self.stc.times), axis=1)
        return source_estimate(self.observation.head.forward, values, self.stc.tmin, self.stc.tstep)

    def apply(self, recording: mne.Evoked | mne.BaseEpochs | mne.io.BaseRaw) -> Array:
        """The signed courses of `sources` in other data: ([epochs,] sources, samples), in the unit of `stc`.

        The whole recording is used, at every frequency. Its baseline is treated as in `invert`.
        """
        with one_thread():
            filters = self._filters @ self.observation.problem.model.projector
            pieces = list(pieces_of(recording, self.observation, filters))
        return np.concatenate(pieces, axis=0 if isinstance(recording, mne.BaseEpochs) else 1)

    def maps(self, recording: mne.Evoked | mne.BaseEpochs | mne.io.BaseRaw) -> Iterator[Any]:
        """Whole estimates of other data, one at a time: for each epoch, or each piece of a long recording."""
        if not self.estimate.filter:
            raise InputError(
                f"{self.method!r} is not linear in the data, so it gives no maps of other data; use apply"
            )
        observation, tstep = self.observation, 1 / recording.info["sfreq"]
        longest, tmin = BLOCK_VALUES // len(self.stc.data), float(recording.times[0])
        with one_thread():
            kernel = self.estimate.filter(np.eye(len(observation.problem.mean)))
        linear = LinearMap(kernel, self.estimate, observation)
        for piece in pieces_of(recording, observation, observation.problem.model.projector, longest):
            for data in piece if piece.ndim == 3 else [piece]:
                with one_thread():
                    values = linear.values(data)
                yield source_estimate(observation.head.forward, values, tmin, tstep)
            tmin += (piece.ndim == 2) * piece.shape[-1] * tstep

    @property
    def _filters(self) -> Array:
        sizes = np.linalg.norm(self.focal.moments * self.observation.problem.model.column_weights, axis=1)
        return (self.estimate.to_statistic or 1) * sizes[:, None] * self.focal.filters
