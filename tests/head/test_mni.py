import shutil

import mne
import numpy as np
import pytest
from mne.transforms import rotation, translation

from dipolebench import InputError, template_forward
from dipolebench.head import template
from dipolebench.head.mni import to_mni_mm

POINTS = np.array([[0.01, 0.02, 0.06], [-0.04, 0.0, 0.08]])
MRI_TO_HEAD = mne.Transform("mri", "head", translation(0.002, 0.01, 0.04) @ rotation(0.2, 0, 0.05))


def forward_of(subject):
    return {"mri_head_t": MRI_TO_HEAD, "src": [{"subject_his_id": subject, "type": "vol"}]}


@pytest.mark.slow
def test_a_scaled_template_gives_the_coordinates_of_fsaverage_also_from_a_file(tmp_path):
    montage = mne.channels.make_standard_montage("colin27_1020", head_size=0.075)
    forward = template_forward(
        mne.create_info(montage.ch_names, 100, "eeg").set_montage(montage), spacing="oct4"
    )
    forward.save(tmp_path / "a-fwd.fif")
    sides = zip(template.HEMISPHERES, forward["src"], strict=True)
    white = np.vstack([template.surface("white", side)[0][space["vertno"]] for side, space in sides])
    assert np.ptp(forward["source_rr"][:, 1]) < 0.9e-3 * np.ptp(white[:, 1])
    for each in (forward, mne.read_forward_solution(tmp_path / "a-fwd.fif")):
        np.testing.assert_allclose(to_mni_mm(each["source_rr"], each), white, atol=1e-3)


def test_a_subjects_own_anatomy_gives_what_mne_gives_with_the_t1_image(shared, tmp_path):
    subjects = shared / "data" / "subjects"
    mri = shutil.copytree(subjects / "sample_ecog" / "mri", tmp_path / "sample_ecog" / "mri")
    shutil.copy(mri / "aparc+aseg.mgz", mri / "T1.mgz")
    expected = mne.head_to_mni(POINTS, "sample_ecog", MRI_TO_HEAD, tmp_path)
    np.testing.assert_allclose(to_mni_mm(POINTS, forward_of("sample_ecog"), subjects), expected, atol=1e-3)


def test_an_unknown_anatomy_has_no_mni_coordinates(tmp_path):
    assert np.isnan(to_mni_mm(POINTS, forward_of("anna"))).all()
    with pytest.raises(InputError, match="FreeSurfer's 'anna'"):
        to_mni_mm(POINTS, forward_of("anna"), tmp_path)
