import mne
import numpy as np
import pytest

from dipolebench.head.build import build_forward, head_of
from dipolebench.head.settings import HeadSettings
from dipolebench.pipeline.jobs.head import build_head
from dipolebench.pipeline.jobs.job import Job
from dipolebench.pipeline.jobs.stored_head import load_head, load_model

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("from_file", [False, True])
def test_the_stored_forward_model_is_free_and_gives_the_stored_lead_field(tmp_path, from_file):
    settings, path = {"meg": "ctf151", "eeg": "biosemi32", "spacing": "oct4"}, tmp_path / "head.npz"
    if from_file:
        forward = build_forward(HeadSettings(**settings))[0]
        forward["info"]["bads"] = ["Cz"]
        forward.save(tmp_path / "a-fwd.fif")
        settings = {"forward": str(tmp_path / "a-fwd.fif")}
    build_head(Job({}, {path: ""}, {"head": settings, "keep_forward": True}))
    head, (forward, info) = load_head(path), load_model(path).read_forward()
    assert forward["sol"]["data"].shape == (183 - from_file, 3 * 516)
    assert info.ch_names == forward.ch_names == head.channel_names.tolist()
    error = head_of(forward, info).lead_field - head.lead_field
    assert np.all(np.linalg.norm(error, axis=1) < 1e-5 * np.linalg.norm(head.lead_field, axis=1))
    evoked = mne.EvokedArray(head.lead_field[:, :2], info).set_eeg_reference(projection=True)
    inverse = mne.minimum_norm.make_inverse_operator(evoked.info, forward, mne.make_ad_hoc_cov(info))
    assert mne.minimum_norm.apply_inverse(evoked, inverse).data.shape == (516, 2)
