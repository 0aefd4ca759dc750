"""A forward model and a noise covariance, with all that follows from them alone."""

from collections.abc import Hashable

import mne

from dipolebench.arrays import Array, check_finite
from dipolebench.errors import InputError
from dipolebench.head.mesh import Mesh
from dipolebench.head.sources import sources_of
from dipolebench.recordings.channels import indices, live_data, usable_channels
from dipolebench.recordings.whiten import whitening
from dipolebench.reduction.model import Model, reduce_head
from dipolebench.threads import one_thread


class PreparedHead:
    """Pass it to `invert` in place of the forward model. Make it with `prepare`."""

    def __init__(
        self, forward: mne.Forward, noise_cov: mne.Covariance | None, spatial_modes: int | None
    ) -> None:
        if not isinstance(forward, mne.Forward):
            raise InputError(f"forward must be an mne.Forward, not {type(forward).__name__}")
        if not isinstance(noise_cov, mne.Covariance | None):
            raise InputError(f"noise_cov must be an mne.Covariance, not {type(noise_cov).__name__}")
        self.forward, self.noise_cov, self.spatial_modes = forward, noise_cov, spatial_modes
        self.sources = sources_of(forward)
        self._models: dict[Hashable, Model] = {}

    @property
    def n_orient(self) -> int:
        """Columns of the lead field for each location: 1 on a surface, 3 in a volume."""
        return self.sources.gain.shape[2]

    def reduce(self, recording: mne.Evoked | mne.BaseEpochs) -> tuple[Model, Array]:
        """The model for the recording's channels and projectors, and its data (trials, channels, samples)."""
        if not isinstance(recording, mne.Evoked | mne.BaseEpochs):
            raise InputError(f"expected one mne.Evoked or mne.Epochs, not {type(recording).__name__}")
        info = recording.info
        data, names = live_data(recording, usable_channels(info, self.forward, self.noise_cov))
        key = (*names, *((*p["data"]["col_names"], p["data"]["data"].tobytes()) for p in info["projs"]))
        if key not in self._models:
            self._models[key] = self._model(info, names, data)
        return self._models[key], data

    def _model(self, info: mne.Info, names: list[str], data: Array) -> Model:
        gain = self.sources.gain[indices(self.forward["sol"]["row_names"], names)].reshape(len(names), -1)
        check_finite("the forward model", gain, names)
        white, mesh = whitening(info, names, self.noise_cov, data), self.sources.mesh
        if self.n_orient > 1:
            mesh = Mesh(mesh.positions_mm.repeat(self.n_orient, axis=0), mesh.triangles)
        return reduce_head(
            gain, mesh, channel_types=white.types, whitener=white.matrix, spatial_modes=self.spatial_modes
        )


def prepare(
    evoked_or_epochs: mne.Evoked | mne.BaseEpochs,
    forward: mne.Forward,
    noise_cov: mne.Covariance | None = None,
    *,
    spatial_modes: int | None = None,
) -> PreparedHead:
    """Whiten and reduce a forward model once, for many calls of `invert`.

    The recording gives the channels, the projectors and the rank. One with other bad channels or
    projectors may be inverted with the result too; its reduction is then added.
    """
    head = PreparedHead(forward, noise_cov, spatial_modes)
    with one_thread():
        head.reduce(evoked_or_epochs)
    return head
