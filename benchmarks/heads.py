"""How long heads take beside MNE's calls and, with DIPOLEBENCH_SHARED set, how well they fit a real head."""

import os
from pathlib import Path

import mne
import numpy as np
from mne.io.constants import FIFF
from timing import cpu_seconds

from dipolebench import template_forward
from dipolebench.head import template
from dipolebench.head.build import build_head, geometry
from dipolebench.head.conductors import template_shells
from dipolebench.head.forward import forward_in
from dipolebench.head.geometry import settle
from dipolebench.head.settings import HeadSettings
from dipolebench.head.subject import LAYERS
from dipolebench.recordings.channels import usable_channels


def mne_bem(shells):
    surfaces = [
        {
            "rr": s.points,
            "tris": s.triangles,
            "id": layer,
            "sigma": sigma,
            "coord_frame": FIFF.FIFFV_COORD_MRI,
        }
        for s, sigma, layer in zip(shells.surfaces, shells.conductivities, LAYERS, strict=False)
    ]
    return mne.make_bem_solution([mne.surface.complete_surface_info(surface) for surface in surfaces[::-1]])


def speed():
    """MNE is given the sensors, sources and surfaces, so its times leave out what it takes to place them."""
    both = geometry(HeadSettings(meg="neuromag306", eeg="biosemi64")).info
    forward, placement = template_forward(both), settle(both).placement
    sources = mne.setup_volume_source_space(pos={"rr": forward["source_rr"], "nn": forward["source_rr"]})
    helmet, sphere = geometry(HeadSettings(meg="ctf275")).info, mne.make_sphere_model((0, 0.01, 0.05), None)

    def shells_by_mne():
        for layers in (1, 3):
            bem = mne_bem(template_shells(placement, layers))
            mne.make_forward_solution(both, None, sources, bem, meg=layers == 1, eeg=layers == 3)

    for name, ours, theirs in [
        ("template_forward, 306 MEG and 64 EEG channels", lambda: template_forward(both), shells_by_mne),
        (
            "the study's ctf275",
            lambda: build_head(HeadSettings(meg="ctf275")),
            lambda: mne.make_forward_solution(helmet, None, sources, sphere),
        ),
    ]:
        print(f"{name:48}{cpu_seconds(ours, 2):6.2f} s, MNE {cpu_seconds(theirs):5.1f} s", flush=True)
    seconds = cpu_seconds(lambda: usable_channels(both, forward, None), 20)
    print(f"{'matching their channels':48}{1000 * seconds:6.2f} ms")


def best_dipoles(forward, stored):
    """For each noise-free field: the share of its whitened energy that one dipole leaves, and its miss."""
    covariance = stored["covariance"]
    scale = np.diag(np.diag(covariance) ** -0.5)
    if "eeg" in forward["info"]:
        scale = np.eye(len(covariance)) - 1 / len(covariance)
    values, vectors = np.linalg.eigh(scale @ covariance @ scale)
    kept = values > 1e-6 * values.max()
    whitener = (vectors[:, kept] / np.sqrt(values[kept])).T @ scale
    gain = (whitener @ forward["sol"]["data"]).reshape(len(whitener), -1, 3).transpose(1, 0, 2)
    bases, strengths, _ = np.linalg.svd(gain, full_matrices=False)
    bases *= (strengths > 1e-6 * strengths[:, :1])[:, None]  # in a sphere, MEG sees no radial dipole
    fields = whitener @ stored["fields"]
    explained = np.sum((bases.mT @ (fields / np.linalg.norm(fields, axis=0))) ** 2, axis=1)
    found = 1000 * forward["source_rr"][explained.argmax(axis=0)]
    return 1 - explained.max(axis=0), np.linalg.norm(found - stored["positions_mm"], axis=1)


def accuracy(folder):
    for kind in ("meg", "eeg"):
        found, stored = settle(mne.io.read_info(folder / f"{kind}-info.fif")), np.load(folder / f"{kind}.npz")
        for sphere in (False, True):
            forward = forward_in(found, template.source_space("oct6", wall=False), sphere=sphere)
            left, misses = best_dipoles(forward, stored)
            print(
                f"{kind} {'sphere' if sphere else 'shells'}: leaves {np.median(left):.1%} "
                f"(90th percentile {np.quantile(left, 0.9):.1%}), median error {np.median(misses):.1f} mm"
            )


if __name__ == "__main__":
    mne.set_log_level("error")
    speed()
    if "DIPOLEBENCH_SHARED" in os.environ:
        accuracy(Path(os.environ["DIPOLEBENCH_SHARED"]) / "trial")
