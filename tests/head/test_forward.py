import mne
import numpy as np
import pytest
from mne.io.constants import FIFF
from mne.transforms import apply_trans, translation
from sensors import CAP, NAMES, cap_info, helmet_info

from dipolebench import InputError, template_forward
from dipolebench.head import template
from dipolebench.head.bem import held_inside
from dipolebench.head.fields import fields
from dipolebench.head.geometry import settle
from dipolebench.head.subject import read_bem


@pytest.fixture
def own(shared):
    data = shared / "data"
    return {"bem": data / "sample-1280-1280-1280-bem.fif", "trans": data / "sample_audvis_trunc-trans.fif"}


@pytest.fixture
def sample(shared):
    return mne.io.read_info(shared / "data" / "sample_audvis-ave.fif.gz")


def relative(found, expected):
    """For each source, over the channels and the three axes."""
    found, expected = (gain.reshape(len(gain), -1, 3) for gain in (found, expected))
    return np.linalg.norm(found - expected, axis=(0, 2)) / np.linalg.norm(expected, axis=(0, 2))


@pytest.mark.slow
@pytest.mark.parametrize("spacing", ["oct4", "oct6", "ico4"])
def test_the_source_space_is_the_one_that_mne_sets_up(tmp_path, spacing):
    (tmp_path / "fsaverage" / "surf").mkdir(parents=True)
    for side in template.HEMISPHERES:
        for kind in ("white", "sphere"):
            mne.write_surface(
                tmp_path / "fsaverage" / "surf" / f"{side}.{kind}", *template.surface(kind, side)
            )
    expected = mne.setup_source_space("fsaverage", spacing, subjects_dir=tmp_path, add_dist=False)
    for ours, theirs in zip(template.source_space(spacing), expected, strict=True):
        assert set(ours) == set(theirs)
        for key in ("rr", "nn", "tris", "vertno", "inuse", "id"):
            np.testing.assert_allclose(ours[key], theirs[key], atol=1e-12)
        assert set(map(frozenset, ours["use_tris"])) == set(map(frozenset, theirs["use_tris"]))


def test_the_medial_wall_is_left_out_and_the_calcarine_sulcus_is_not():
    for side, space in zip((-1, 1), template.source_space("oct6", wall=False), strict=True):
        points = 1000 * space["rr"][space["vertno"]]
        callosum, thalamus, calcarine = (
            [side * x, y, z] for x, y, z in ((2, -5, 22), (5, -15, 3), (10, -80, 5))
        )
        gaps = np.linalg.norm(points[:, None] - [callosum, thalamus, calcarine], axis=2).min(axis=0)
        assert gaps[0] > 4
        assert gaps[1] > 12
        assert gaps[2] < 6
        assert 3700 < len(points) < 3850
        np.testing.assert_array_equal(np.unique(space["use_tris"]), space["vertno"])


@pytest.mark.slow
def test_it_is_a_forward_model_that_mne_saves_converts_and_inverts(sample, tmp_path):
    forward = template_forward(sample, spacing="oct4")
    forward.save(tmp_path / "a-fwd.fif")
    saved = mne.read_forward_solution(tmp_path / "a-fwd.fif")
    assert set(saved) <= set(forward)
    np.testing.assert_allclose(saved["sol"]["data"], forward["sol"]["data"], rtol=1e-6)
    np.testing.assert_allclose(saved["source_rr"], forward["source_rr"], atol=1e-7)
    info = mne.pick_info(sample, mne.pick_types(sample, meg=True, eeg=True))
    gain = mne.convert_forward_solution(forward, force_fixed=True)["sol"]["data"]
    evoked = mne.EvokedArray(1e-7 * gain[:, [100]], info)
    inverse = mne.minimum_norm.make_inverse_operator(
        info, forward, mne.make_ad_hoc_cov(info), fixed=True, depth=None
    )
    assert np.abs(mne.minimum_norm.apply_inverse(evoked, inverse, method="sLORETA").data).argmax() == 100


@pytest.mark.slow
def test_a_subjects_bem_gives_the_fields_that_mne_gives(sample, own):
    forward = template_forward(sample, **own, spacing="oct3")
    points = held_inside(read_bem(**own).surfaces[0], forward["source_rr"])
    assert np.abs(points - forward["source_rr"]).max() < 0.003
    head_to_mri = mne.transforms._ensure_trans(mne.read_trans(own["trans"]), "head", "mri")
    sources = mne.setup_volume_source_space(pos={"rr": apply_trans(head_to_mri, points), "nn": points})
    solution = mne.make_bem_solution(mne.read_bem_surfaces(own["bem"]))
    expected = mne.make_forward_solution(sample, head_to_mri, sources, solution)
    for kind in ("mag", "grad", "eeg"):
        rows = np.array(forward["info"].get_channel_types()) == kind
        ours, theirs = (
            f["sol"]["data"][rows] - f["sol"]["data"][rows].mean(axis=0) for f in (forward, expected)
        )
        assert np.median(relative(ours, theirs)) < 0.015
        assert relative(ours, theirs).max() < 0.05


@pytest.mark.slow
def test_the_surfaces_of_a_bem_are_found_by_their_id(own, tmp_path):
    mne.write_bem_surfaces(tmp_path / "a-bem.fif", mne.read_bem_surfaces(own["bem"])[::-1])
    for ours, theirs in zip(
        read_bem(tmp_path / "a-bem.fif", own["trans"]).surfaces, read_bem(**own).surfaces, strict=True
    ):
        np.testing.assert_array_equal(ours.points, theirs.points)


