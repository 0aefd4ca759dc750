from dataclasses import replace

import numpy as np
import pytest

from dipolebench.methods.interface import registry
from dipolebench.methods.interface.entry import Entry
from dipolebench.reduction.model import reduce_head
from dipolebench.reduction.reduce import reduce_trials
from dipolebench.reduction.temporal import Timing
from dipolebench.scoring.peaks import image
from dipolebench.simulation.toy import toy_head

MODEL, SOURCE = reduce_head(*toy_head()), 27


def in_background(size):
    """A source on the left, under the activity of four on the right that is not locked to the trials."""
    rng = np.random.default_rng(0)
    signal = np.outer(MODEL.lead_field[:, SOURCE], 1e-9 * np.sin(2 * np.pi * 10 * np.arange(64) / 200))
    background = MODEL.lead_field[:, [70, 90, 100, 120]] @ rng.normal(0, size, (60, 4, 64))
    trials = signal + background + rng.normal(0, 3e-15, background.shape)
    return replace(reduce_trials(MODEL, trials, Timing(200.0)), noise_is_recorded=True)


@pytest.mark.parametrize("name", registry.REML)
def test_a_reml_scheme_finds_a_source_under_recorded_noise_since_its_data_are_whitened(name):
    entry, problem = Entry(name, name, {}, "averaged"), in_background(2e-8)
    whitened, plain = (
        image(entry.invert(each, 1, "").currents).argmax()
        for each in (problem, replace(problem, noise_is_recorded=False))
    )
    positions = MODEL.mesh.positions_mm
    assert np.linalg.norm(positions[whitened] - positions[SOURCE]) <= 12
    assert positions[plain, 0] > 0


def test_whitening_white_noise_leaves_the_estimate_and_its_free_energy():
    entry, problem = Entry("ebb_z", "ebb_z", {}, "pooled"), in_background(0)
    first, second = (entry.invert(replace(problem, noise_is_recorded=flag), 1, "") for flag in (True, False))
    assert np.corrcoef(first.currents.ravel(), second.currents.ravel())[0, 1] > 0.99
    assert first.free_energy == pytest.approx(second.free_energy, rel=1e-3)
