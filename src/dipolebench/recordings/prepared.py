"""A forward model and a noise covariance, with all that follows from them alone."""

from collections.abc import Hashable
from dataclasses import dataclass, replace
from functools import cache

import mne
import numpy as np

from dipolebench.arrays import check_finite, taken
from dipolebench.errors import InputError
from dipolebench.head import template
from dipolebench.head.channels import LOWEST_RANK, in_channels, indices
from dipolebench.head.sources import sources_of
from dipolebench.methods.interface.orientation import with_loose
from dipolebench.recordings.channels import Trials, live_data, trials_of, usable_channels
from dipolebench.recordings.whiten import Whitening, whitening
from dipolebench.reduction.model import HEAD_ERRORS, Model, reduce_head
from dipolebench.threads import one_thread

# Kept however few locations there are, so that a method sees what is noise.
FEWEST_MODES = 32


@dataclass(frozen=True, eq=False)
class Reduced:
    """The head for one set of channels and projectors."""

    white: Whitening
    model: Model  # with the fewest orientations that the forward model has: normals on a surface


class PreparedHead:
    """Pass it to `invert` or `sample_modes` in place of the forward model. Make it with `prepare`."""

    def __init__(
        self, forward: mne.Forward, noise_cov: mne.Covariance | None, spatial_modes: int | None
    ) -> None:
        if not isinstance(forward, mne.Forward):
            raise InputError(
                f"forward must be an mne.Forward, not {type(forward).__name__}; "
                "dipolebench.template_forward(evoked.info) makes one without an MRI"
            )
        if not isinstance(noise_cov, mne.Covariance | None):
            raise InputError(f"noise_cov must be an mne.Covariance, not {type(noise_cov).__name__}")
        self.forward, self.noise_cov, self.spatial_modes = forward, noise_cov, spatial_modes
        self.sources = sources_of(forward)
        self.is_surface = forward["src"].kind == "surface"
        self.is_fixed = forward["sol"]["data"].shape[1] == len(self.sources.axes)
        self.is_own_cortex = self.is_surface and forward["src"][0].get("subject_his_id") != template.SUBJECT
        self._reduced: dict[Hashable, Reduced] = {}

    def reduce(self, recording: mne.Evoked | mne.BaseEpochs) -> tuple[Reduced, Trials]:
        """The head for the recording's channels and projectors, and its data in those channels."""
        data, info = trials_of(recording), recording.info
        trials, names = live_data(data, info, usable_channels(info, self.forward, self.noise_cov))
        key = (*names, *((*p["data"]["col_names"], p["data"]["data"].tobytes()) for p in info["projs"]))
        if key not in self._reduced:
            self._reduced[key] = self._reduce(whitening(info, names, self.noise_cov, trials), info)
        return self._reduced[key], trials

    def checked_loose(self, loose: float | None, preferred: float = 0.0) -> float:
        """`loose` as in MNE. None is the `preferred` value, if the forward model allows a choice."""
        if loose is None:
            return 0.0 if self.is_fixed else preferred if self.is_surface else 1.0
        if not 0 <= loose <= 1:
            raise InputError(f"loose must be from 0 (fixed orientation) to 1 (free), not {loose}")
        if self.is_fixed and loose > 0:
            raise InputError(
                f"loose={loose} needs three orientations, and the forward model has been made fixed"
            )
        if not (self.is_fixed or self.is_surface) and loose < 1:
            raise InputError(
                f"loose={loose} needs cortical normals, which sources in a volume lack; use loose=1"
            )
        return float(loose)

    def model(self, reduced: Reduced, loose: float) -> Model:
        """The spatial modes are the same for any `loose`, so that free energies can be compared."""
        picks = indices(self.forward["sol"]["row_names"], reduced.white.names)
        return with_loose(reduced.model, loose, (self.forward, picks)) if self.is_surface else reduced.model

    def _reduce(self, white: Whitening, info: mne.Info) -> Reduced:
        gain = self.sources.gain.reshape(len(self.sources.gain), -1)
        gain = taken(gain, indices(self.forward["sol"]["row_names"], white.names))
        check_finite("the forward model", gain, white.names)
        if len(white.rows) < min(LOWEST_RANK, gain.shape[1] + 2):
            raise InputError(
                f"the {len(white.names)} usable channels give {len(white.rows)} independent signals, and "
                f"locating a source takes at least {LOWEST_RANK}; use more channels"
            )
        model = reduce_head(
            gain,
            self.sources.mesh,
            channel_types=white.types,
            whitener=white.matrix,
            spatial_modes=self.spatial_modes,
            fewest_modes=FEWEST_MODES,
        )
        noise = None if self.noise_cov is None else model.projector * white.variances @ model.projector.T
        error = HEAD_ERRORS[self.is_own_cortex, bool(np.any(white.types != "eeg"))]
        picked = cache(lambda: _picked(self.forward, info, self.noise_cov, white.names))
        model = replace(model, sensor_noise=noise, head_error=error, read_forward=picked)
        is_free = self.sources.axes.shape[1] > 1
        return Reduced(white, model.oriented(self.sources.axes) if is_free else model)


def _picked(
    forward: mne.Forward, info: mne.Info, noise_cov: mne.Covariance | None, names: list[str]
) -> tuple[mne.Forward, mne.Info]:
    """With just these channels, and every projector that the whitener applies."""
    with mne.use_log_level("error"):
        forward, info = in_channels(forward, info, names)
        blank = mne.EvokedArray(np.zeros((len(names), 1)), info)
        if noise_cov is not None and noise_cov["projs"]:
            blank.add_proj(noise_cov["projs"])
    return forward, blank.info


def prepare(
    evoked_or_epochs: mne.Evoked | mne.BaseEpochs,
    forward: mne.Forward,
    noise_cov: mne.Covariance | None = None,
    *,
    spatial_modes: int | None = None,
) -> PreparedHead:
    """Whiten and reduce a forward model once, for many calls of `invert` or `sample_modes`.

    The recording gives the channels, the projectors and the rank. One with other bad channels or
    projectors may be inverted with the result too; its reduction is then added.
    """
    head = PreparedHead(forward, noise_cov, spatial_modes)
    with one_thread():
        head.reduce(evoked_or_epochs)
    return head


def as_prepared(forward: mne.Forward | PreparedHead, noise_cov: mne.Covariance | None) -> PreparedHead:
    if not isinstance(forward, PreparedHead):
        return PreparedHead(forward, noise_cov, None)
    if noise_cov is not None and noise_cov is not forward.noise_cov:
        raise InputError("a prepared head has its own noise covariance; pass this one to `prepare` instead")
    return forward
