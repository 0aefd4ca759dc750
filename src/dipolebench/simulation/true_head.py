"""The head that makes the data when it is not the one that the inversion assumes."""

from functools import cached_property

import mne
import numpy as np
from mne.transforms import translation
from scipy.spatial.transform import Rotation

from dipolebench.arrays import Array
from dipolebench.head import template
from dipolebench.head.build import geometry
from dipolebench.head.channels import signal_projector
from dipolebench.head.conductors import Conductor, conductor_sphere, template_shells
from dipolebench.head.fields import fields
from dipolebench.head.head import Head
from dipolebench.head.mesh import Mesh
from dipolebench.head.settings import HeadSettings

FINE_SPACING = "ico5"
# S/m of brain, fluid, skull and scalp: MNE's, with a skull that conducts three times as well.
WRONG_CONDUCTIVITIES = (0.33, 1.0, 0.012, 0.33)
# 5120 triangles.
SKULL_VERTICES = 2562


class TrueHead:
    """The sensors of `head` over the template's finest cortex. Fields are solved only where asked for."""

    def __init__(self, settings: HeadSettings, head: Head) -> None:
        with mne.use_log_level("error"):
            self.geometry = geometry(settings)
        left, right = template.source_space(FINE_SPACING)
        self.names, placement = head.channel_names, self.geometry.placement
        self.projector = signal_projector(
            self.geometry.info["projs"], self.names.tolist(), head.channel_types
        )
        self.is_eeg = head.channel_types == "eeg"
        points = np.vstack([left["rr"], right["rr"]])
        triangles = np.vstack([left["tris"], right["tris"] + left["np"]])
        self.mesh = Mesh(1000 * placement.scale * points, triangles)
        self.is_left = np.arange(len(points)) < left["np"]
        self.points = placement(points)
        self.normals = placement.normals(np.vstack([left["nn"], right["nn"]]))

    def fields(self, vertices: Array, shift_mm: Array, *, wrong_conductor: bool) -> Array:
        """(channels, vertices) for `vertices` of `mesh`, with the sensors moved by `shift_mm`."""
        gain = np.zeros((len(self.names), len(vertices)))
        with mne.use_log_level("error"):
            for eeg in np.unique(self.is_eeg).tolist():
                info = self._sensors(shift_mm / 1000, eeg=eeg)
                conductor = self._conductor(eeg=eeg, wrong=wrong_conductor)
                solved = fields(info, self.points[vertices], conductor)
                order = [
                    info.ch_names[i] for i in mne.pick_types(info, True, True, ref_meg=False, exclude=())
                ]
                rows = [order.index(name) for name in self.names[self.is_eeg == eeg]]
                gain[self.is_eeg == eeg] = np.einsum("cvx,vx->cv", solved[rows], self.normals[vertices])
        return self.projector @ gain

    def _sensors(self, shift: Array, *, eeg: bool) -> mne.Info:
        """The helmet moves by `shift`. The cap stays on the scalp, and turns by as much about that axis."""
        info = self.geometry.info
        info = mne.pick_info(info, mne.pick_types(info, meg=not eeg, eeg=eeg, ref_meg=not eeg, exclude=()))
        info["dev_head_t"] = mne.Transform("meg", "head", translation(*shift) @ info["dev_head_t"]["trans"])
        centre = self._layers["r0"]
        for channel in info["chs"] if eeg else ():
            offset = channel["loc"][:3] - centre
            channel["loc"][:3] = centre + Rotation.from_rotvec(shift / np.linalg.norm(offset)).apply(offset)
        return info

    def _conductor(self, *, eeg: bool, wrong: bool) -> Conductor:
        if self.geometry.shells:
            return self._layers if wrong else self.geometry.shells
        if not wrong:
            return self._layers
        if eeg:
            return mne.make_sphere_model(self._layers["r0"], self._layers.radius, sigmas=WRONG_CONDUCTIVITIES)
        return template_shells(self.geometry.placement, 1, vertices=SKULL_VERTICES)

    @cached_property
    def _layers(self) -> mne.bem.ConductorModel:
        return conductor_sphere(self.geometry.placement, self.points, layered=bool(self.is_eeg.any()))
