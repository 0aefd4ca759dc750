import itertools

import numpy as np
import pytest

from dipolebench.head.build import build_head
from dipolebench.methods.interface.entry import Entry
from dipolebench.pipeline.config.load import load_config
from dipolebench.scoring.scores import score
from dipolebench.simulation.data_set import Simulator

NAMES, AT_14_MM = ("sai", "tai", "recall"), 6
# The means that version 0.1 gave.
PINNED = {
    "mnm": (0.144, 0.023, 0.181),
    "ebb": (0.656, 0.537, 0.653),
    "ard_uni": (0.458, 0.269, 0.403),
    "ard_bi": (0.383, 0.252, 0.431),
    "gs_uni": (0.371, 0.16, 0.347),
    "gs_bi": (0.426, 0.171, 0.417),
}


@pytest.fixture(scope="module")
def data_sets():
    config = load_config({"head": {"meg": "ctf151", "spacing": "oct4"}, "locations": 2})
    simulator = Simulator.on(build_head(config.head.settings()), config.model_dump())
    grid = ("single", "two_asym_low", "three_high"), (-20.0, 0.0), range(2)
    return [simulator.data_set(*place) for place in itertools.product(*grid)]


@pytest.mark.parametrize("method", PINNED)
def test_a_small_study_keeps_its_numbers(data_sets, method):
    entry = Entry(method, method, {}, "pooled")
    rows = [score(entry.invert(problem, 1, ""), problem, truth, NAMES) for truth, problem in data_sets]
    means = [np.nanmean([row[name][AT_14_MM] for row in rows]) for name in NAMES]
    assert means == pytest.approx(PINNED[method], abs=0.005)
