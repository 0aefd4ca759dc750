import itertools

import mne
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation
from sensors import CAP, FIDUCIALS, NAMES, NUMBERS, UPRIGHT, cap_info, helmet_info, positions

from dipolebench.errors import InputError
from dipolebench.head import template
from dipolebench.head.geometry import settle

TURNS = [np.round(turn.as_matrix()) for turn in Rotation.create_group("O")]
TRUE = UPRIGHT.inverse(CAP)
pytestmark = pytest.mark.filterwarnings("ignore:by their names")


def on_template(info):
    found = settle(info)
    return found.placement.inverse(positions(found.info))


def off_mm(info, true=TRUE):
    return 1000 * np.linalg.norm(on_template(info) - true, axis=1).max()


@pytest.mark.slow
@given(
    st.sampled_from(TURNS),
    st.sampled_from([1, -1]),
    st.sampled_from([1, 100, 1000]),
    st.floats(0.6, 1.1),
    st.floats(-0.2, 0.2),
)
def test_standard_names_settle_any_axes_unit_origin_and_size(turn, mirror, unit, size, shift):
    info = cap_info(unit * (mirror * size * CAP @ turn + shift))
    found = settle(info)
    assert off_mm(info) < 7
    assert found.placement.size == pytest.approx(size, rel=0.05)
    assert found.placement.departure(UPRIGHT)[0] < 5


@pytest.mark.parametrize("order", list(itertools.permutations(range(3)))[1:])
def test_swapped_fiducials_yield_to_names_and_are_refused_without(order):
    assert off_mm(cap_info(fiducials=FIDUCIALS[list(order)], frame="unknown")) < 7
    with pytest.raises(InputError, match="swapped"):
        settle(cap_info(names=NUMBERS, fiducials=FIDUCIALS[list(order)], frame="unknown"))


@pytest.mark.slow
@pytest.mark.parametrize("name", ["GSN-HydroCel-129", "biosemi128", "mgh60"])
def test_without_names_or_fiducials_only_the_documented_axes_fit(name):
    montage = mne.channels.make_standard_montage(name)
    info = mne.create_info(montage.ch_names, 100, "eeg").set_montage(montage)
    points, true = positions(info), on_template(info)
    assert off_mm(cap_info(1000 * points + 300, montage.ch_names), true) < 15
    for turn in TURNS:
        if np.trace(turn) < 3:
            with pytest.raises(InputError, match="y to the nose"):
                settle(cap_info(points @ turn, montage.ch_names))


@pytest.mark.slow
@pytest.mark.parametrize("name", mne.channels.get_builtin_montages())
def test_a_built_in_montage_sits_on_the_scalp_where_its_names_say(name):
    montage = mne.channels.make_standard_montage(name)
    info = mne.create_info(montage.ch_names, 100, "eeg").set_montage(montage)
    points = dict(zip(info.ch_names, on_template(info), strict=True))
    assert np.median(np.abs(template.scalp().heights(np.array(list(points.values()))))) < 0.002
    numbered = {
        "biosemi128": {"Cz": "A1", "Oz": "A23", "Fpz": "C17", "T7": "D23"},
        "EGI_256": {"Cz": "E81", "T7": "E69"},
    }
    for place, own in numbered.get(
        name, {n: n for n in ("Cz", "Fp1", "Oz", "T8", "Pz") if n in points}
    ).items():
        assert np.linalg.norm(points[own] - template.electrodes()[place.lower()]) < 0.018, place


def test_part_of_a_numbered_montage_stays_where_the_whole_has_it():
    montage = mne.channels.make_standard_montage("biosemi128")
    whole = mne.create_info(montage.ch_names, 100, "eeg").set_montage(montage)
    assert off_mm(mne.pick_info(whole, range(32, 96)), on_template(whole)[32:96]) < 0.1


def test_a_digitised_childs_head_keeps_its_coordinates_and_gives_its_proportions():
    child = UPRIGHT.resized(np.array([0.78, 0.72, 0.75]))
    scalp = child(template.scalp().points)
    upper = scalp[scalp[:, 2] > 0]
    info = cap_info(
        upper[::20], [f"E{i}" for i in range(len(upper[::20]))], child(template.fiducials()), upper[::7]
    )
    found = settle(info)
    np.testing.assert_array_equal(positions(found.info), positions(info))
    assert np.abs(found.placement(template.scalp().points) - scalp).max() < 0.003


@pytest.mark.parametrize("names", [NAMES, NUMBERS])
def test_an_electrode_far_off_is_left_out_of_the_fit_and_named(names):
    points = CAP.copy()
    points[5] += [0.2, 0, 0.2]
    clean = settle(cap_info(CAP, names, FIDUCIALS))
    with pytest.warns(RuntimeWarning, match=f"left out: {names[5]}$"):
        found = settle(cap_info(points, names, FIDUCIALS))
    assert found.info["bads"] == [names[5]]
    assert found.placement.departure(clean.placement)[1] < 0.0005


@pytest.mark.parametrize(
    ("points", "message"),
    [
        (np.random.default_rng(0).permutation(CAP), "same order"),
        (CAP * [1, 1, 0], "plane"),
        (CAP / 0.0254, "m, cm or mm"),
        (np.ones_like(CAP), "montage"),
    ],
    ids=["shuffled", "layout", "inches", "one-point"],
)
def test_positions_that_fit_no_head_are_refused(points, message):
    with pytest.raises(InputError, match=message):
        settle(cap_info(points))


def test_a_turned_cap_goes_onto_the_head_whose_position_in_the_helmet_was_measured():
    cap, helmet = (
        mne.EvokedArray(np.zeros((i["nchan"], 1)), i)
        for i in (cap_info(CAP @ TURNS[3], NAMES, FIDUCIALS), helmet_info())
    )
    info = cap.add_channels([helmet], force_update_info=True).info
    info["dev_head_t"] = helmet_info()["dev_head_t"]
    found = settle(info)
    assert found.info["dev_head_t"] == info["dev_head_t"]
    assert np.abs(positions(found.info)[:64] - CAP).max() < 0.007


def test_real_heads_keep_their_head_coordinates(shared):
    for file in ("data/sample_audvis-ave.fif.gz", "trial/eeg-info.fif", "trial/meg-info.fif"):
        info = mne.io.read_info(shared / file)
        before, found = info.copy(), settle(info).info
        assert mne.utils.object_diff(info, before) == ""
        np.testing.assert_array_equal(
            positions(found), positions(info)[mne.pick_channels(info.ch_names, found.ch_names)]
        )
        assert "meg" not in info or found["dev_head_t"] == info["dev_head_t"]
