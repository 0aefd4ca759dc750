"""The head that makes the data when it is not the one that the inversion assumes."""

from functools import cached_property

import mne
import numpy as np
from mne.transforms import translation
from scipy.spatial.transform import Rotation

from dipolebench.arrays import Array
from dipolebench.head import template
from dipolebench.head.bem import Shells, held_inside
from dipolebench.head.build import geometry
from dipolebench.head.channels import signal_projector
from dipolebench.head.conductors import Conductor, conductor_sphere, template_shells
from dipolebench.head.fields import fields
from dipolebench.head.head import Head
from dipolebench.head.mesh import Mesh
from dipolebench.head.settings import HeadSettings
from dipolebench.head.surfaces import Surface
from dipolebench.simulation.person import Person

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
        self.sphere = settings.sphere
        left, right = template.source_space(FINE_SPACING)
        self.names, placement = head.channel_names, self.geometry.placement
        self.projector = signal_projector(
            self.geometry.info["projs"], self.names.tolist(), head.channel_types
        )
        self.is_eeg = head.channel_types == "eeg"
        points = np.vstack([left["rr"], right["rr"]])
        triangles = np.vstack([left["tris"], right["tris"] + left["np"]])
        self.mesh = Mesh(1000 * points, triangles)  # unscaled, so that all heads find the same sources on it
        self.is_left = np.arange(len(points)) < left["np"]
        self.points = placement(points)
        self.normals = placement.normals(np.vstack([left["nn"], right["nn"]]))

    @property
    def medial_wall(self) -> list[int]:
        return np.flatnonzero(np.concatenate(list(map(template.medial_wall, template.HEMISPHERES)))).tolist()

    def fields(
        self, vertices: Array, shift_mm: Array, *, wrong_conductor: bool, person: Person | None = None
    ) -> tuple[Array, Array]:
        """The fields (channels, vertices) of `vertices` of `mesh`, with the sensors moved by `shift_mm`.

        Also where they lie, in the head's MRI coordinates in mm.
        """
        gain, placement = np.zeros((len(self.names), len(vertices))), self.geometry.placement
        points, normals = self.points[vertices], self.normals[vertices]
        positions_mm = placement.scale * self.mesh.positions_mm[vertices]
        if person:
            moved = self._reshaped(self.points, person) + placement.size * person.folds(
                self.points / placement.size
            )
            normals = Surface(moved, self.mesh.triangles).normals[vertices]
            points = held_inside(self._shells(eeg=False, person=person).surfaces[0], moved[vertices])
            positions_mm = 1000 * placement.scale * placement.inverse(points)
        with mne.use_log_level("error"):
            for eeg in np.unique(self.is_eeg).tolist():
                info = self._sensors(shift_mm / 1000, eeg=eeg)
                if person and eeg:
                    for name, error in zip(self.names[self.is_eeg], person.electrode_errors, strict=True):
                        info["chs"][info.ch_names.index(name)]["loc"][:3] += error
                conductor = self._conductor(eeg=eeg, wrong=wrong_conductor, person=person)
                solved = fields(info, points, conductor)
                order = [
                    info.ch_names[i] for i in mne.pick_types(info, True, True, ref_meg=False, exclude=())
                ]
                rows = [order.index(name) for name in self.names[self.is_eeg == eeg]]
                gain[self.is_eeg == eeg] = np.einsum("cvx,vx->cv", solved[rows], normals)
        return self.projector @ (person.gains[:, None] * gain if person else gain), positions_mm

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

    def _conductor(self, *, eeg: bool, wrong: bool, person: Person | None) -> Conductor:
        if self.geometry.shells or not self.sphere:
            return self._layers if wrong else self._shells(eeg=eeg, person=person)
        if not wrong:
            return self._layers
        if eeg:
            return mne.make_sphere_model(self._layers["r0"], self._layers.radius, sigmas=WRONG_CONDUCTIVITIES)
        return template_shells(self.geometry.placement, 1, vertices=SKULL_VERTICES)

    def _shells(self, *, eeg: bool, person: Person | None) -> Shells:
        found = self.geometry
        shells = found.shells or template_shells(found.placement, 3 if eeg else 1, found.on_scalp)
        if not person:
            return shells
        brain, *outer = shells.conductivities
        return Shells(
            tuple(Surface(self._reshaped(each.points, person), each.triangles) for each in shells.surfaces),
            (brain, brain / person.skull_ratio, outer[1]) if outer else (brain,),
        )

    def _reshaped(self, points: Array, person: Person) -> Array:
        """A subject's own BEM already has the right shape."""
        size = self.geometry.placement.size
        return points if self.geometry.shells else points + size * person.shape(points / size)

    @cached_property
    def _layers(self) -> mne.bem.ConductorModel:
        return conductor_sphere(self.geometry.placement, self.points, layered=bool(self.is_eeg.any()))
