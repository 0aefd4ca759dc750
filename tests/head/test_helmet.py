import mne
import numpy as np
import pytest
from mne.transforms import apply_trans, rotation, translation
from sensors import helmet_info, opm_info, positions

from dipolebench.errors import InputError
from dipolebench.head import template
from dipolebench.head.geometry import settle

SEATED = translation(0, 0, 0.05)


def heights_mm(found):
    sensors = apply_trans(found.info["dev_head_t"], positions(found.info))
    return 1000 * found.placement.surface(template.scalp()).heights(sensors)


@pytest.mark.parametrize("unknown", [None, mne.Transform("meg", "head")])
@pytest.mark.parametrize("system", ["neuromag", "ctf275", "ctf151"])
def test_a_head_whose_position_is_unknown_is_seated_in_the_helmet(system, unknown):
    info = helmet_info(system)
    info["dev_head_t"] = unknown
    heights = heights_mm(settle(info))
    assert 8 < heights.min() < heights.max() < 45
    assert info["dev_head_t"] == unknown


@pytest.mark.parametrize(
    "matrix",
    [
        translation(0, 0, 50),
        translation(0, 0, -0.05),
        translation(0, 0, 0.2),
        translation(0.06, 0, 0.05),
        SEATED @ rotation(0, 0, np.pi),
        SEATED @ rotation(0, 0, np.pi / 2),
        SEATED @ rotation(np.pi, 0, 0),
        SEATED @ np.diag([-1, 1, 1, 1]),
        SEATED @ np.diag([1.2, 1.2, 1.2, 1]),
        np.zeros((4, 4)),
        np.full((4, 4), np.nan),
    ],
)
def test_an_impossible_head_position_is_refused_with_a_remedy_that_works(matrix):
    info = helmet_info()
    info["dev_head_t"]["trans"][:] = matrix
    with pytest.raises(InputError, match=r"head position.*\['dev_head_t'\] = None"):
        settle(info)
    info["dev_head_t"] = None
    assert heights_mm(settle(info)).min() > 0


@pytest.mark.parametrize(
    ("size", "unit", "shift"), [(1, 1, 0), (1, 1000, 0), (1, 1, -0.04), (0.9, 1, 0), (0.7, 1, 0)]
)
def test_worn_sensors_end_on_the_scalp_whatever_their_unit_origin_and_head(size, unit, shift):
    info = opm_info(size)
    for channel in info["chs"]:
        channel["loc"][:3] = unit * (channel["loc"][:3] + shift)
    found = settle(info)
    assert 0 < heights_mm(found).min() < heights_mm(found).max() < 12
    assert found.placement.size == pytest.approx(size, abs=0.07)
    assert np.abs(found.info["dev_head_t"]["trans"][:3, 3] + shift).max() < 0.004


@pytest.mark.parametrize("angles", [(0, 0, np.pi / 2), (0, 0, np.pi), (np.pi / 2, 0, 0)])
def test_worn_sensors_in_other_axes_need_a_head_position(angles):
    info, turn = opm_info(), rotation(*angles)
    for channel in info["chs"]:
        channel["loc"][:] = (channel["loc"].reshape(4, 3) @ turn[:3, :3]).ravel()
    with pytest.raises(InputError, match="other axes"):
        settle(info)
    info["dev_head_t"] = mne.Transform("meg", "head", turn)
    np.testing.assert_allclose(heights_mm(settle(info)), 6, atol=1)


def test_swapped_fiducials_of_a_head_shape_are_refused_with_a_remedy_that_works(shared):
    info = mne.io.read_info(shared / "trial" / "meg-info.fif")
    info["dig"][0]["r"], info["dig"][2]["r"] = info["dig"][2]["r"], info["dig"][0]["r"]
    with pytest.raises(InputError, match=r"swapped.*info\['dig'\].clear\(\)"):
        settle(info)
    info["dig"].clear()
    assert heights_mm(settle(info)).min() > 0


def test_one_sensor_far_from_the_others_is_named():
    info = helmet_info()
    info["chs"][7]["loc"][:3] *= 4
    with pytest.raises(InputError, match=info.ch_names[7]):
        settle(info)
    info["bads"] = [info.ch_names[7]]
    assert settle(info).info["dev_head_t"] == info["dev_head_t"]
