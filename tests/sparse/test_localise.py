import numpy as np
import pytest

from dipolebench.methods.interface.run import call_method
from dipolebench.reduction.model import reduce_head
from dipolebench.reduction.reduce import reduce_average, reduce_trials
from dipolebench.reduction.temporal import Timing
from dipolebench.simulation.toy import toy_data_set, toy_head

METHODS = ["mxne", "irmxne"]
COURSE = 1e-8 * np.sin(2 * np.pi * 10 * np.arange(64) / 200)


def active(estimate):
    return np.flatnonzero(estimate.currents.any(axis=1)).tolist()


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("handling", ["pooled", "averaged"])
def test_pure_noise_gives_no_source(method, handling):
    model = reduce_head(*toy_head())
    for seed in range(10):
        trials = np.random.default_rng(seed).standard_normal((20, len(model.lead_field), 64))
        assert active(call_method(method, reduce_trials(model, trials, Timing(200.0)), {}, handling)) == []


@pytest.mark.parametrize("vertex", [0, 63, 64, 127])
def test_a_noise_free_source_is_found_at_its_vertex_with_its_strength(vertex):
    model = reduce_head(*toy_head())
    problem = reduce_average(model, np.outer(model.lead_field[:, vertex], COURSE), 1, Timing(200.0))
    estimate = call_method("irmxne", problem, {}, "pooled").in_time()
    assert active(estimate) == [vertex]
    assert np.linalg.norm(estimate.currents[vertex] - COURSE) < 0.05 * np.linalg.norm(COURSE)


def test_reweighting_shrinks_less():
    errors = [
        np.linalg.norm(
            call_method(name, toy_data_set(), {"alpha": 30}, "pooled").in_time().currents[27] - COURSE
        )
        for name in METHODS
    ]
    assert errors[1] < errors[0] < np.linalg.norm(COURSE)


@pytest.mark.parametrize("options", [{"alpha": 101}, {"strength": 1e4}])
def test_a_high_penalty_gives_no_source(options):
    assert active(call_method("mxne", toy_data_set(), options, "pooled")) == []
