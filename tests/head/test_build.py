import mne
import numpy as np
import pytest
from mne.transforms import apply_trans
from scipy.spatial import ConvexHull
from sensors import opm_info

from dipolebench.head import template
from dipolebench.head.build import build_forward, build_head, geometry, head_size
from dipolebench.head.forward import template_forward
from dipolebench.head.placement import Placement
from dipolebench.head.settings import MEG_SYSTEMS, HeadSettings
from dipolebench.head.sources import sources_of


def test_the_papers_head_has_its_size_and_a_closed_mesh(paper_head):
    mesh = paper_head.mesh
    assert paper_head.lead_field.shape == (274, 8196)
    assert paper_head.is_left.sum() == 4098
    assert 8196 - mesh.edges.shape[1] // 2 + len(mesh.triangles) == 4  # Euler's formula for two spheres
    assert np.linalg.norm(np.subtract(*mesh.positions_mm[mesh.edges]), axis=1).mean() == pytest.approx(
        4.7, abs=0.1
    )


@pytest.mark.parametrize("system", MEG_SYSTEMS)
def test_every_sensor_is_outside_the_scalp_and_near_it(system):
    info = mne.channels.read_meg_canonical_info(MEG_SYSTEMS[system][0])
    placement = Placement(template.mri_to_head())
    sensors = apply_trans(
        geometry(HeadSettings(meg=system)).info["dev_head_t"], [channel["loc"][:3] for channel in info["chs"]]
    )
    planes = ConvexHull(placement(template.boundary("head")["rr"])).equations
    gaps = (sensors @ planes[:, :3].T + planes[:, 3]).max(axis=1)
    assert len(sensors) == MEG_SYSTEMS[system][1]
    assert 0.008 < gaps.min() < gaps.max() < 0.045


def test_fixed_orientations_are_those_of_mne(small_forward):
    forward, _ = small_forward
    fixed = mne.convert_forward_solution(forward, force_fixed=True, use_cps=True)
    rotated = mne.convert_forward_solution(forward, surf_ori=True)
    expected = fixed["sol"]["data"]
    for variant in (forward, fixed, rotated):
        error = sources_of(variant).gain[:, :, 0] - expected
        assert (np.abs(error).max(axis=1) < 1e-5 * np.abs(expected).max(axis=1)).all()


def test_the_layered_sphere_keeps_every_vertex_and_positions_stay_in_mri_coordinates(small_forward, tmp_path):
    forward, _ = small_forward
    mne.write_forward_solution(tmp_path / "a-fwd.fif", forward)
    head = build_head(HeadSettings(forward=str(tmp_path / "a-fwd.fif")))
    white = template.surface("white", "lh")[0][forward["src"][0]["vertno"]]
    assert head.lead_field.shape == (338, 516)
    np.testing.assert_allclose(head.mesh.positions_mm[:258], white, atol=1e-3)
    eeg = head.lead_field[head.channel_types == "eeg"]
    assert np.abs(eeg.sum(axis=0)).max() < 1e-9 * np.abs(eeg).max()


@pytest.mark.slow
def test_a_users_bem_and_recording_make_a_head(shared):
    data = shared / "data"
    settings = HeadSettings(
        recording=str(data / "sample_audvis-ave.fif.gz"),
        bem=str(data / "sample-1280-1280-1280-bem.fif"),
        trans=str(data / "sample_audvis_trunc-trans.fif"),
        spacing="oct4",
    )
    head = build_head(settings)
    assert head_size(settings) == (366, 516)
    assert head.lead_field.shape == (366, 516)
    assert set(head.channel_types) == {"mag", "grad", "eeg"}


@pytest.mark.slow
@pytest.mark.parametrize("name", ["colin27_1020", "biosemi64", "GSN-HydroCel-129", "easycap-M1"])
def test_a_recording_with_a_standard_montage_has_its_cap_over_the_right_lobes(name):
    montage = mne.channels.make_standard_montage(name)
    info = mne.create_info(montage.ch_names, 100, "eeg").set_montage(montage)
    sources = sources_of(template_forward(info, spacing="oct4"), free=True)
    gain, electrodes = sources.gain - sources.gain.mean(axis=0), np.array([c["loc"][:3] for c in info["chs"]])
    heard = sources.mesh.positions_mm[np.linalg.norm(gain, axis=2).argmax(axis=1)]
    assert min(np.corrcoef(heard[:, axis], electrodes[:, axis])[0, 1] for axis in range(3)) > 0.85


def test_opm_sensors_on_the_scalp_make_a_head_without_digitised_points(tmp_path):
    info = opm_info()
    mne.io.write_info(tmp_path / "opm-info.fif", info)
    forward, _ = build_forward(HeadSettings(recording=str(tmp_path / "opm-info.fif"), spacing="oct4"))
    assert forward["sol"]["data"].shape == (info["nchan"], 3 * 516)
    np.testing.assert_allclose(forward["info"]["dev_head_t"]["trans"], np.eye(4))
