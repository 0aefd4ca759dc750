"""The test that every built-in method passes, for use on your own."""

from dataclasses import replace
from typing import Any

import numpy as np

from dipolebench.arrays import Array
from dipolebench.head.settings import HeadSettings
from dipolebench.methods.interface.registry import load
from dipolebench.methods.interface.run import Method, call_method, takes_evoked
from dipolebench.reduction.model import model_of
from dipolebench.reduction.problem import Problem
from dipolebench.scoring.peaks import image
from dipolebench.simulation.toy import STEP_MM, sine_problem, toy_data_set

SOURCE = 27
# A power of two, so that scaled data have the same digits.
SCALE = 2.0**40


def check_method(method: str | Method, **options: Any) -> None:
    """Raise an `AssertionError` or an `InputError` that says how `method` breaks the contract.

    On a small head with one clear source it must return finite currents of the right shape, leave the problem
    as it was, give the same answer twice, peak near the source, and peak there in any units. On pure
    noise it must not fail. A method of MNE's form gets 64 electrodes over a coarse template cortex.
    """
    function = load(method) if isinstance(method, str) else method
    make = _on_template if takes_evoked(function, options) else toy_data_set

    def currents(problem: Problem) -> Array:
        try:
            currents = call_method(function, problem, options, "pooled").in_time().currents
            return currents.reshape(len(problem.mesh.positions_mm), -1)
        except ValueError as error:
            _require("read-only" not in str(error), f"it changed the problem's arrays ({error})")
            raise

    problem = make(SOURCE)
    before = [array.copy() for array in _arrays(problem)]
    first = currents(problem)
    _require(all(map(np.array_equal, before, _arrays(problem))), "it changed the problem's arrays")
    _require(np.array_equal(first, currents(problem)), "two calls gave different currents; seed its draws")
    peak = image(first).argmax()
    error = np.linalg.norm(problem.mesh.positions_mm[peak] - problem.mesh.positions_mm[SOURCE])
    _require(error <= 4 * STEP_MM and first.any(), f"its peak is {error:.0f} mm from a clear single source")
    scaled = replace(
        problem,
        mean=SCALE * problem.mean,
        noise_cov=SCALE**2 * problem.noise_cov,
        covariance=SCALE**2 * problem.covariance,
    )
    _require(
        image(currents(scaled)).argmax() == peak, "its peak moved when the data were given in other units"
    )
    currents(make(SOURCE, amplitude=0))


def _on_template(vertex: int, amplitude: float = 5e-8) -> Problem:
    from dipolebench.head.build import build_head, forward_of  # imports MNE

    settings = HeadSettings(eeg="biosemi64", spacing="oct4")
    head = build_head(settings)
    model = replace(model_of(head), read_forward=lambda: forward_of(settings, head))
    return sine_problem(model, vertex, amplitude, noise=1e-6)


def _arrays(problem: Problem) -> list[Array]:
    return [problem.lead_field, problem.mean, problem.noise_cov, problem.covariance, problem.temporal_modes]


def _require(holds: object, fault: str) -> None:
    if not holds:
        raise AssertionError(f"the method breaks the contract: {fault}")
