import inspect
from dataclasses import replace

import numpy as np
import pytest

import dipolebench
from dipolebench import Estimate, InputError
from dipolebench.methods.interface import registry
from dipolebench.methods.interface.entry import Entry
from dipolebench.methods.interface.run import needs_n_sources, reads_trials
from dipolebench.simulation.toy import toy_data_set, toy_head


@pytest.mark.parametrize("name", [*registry.built_in(), "dipolebench.methods.examples.ridge:ridge"])
def test_every_shipped_method_keeps_the_contract(name):
    told = "n_sources" in inspect.signature(registry.load(name)).parameters
    dipolebench.check_method(name, **({"n_sources": 1} if told else {}))


@pytest.mark.parametrize("name", registry.built_in())
def test_the_methods_that_are_spared_pooling_are_those_that_it_does_not_change(name):
    method, pooled = registry.load(name), replace(toy_data_set(amplitude=2e-9), weigh_for_mean=True)
    options = {"n_sources": 1} if needs_n_sources(method, {}) else {}
    first, second = (method(each, **options).in_time().currents for each in (pooled, pooled.averaged()))
    assert np.allclose(first, second, rtol=0, atol=1e-6 * np.abs(first).max()) != reads_trials(
        method, options
    )


def back_projection(problem):
    return problem.lead_field.T @ problem.mean


def vandal(problem):
    problem.mean[:] *= 2
    return Estimate(back_projection(problem))


@pytest.mark.parametrize(
    ("method", "fault"),
    [
        (vandal, "changed the problem"),
        (lambda p: Estimate(back_projection(p) * np.random.default_rng().random()), "two calls"),
        (lambda p: Estimate(back_projection(p)[::-1]), "mm from a clear"),
        (lambda p: Estimate(np.minimum(abs(back_projection(p)), 1e-12)), "other units"),
    ],
)
def test_the_contract_catches_a_faulty_method(method, fault):
    with pytest.raises(AssertionError, match=fault):
        dipolebench.check_method(method)


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ("Estimate(np.zeros((3, 3)))", r"shape \(3, 3\), not \(128, 64\)"),
        ("Estimate(np.full((128, 64), np.nan))", "NaN"),
        ("np.zeros((128, 64))", "ndarray, not a dipolebench.Estimate"),
        ("Estimate(np.ones((128, 2)), basis=np.ones((64, 2)))", "orthonormal"),
        ("1 / 0", r"ZeroDivisionError.*mine\.py, line 4"),
    ],
)
def test_a_users_failure_names_the_method_the_condition_and_the_cause(tmp_path, body, cause):
    file = tmp_path / "mine.py"
    file.write_text(
        f"import numpy as np\nfrom dipolebench import Estimate\ndef f(problem):\n    return {body}\n"
    )
    with pytest.raises(InputError, match=f"'mine' failed on single at 0 dB.*{cause}"):
        Entry("mine", f"{file}:f", {}, "pooled").invert(toy_data_set(), 1, "single at 0 dB")


def test_only_a_method_that_requires_it_is_told_the_number_of_sources():
    told = {name for name in registry.built_in() if Entry(name, name, {}, "pooled").told_n_sources}
    assert told == {"rap_music"}
    assert not Entry("r", "rap_music", {"n_sources": 2}, "pooled").told_n_sources


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"method": "ard"}, "did you mean"),
        ({"smoothnes": 1, "method": "gs_bi"}, "did you mean 'smoothness'"),
        ({"trials": np.ones((2, 59, 30))}, "channels"),
        (
            {"trials": np.where(np.arange(60)[:, None] == 7, np.nan, np.ones((2, 60, 30)))},
            "trials has NaN.*channel 7",
        ),
        ({"trials": np.zeros((2, 60, 30))}, "zero throughout"),
        ({"triangles": [[0, 1, 128]]}, "from 0 to 127"),
        ({"triangles": [], "method": "ard_uni"}, "need a triangulated cortical surface"),
    ],
)
def test_bad_arrays_are_refused_with_their_cause(change, message):
    lead_field, mesh = toy_head()
    arguments = {
        "trials": np.random.default_rng(0).standard_normal((2, 60, 30)),
        "lead_field": lead_field,
        "positions_mm": mesh.positions_mm,
        "triangles": mesh.triangles,
        "sfreq": 200,
        "method": "mnm",
    }
    with pytest.raises(InputError, match=message):
        dipolebench.invert_arrays(**arguments | change)
