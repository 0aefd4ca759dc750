"""Call a method and hold it to its contract."""

import inspect
import math
import numbers
from collections.abc import Callable, Mapping
from dataclasses import fields, replace
from functools import cache, cached_property
from typing import Any

import numpy as np

from dipolebench.errors import InputError, unknown
from dipolebench.methods.interface.registry import MEAN_ONLY, TRIAL_HANDLINGS, load
from dipolebench.reduction.problem import Problem
from dipolebench.solvers.estimate import Estimate

# Either method(problem, **options) -> Estimate, or method(evoked, forward, noise_cov, **options) -> an stc.
Method = Callable[..., Any]


def takes_evoked(method: Method, options: Mapping[str, Any]) -> bool:
    """Whether it has MNE's form: three positional parameters, of which the second is no option."""
    parameters = inspect.signature(method).parameters.values()
    first = [p for p in parameters if p.kind in (p.POSITIONAL_ONLY, p.POSITIONAL_OR_KEYWORD)]
    if len(first) < 3 or first[0].name == "problem":
        return False
    return first[1].default is first[1].empty and first[1].name not in (*options, "n_sources")


def reads_trials(method: Method, options: Mapping[str, Any]) -> bool:
    """Whether pooling the trials can change its prior or its filter."""
    return not (takes_evoked(method, options) or built_in_name(method) in MEAN_ONLY)


def built_in_name(method: Method) -> str | None:
    package, _, name = getattr(method, "__module__", "").rpartition(".")
    return name if package == "dipolebench.methods" else None


def needs_n_sources(method: Method, options: Mapping[str, Any]) -> bool:
    """Whether the method has a required parameter `n_sources` that `options` leave open."""
    parameter = inspect.signature(method).parameters.get("n_sources")
    return parameter is not None and parameter.default is parameter.empty and "n_sources" not in options


def call_method(
    method: str | Method, problem: Problem, options: Mapping[str, Any], trial_handling: str
) -> Estimate:
    """`run_method` for a caller from Python, who may give a name and may misspell an option."""
    function = load(method) if isinstance(method, str) else method
    name = getattr(function, "__name__", repr(function))
    parameters = list(inspect.signature(function).parameters.values())
    parameters = parameters[3 if takes_evoked(function, options) else 1 :]
    if not any(parameter.kind is parameter.VAR_KEYWORD for parameter in parameters):
        for option in options.keys() - (names := [parameter.name for parameter in parameters]):
            raise InputError(f"method {name!r}: {unknown('option', option, names)}")
    if needs_n_sources(function, options):
        raise InputError(f"method {name!r} must be told how many sources there are: pass n_sources")
    return run_method(function, problem, options, trial_handling)


def run_method(
    method: Method, problem: Problem, options: Mapping[str, Any], trial_handling: str = "pooled"
) -> Estimate:
    """Invert `problem`, and refuse an estimate of the wrong type or shape or with a NaN."""
    if trial_handling not in TRIAL_HANDLINGS:
        raise InputError(unknown("trial_handling", trial_handling, TRIAL_HANDLINGS))
    if trial_handling == "averaged" and problem.n_pooled > 1:
        problem = problem.averaged()
    if takes_evoked(method, options):
        from dipolebench.methods.interface.mne_form import run_on_sensors  # imports MNE

        return run_on_sensors(method, problem, options)
    estimate = method(problem if built_in_name(method) else read_only(problem), **options)
    if not isinstance(estimate, Estimate):
        raise InputError(f"the method returned {type(estimate).__name__}, not a dipolebench.Estimate")
    n_vertices, n_samples = problem.lead_field.shape[1], problem.mean.shape[1]
    basis, currents = estimate.basis, np.asarray(estimate.currents)
    if basis is not None and (
        np.ndim(basis) != 2
        or len(basis) != n_samples
        or not np.allclose(basis.T @ basis, np.eye(basis.shape[1]))
    ):
        raise InputError(f"the estimate's basis must have orthonormal columns of {n_samples} samples")
    shape = (n_vertices, n_samples if basis is None else basis.shape[1])
    if currents.shape != shape:
        raise InputError(
            f"the estimate's currents have the shape {currents.shape}, not {shape} (vertices, samples)"
        )
    if currents.dtype.kind not in "fiu":
        raise InputError(f"the estimate's currents are of type {currents.dtype}, not real numbers")
    if not math.isfinite(currents.sum()):
        raise InputError("the estimate's currents contain NaN or infinity")
    free_energy = math.nan if estimate.free_energy is None else estimate.free_energy
    if not isinstance(free_energy, numbers.Real) or math.isinf(free_energy):
        raise InputError(f"the estimate's free energy is {free_energy!r}, not a finite number")
    return replace(estimate, currents=currents.astype(float, copy=False), free_energy=float(free_energy))


def read_only(problem: Problem) -> Problem:
    """The same problem for a user's method, which then cannot spoil its score or a later data set."""
    model = problem.model
    return _frozen(
        problem, model=model.once("read-only", lambda: _frozen(model, mesh=_frozen(model.mesh), memo={}))
    )


def _frozen(original: Any, **parts: Any) -> Any:
    """A copy of a dataclass with views that cannot be written to, of its fields and cached properties."""
    values = {field.name: getattr(original, field.name) for field in fields(original)}
    return _freezing(original.__class__)(**{name: _view(value) for name, value in (values | parts).items()})


@cache
def _freezing(kind: type) -> type:
    cached = {name: each.func for name, each in vars(kind).items() if isinstance(each, cached_property)}
    views = {name: cached_property(lambda self, f=f: _view(f(self))) for name, f in cached.items()}  # type: ignore[misc]
    return type(kind.__name__, (kind,), views)


def _view(value: Any) -> Any:
    if isinstance(value, np.ndarray):
        value = value.view()
        value.flags.writeable = False
    return value
