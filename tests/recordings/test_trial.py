"""The default method on responses of another person's head, in real background activity."""

import runpy

import mne
import pytest

pytestmark = pytest.mark.slow


@pytest.mark.parametrize(
    ("kind", "missed", "error_mm", "false"), [("meg", 0.12, 6, 0.06), ("eeg", 0.2, 9.5, 0.12)]
)
def test_sources_are_found_and_their_radii_cover_them(shared, kind, missed, error_mm, false):
    with mne.use_log_level("error"):
        figures = runpy.run_path(shared / "trial" / "trial.py")["measure"](kind, seed=20, count=90)
    assert figures["missed"] < missed
    assert figures["median_mm"] < error_mm
    assert figures["false"] < false
    assert figures["covered"] > 0.9
    assert figures["on_noise"] < 0.08
