"""The real recording, with the template's anatomy."""

import re
from pathlib import Path

import mne
import numpy as np
import pytest

import dipolebench
from dipolebench.head.sources import mesh_of

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def tutorial(shared, tmp_path_factory):
    """Run the tutorial as the docs print it. The other tests use what it made."""
    page = (Path(__file__).parents[2] / "docs" / "recordings.md").read_text(encoding="utf-8")
    code, folder, names = (
        re.search(r"```python\n(.*?)```", page, re.DOTALL)[1],
        tmp_path_factory.mktemp("tutorial"),
        {},
    )
    for file in (shared / "data").iterdir():
        (folder / file.name).symlink_to(file)
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        exec(code, names)
    return code, folder, names


def peak_mm(tutorial, condition, **arguments):
    _, folder, names = tutorial
    evoked = dipolebench.read_recording(folder / "sample_audvis-ave.fif.gz", condition)
    evoked = evoked.pick(arguments.pop("channels", "meg"))
    result = dipolebench.invert(
        evoked, names["forward"], names["noise_cov"], tmin=0.07, tmax=0.13, **arguments
    )
    return mesh_of(names["forward"]).positions_mm[np.sum(result.stc.data**2, axis=1).argmax()]


def test_the_tutorial_goes_from_a_file_to_a_picture_in_under_15_lines(tutorial):
    code, folder, names = tutorial
    assert len(code.splitlines()) < 15
    assert isinstance(names["result"].stc, mne.SourceEstimate)
    assert (folder / "right-visual.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize("method", ["mnm", "ebb_z", "ard_uni", "gs_uni"])
def test_right_visual_peaks_in_left_occipital_cortex(tutorial, method):
    x, y, _ = peak_mm(tutorial, "Right visual", method=method)
    assert x < 0
    assert y < -75


@pytest.mark.parametrize("channels", ["meg", "grad", "mag", ["meg", "eeg"]])
def test_the_default_method_puts_both_visual_responses_on_the_correct_side(tutorial, channels):
    for condition, side in [("Left visual", 1), ("Right visual", -1)]:
        x, y, _ = peak_mm(tutorial, condition, channels=channels)
        assert side * x > 0
        assert y < -70
