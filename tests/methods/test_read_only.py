from operator import attrgetter

import numpy as np
import pytest

from dipolebench import Estimate
from dipolebench.methods.interface.run import run_method
from dipolebench.simulation.toy import toy_data_set

ARRAYS = (
    *("lead_field", "mean", "noise_cov", "covariance", "temporal_modes", "whitener", "reduced_mean"),
    *("model.column_power", "model.projector", "mesh.positions_mm", "mesh.triangles", "mesh.neighbours"),
)


@pytest.mark.parametrize("name", ARRAYS)
def test_a_method_cannot_change_the_problem_and_its_caller_still_can(name):
    problem, array_of = toy_data_set(), attrgetter(name)
    with pytest.raises(ValueError, match="read-only"):
        run_method(lambda problem: array_of(problem).fill(0), problem, {})
    assert array_of(problem).any()
    assert array_of(problem).flags.writeable


def test_what_a_method_keeps_of_the_head_lasts_between_data_sets():
    calls, problem = [], toy_data_set()

    def method(problem):
        problem.model.once("mine", lambda: calls.append(1))
        return Estimate(np.ones((128, 64)))

    for each in (problem, problem.averaged()):
        run_method(method, each, {})
    assert calls == [1]