def test_a_standard_cap_goes_onto_the_subjects_own_scalp(own):
    shells = read_bem(**own)
    found = settle(cap_info().set_montage("biosemi64"), shells)
    points = np.array([channel["loc"][:3] for channel in found.info["chs"]])
    assert np.abs(shells.surfaces[-1].heights(points)).max() < 0.002
    assert points[:, 2].argmax() in (NAMES.index("Cz"), NAMES.index("CPz"))


def test_a_wrong_trans_is_refused(sample, own, tmp_path):
    true = mne.read_trans(own["trans"])
    for transform, message in [
        (sample["dev_head_t"], "no rigid head-to-MRI"),
        (mne.Transform(true["from"], true["to"], true["trans"] @ np.diag([2, 2, 2, 1])), "no rigid"),
        (mne.Transform(true["from"], true["to"], np.linalg.inv(true["trans"])), "with this `trans`"),
        (
            mne.Transform(true["from"], true["to"], translation(0, 0, 0.03) @ true["trans"]),
            "with this `trans`",
        ),
    ]:
        transform.save(tmp_path / "a-trans.fif", overwrite=True)
        with pytest.raises(InputError, match=message):
            template_forward(sample, bem=own["bem"], trans=tmp_path / "a-trans.fif")
    with pytest.raises(InputError, match="give `bem` too"):
        template_forward(sample, trans=own["trans"])


@pytest.mark.slow
def test_compensated_ctf_data_need_their_reference_channels(shared):
    raw = mne.io.read_raw_fif(shared / "data" / "vendors" / "CTF" / "test_ctf_comp_raw.fif", preload=True)
    with pytest.raises(InputError, match=r"grade 3.*pick\(\['mag', 'ref_meg'\]\)"):
        template_forward(raw.copy().pick("mag").info)
    raw.pick(["mag", "ref_meg"])
    compensated = template_forward(raw.info, spacing="oct2")
    sphere = mne.make_sphere_model((0, 0.01, 0.045), None)
    sources = mne.setup_volume_source_space(
        pos={"rr": compensated["source_rr"], "nn": compensated["source_rr"]}
    )
    expected = mne.make_forward_solution(raw.info, None, sources, sphere)["sol"]["data"]
    assert relative(fields(raw.info, compensated["source_rr"], sphere), expected).max() < 1e-9
    plain = template_forward(raw.apply_gradient_compensation(0).info, spacing="oct2")
    assert compensated.ch_names == plain.ch_names
    assert np.median(relative(compensated["sol"]["data"], plain["sol"]["data"])) > 0.05


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_kit_and_eeglab_files_give_a_head_of_human_size(shared):
    vendors = shared / "data" / "vendors"
    kit = mne.io.read_raw_kit(vendors / "KIT" / "test_as-raw.con")
    eeglab = mne.io.read_raw_eeglab(vendors / "EEGLAB" / "test_raw_chanloc_fids.set")
    for raw, count in ((kit, 157), (eeglab, 129)):
        forward = template_forward(raw.info, spacing="oct3")
        assert forward["nchan"] == count
        assert 0.14 < np.ptp(forward["source_rr"][:, 1]) < 0.18


def test_channels_without_a_position_are_left_out_and_named():
    info = helmet_info("ctf151")
    info["chs"][0].update(kind=FIFF.FIFFV_REF_MEG_CH, coil_type=FIFF.FIFFV_COIL_KIT_REF_MAG)
    info["chs"][1].update(kind=FIFF.FIFFV_EEG_CH, coil_type=FIFF.FIFFV_COIL_EEG, loc=np.zeros(12))
    info["chs"][2]["loc"][:] = np.nan
    info["chs"][3]["loc"][3:] = 0
    with pytest.warns(RuntimeWarning, match=", ".join(info.ch_names[1:4])):
        assert template_forward(info, spacing="oct2").ch_names == info.ch_names[4:]
    with pytest.raises(InputError, match=r"Fz, Cz.*montage"):
        template_forward(mne.create_info(["Fz", "Cz"], 100, "eeg"))


def test_digitised_points_in_other_frames_are_ignored():
    info = cap_info(shape=CAP + 0.3)
    for point in info["dig"]:
        if point["kind"] == FIFF.FIFFV_POINT_EXTRA:
            point["coord_frame"] = FIFF.FIFFV_COORD_DEVICE
    assert settle(info).placement.departure(settle(cap_info()).placement) == pytest.approx((0, 0), abs=1e-9)


def test_an_unknown_coil_is_refused_by_its_type():
    info = helmet_info()
    info["chs"][3]["coil_type"] = 9999
    with pytest.raises(InputError, match=r"9999.*use_coil_def"):
        template_forward(info, spacing="oct2")


def test_eeg_that_is_no_potential_against_one_reference_is_refused():
    evoked = mne.EvokedArray(np.zeros((64, 2)), cap_info())
    clinical = cap_info(names=["EEG Fp1-F7", "F7-T3", *NAMES[2:]])
    for info, message in [
        (mne.set_bipolar_reference(evoked, NAMES[:2], NAMES[1:3]).info, "bipolar: Fp1-AF7, AF7-AF3"),
        (clinical, "bipolar: EEG Fp1-F7, F7-T3"),
        (mne.preprocessing.compute_current_source_density(evoked).info, "current source density"),
    ]:
        with pytest.raises(InputError, match=message):
            template_forward(info)
    assert settle(cap_info(names=[f"{name}-A1" for name in NAMES])).info["nchan"] == 64
