import mne
import numpy as np
import pytest
from scipy.stats import norm

from dipolebench.head.atlas import Anatomy, anatomy_of


@pytest.mark.parametrize(("x_mm", "sd_mm"), [(0.5, 3), (4.5, 4), (-7.5, 6)])
def test_shares_on_either_side_of_a_plane_are_those_of_the_normal_distribution(x_mm, sd_mm):
    labels, to_voxels = np.ones((100, 100, 100), int), np.eye(4)
    labels[50:], to_voxels[:3, 3] = 2, 49.5
    anatomy = Anatomy(np.eye(4), "halves", labels, to_voxels, {1: "left", 2: "right"})
    points, chances = np.array([[x_mm, 0, 0], [x_mm - 10, 5, 0]]), np.array([0.8, 0.2])
    shares = anatomy.shares(points, chances, sd_mm)
    assert shares["right"] == pytest.approx(chances @ norm.cdf(points[:, 0] / sd_mm), abs=0.05)
    assert sum(shares.values()) == pytest.approx(1)


@pytest.mark.slow
def test_landmarks_have_their_names_on_the_template(small_forward):
    anatomy = anatomy_of(small_forward[0])
    known = {
        (-42, -22, 9): "left Heschl's gyrus",
        (12, -85, 3): "right calcarine",
        (38, -20, 60): "right precentral",
    }
    for mni, name in known.items():
        assert anatomy.region(mne.transforms.apply_trans(np.linalg.inv(anatomy.to_mni), mni)) == name
    assert anatomy.region(np.array([0, 0, 200.0])) == ""


def test_a_subject_has_its_own_names_and_none_without_its_folder(shared):
    folder = shared / "data" / "subjects"
    space = {"type": "surf", "subject_his_id": "sample_ecog"}
    forward = {"src": mne.SourceSpaces([space, space]), "mri_head_t": mne.Transform("mri", "head")}
    white = mne.read_surface(folder / "sample_ecog/surf/lh.white")[0]
    own = anatomy_of(forward, folder)
    back, top = (own.columns(white[index]) for index in (white[:, 1].argmin(), white[:, 0].argmin()))
    assert back["region"] == "left lateral occipital"
    assert -112 < back["mni_y_mm"] < -95
    assert -74 < top["mni_x_mm"] < -60
    unknown = anatomy_of(forward).columns(white[0])
    assert np.isnan(unknown["mni_x_mm"])
    assert unknown["region"] == ""
