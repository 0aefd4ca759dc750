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
from dipolebench.head.forward import conductor_sphere
from dipolebench.head.head import Head
from dipolebench.head.mesh import Mesh
from dipolebench.head.placement import device_to_head
from dipolebench.head.settings import HeadSettings

FINE_SPACING = "ico5"
# S/m of brain, fluid, skull and scalp: MNE's, with a skull that conducts three times as well.
WRONG_CONDUCTIVITIES = (0.33, 1.0, 0.012, 0.33)
# 5120 triangles.
SKULL_GRADE = 4


class TrueHead:
    """The sensors of `head` over the template's finest cortex. Fields are solved only where asked for."""

    def __init__(self, settings: HeadSettings, head: Head) -> None:
        with mne.use_log_level("error"):
            info, self.placement, self.surfaces = geometry(settings)
            left, right = template.source_space(FINE_SPACING)
            names = head.channel_names.tolist()
            self.projector = signal_projector(info.get("projs", []), names, head.channel_types)
            self.is_eeg = head.channel_types == "eeg"
            if not self.is_eeg.all():
                info["dev_head_t"] = device_to_head(info, self.placement)
        self.info, self.names = info, np.array(names)
        points = np.vstack([left["rr"], right["rr"]])
        triangles = np.vstack([left["tris"], right["tris"] + left["np"]])
        self.mesh = Mesh(1000 * self.placement.scale * points, triangles)
        self.is_left = np.arange(len(points)) < left["np"]
        self.points = self.placement(points)
        self.normals = np.vstack([left["nn"], right["nn"]]) @ self.placement.mri_to_head[:3, :3].T

    def fields(self, vertices: Array, shift_mm: Array, *, wrong_conductor: bool) -> Array:
        """(channels, vertices) for distinct `vertices` of `mesh`, with the sensors moved by `shift_mm`.

        A dipole that pokes through a BEM's inner skull has no field there, and gets that of the sphere.
        """
        gain = np.zeros((len(self.names), len(vertices)))
        with mne.use_log_level("error"):
            for eeg in np.unique(self.is_eeg).tolist():
                rows, pending = np.flatnonzero(self.is_eeg == eeg), np.arange(len(vertices))
                for conductor in (self._conductor(eeg=eeg, wrong=wrong_conductor), self._layers):
                    if len(pending):
                        info = self._sensors(shift_mm / 1000, conductor)
                        solved, values = self._solve(
                            info, vertices[pending], conductor, self.names[rows], eeg
                        )
                        gain[np.ix_(rows, pending[solved])] = values
                        pending = np.delete(pending, solved)
        return self.projector @ gain

    def _solve(
        self, info: mne.Info, vertices: Array, conductor: mne.bem.ConductorModel, names: Array, eeg: bool
    ) -> tuple[Array, Array]:
        """Which of `vertices` lie in the conductor, and their fields at the channels `names`."""
        normals = self.normals[vertices]
        sources = mne.setup_volume_source_space(pos={"rr": self.points[vertices], "nn": normals})
        forward = mne.make_forward_solution(
            info, None, sources, conductor, meg=not eeg, eeg=eeg, on_inside="ignore"
        )
        solved = forward["src"][0]["vertno"]
        gain = forward["sol"]["data"][[forward["sol"]["row_names"].index(name) for name in names]]
        return solved, np.einsum("cvx,vx->cv", gain.reshape(len(names), -1, 3), normals[solved])

    def _sensors(self, shift: Array, conductor: mne.bem.ConductorModel) -> mne.Info:
        """The helmet moves by `shift`. The cap stays on the scalp, and turns by as much about that axis."""
        placed = [i for i, ch in enumerate(self.info["chs"]) if np.linalg.norm(ch["loc"][:3]) > 0]
        info = mne.pick_info(self.info, placed)
        helmet = np.eye(4) if self.is_eeg.all() else translation(*shift) @ info["dev_head_t"]["trans"]
        info["dev_head_t"] = mne.Transform("meg", "head", helmet)
        centre = self._layers["r0"]
        for i in mne.pick_types(info, eeg=True, exclude=()):
            offset = info["chs"][i]["loc"][:3] - centre
            radius = np.linalg.norm(offset)
            offset = Rotation.from_rotvec(shift / radius).apply(offset)
            stretch = self._layers.radius / radius if conductor["is_sphere"] and conductor.radius else 1
            info["chs"][i]["loc"][:3] = centre + stretch * offset
        return info

    def _conductor(self, *, eeg: bool, wrong: bool) -> mne.bem.ConductorModel:
        if self.surfaces is not None:
            return self._layers if wrong else self._own_bem
        if not wrong:
            return self._layers
        return self._wrong_layers if eeg else self._inner_skull

    @cached_property
    def _layers(self) -> mne.bem.ConductorModel:
        return conductor_sphere(self.placement, self.points, layered=bool(self.is_eeg.any()))

    @cached_property
    def _wrong_layers(self) -> mne.bem.ConductorModel:
        return mne.make_sphere_model(self._layers["r0"], self._layers.radius, sigmas=WRONG_CONDUCTIVITIES)

    @cached_property
    def _own_bem(self) -> mne.bem.ConductorModel:
        return mne.make_bem_solution(self.surfaces)

    @cached_property
    def _inner_skull(self) -> mne.bem.ConductorModel:
        skull = template.boundary("inner_skull-bem")
        with template.subjects_dir() as folder:
            path = folder / template.SUBJECT / "bem" / "inner_skull.surf"
            mne.write_surface(path, 1000 * self.placement(skull["rr"]), skull["tris"])
            return mne.make_bem_solution(mne.make_bem_model(template.SUBJECT, SKULL_GRADE, [0.3], folder))
