import mne
import numpy as np
import pytest
from mne.transforms import rotation, translation
from sensors import CAP, NAMES, cap_info, helmet_info, opm_info

from dipolebench import InputError, template_forward
from dipolebench.recordings.channels import trials_of, types_of, usable_channels

pytestmark = pytest.mark.filterwarnings("ignore:by their names")


@pytest.fixture(scope="module")
def eeg():
    return template_forward(cap_info(), spacing="oct2")


@pytest.fixture(scope="module")
def meg():
    return template_forward(helmet_info(), spacing="oct2")


def unseated():
    info = helmet_info()
    info["dev_head_t"] = mne.Transform("meg", "head")
    return info


@pytest.mark.slow
@pytest.mark.parametrize(
    "info",
    [cap_info(1000 * CAP[:, [1, 0, 2]]), cap_info().set_montage("biosemi64"), unseated()],
    ids=["turned", "sphere", "seated"],
)
def test_a_forward_model_of_corrected_geometry_serves_the_original_recording(info, tmp_path):
    forward = template_forward(info, spacing="oct2")
    forward.save(tmp_path / "a-fwd.fif")
    mne.io.write_info(tmp_path / "a-info.fif", info)
    for each in (forward, mne.read_forward_solution(tmp_path / "a-fwd.fif")):
        assert usable_channels(info, each, None) == info.ch_names
        assert usable_channels(mne.io.read_info(tmp_path / "a-info.fif"), each, None) == info.ch_names


@pytest.mark.parametrize(
    ("move", "accepted"),
    [(translation(0.002, 0, 0.002), True), (translation(0, 0.008, 0), False), (rotation(0, 0, 0.1), False)],
)
def test_a_forward_model_for_another_head_position_is_refused(meg, move, accepted):
    info = helmet_info()
    info["dev_head_t"] = mne.Transform("meg", "head", move @ info["dev_head_t"]["trans"])
    if accepted:
        assert usable_channels(info, meg, None) == info.ch_names
    else:
        with pytest.raises(InputError, match="another head position"):
            usable_channels(info, meg, None)


def test_worn_sensors_that_were_moved_or_turned_are_named():
    info = opm_info()
    forward = template_forward(info, spacing="oct2")
    info["chs"][2]["loc"][9:] *= -1
    info["chs"][4]["loc"][:3] += 0.02
    with pytest.raises(InputError, match="directions for 2, 4;"):
        usable_channels(info, forward, None)


def test_a_forward_model_for_other_electrode_positions_is_refused(eeg):
    swapped = CAP.copy()
    swapped[[0, 30]] = CAP[[30, 0]]
    for points in (CAP @ rotation(0.15, 0, 0)[:3, :3], CAP * [-1, 1, 1], swapped):
        with pytest.raises(InputError, match="other electrode positions"):
            usable_channels(cap_info(points), eeg, None)
    lifted = CAP + 0.1 * (CAP - [0, 0.012, 0.042])
    for info in (cap_info(lifted), cap_info(CAP + 0.001), mne.create_info(NAMES, 100, "eeg")):
        assert usable_channels(info, eeg, None) == NAMES


def test_a_channel_without_a_position_is_left_out_and_named(eeg):
    info = cap_info([*CAP, np.full(3, np.nan)], [*NAMES, "VEOG"])
    with pytest.warns(RuntimeWarning, match="VEOG"):
        assert usable_channels(info, eeg, None) == NAMES
    with pytest.raises(InputError, match="lacks these channels of the recording: VEOG"):
        usable_channels(cap_info([*CAP, CAP[0]], [*NAMES, "VEOG"]), eeg, None)


def test_derived_data_are_refused_by_name(eeg):
    epochs = mne.EpochsArray(np.random.default_rng(0).normal(size=(3, 64, 2)), cap_info())
    with pytest.raises(InputError, match="bipolar"):
        usable_channels(mne.set_bipolar_reference(epochs, "Fz", "Cz", ch_name="d").info, eeg, None)
    with pytest.raises(InputError, match="current source density"):
        usable_channels(mne.preprocessing.compute_current_source_density(epochs).info, eeg, None)
    with pytest.raises(InputError, match="standard error"):
        trials_of(epochs.standard_error())


def test_the_remedy_for_another_ctf_grade_works_on_an_average(shared):
    raw = mne.io.read_raw_fif(shared / "data" / "vendors" / "CTF" / "test_ctf_comp_raw.fif", preload=True)
    evoked = mne.EvokedArray(raw.get_data()[:, :2], raw.info)
    plain = template_forward(raw.apply_gradient_compensation(0).info, spacing="oct2")
    with pytest.raises(InputError, match=r"grade 3 .* grade 0; make the forward model again"):
        usable_channels(evoked.info, plain, None)
    assert len(usable_channels(evoked.info, template_forward(evoked.info, spacing="oct2"), None)) == 274


def test_types_are_those_of_mne():
    info = mne.create_info(4, 100, ["grad", "eeg", "eog", "mag"])
    assert types_of(info, info.ch_names[::-1]).tolist() == info.get_channel_types()[::-1]
