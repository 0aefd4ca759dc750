"""A method as the config names it, ready to run."""

import traceback
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from dipolebench.errors import InputError
from dipolebench.methods.interface import registry
from dipolebench.methods.interface.orientation import with_loose
from dipolebench.methods.interface.run import Method, built_in_name, needs_n_sources, run_method, takes_evoked
from dipolebench.reduction.problem import Problem
from dipolebench.solvers.estimate import Estimate


@dataclass(frozen=True)
class Entry:
    name: str
    function: str
    options: Mapping[str, Any]
    trial_handling: str
    loose: float | None = None

    @cached_property
    def method(self) -> Method:
        try:
            return registry.load(self.function)
        except Exception as error:
            raise InputError(f"method {self.name!r} cannot be loaded: {cause(error)}") from error

    @cached_property
    def told_n_sources(self) -> bool:
        """Whether it gets the true number of sources. Its results are then labelled so."""
        return needs_n_sources(self.method, self.options)

    def invert(self, problem: Problem, n_sources: int, where: str) -> Estimate:
        """Run the method; a failure names it and `where` it happened."""
        options = {**self.options, "n_sources": n_sources} if self.told_n_sources else self.options
        try:
            if self.loose is not None and takes_evoked(self.method, options):
                options = {**options, "loose": self.loose}
            elif self.loose:
                problem = replace(problem, model=with_loose(problem.model, self.loose))
            estimate = self._run(problem, options)
            return replace(estimate, model=estimate.model or problem.model)
        except (Exception, SystemExit) as error:
            raise InputError(f"method {self.name!r} failed on {where}: {cause(error)}") from error

    def _run(self, problem: Problem, options: Mapping[str, Any]) -> Estimate:
        """In recorded noise, a ReML scheme gets whitened data, as it does from `invert`."""
        if not (problem.noise_is_recorded and built_in_name(self.method) in registry.REML):
            return run_method(self.method, problem, options, self.trial_handling)
        estimate = run_method(self.method, problem.whitened(), options, self.trial_handling)
        n_samples = problem.n_samples if self.trial_handling == "pooled" else estimate.currents.shape[1]
        free_energy = estimate.free_energy + n_samples * float(np.linalg.slogdet(problem.whitener)[1])
        return Estimate(estimate.currents, free_energy, estimate.basis)


def cause(error: BaseException) -> str:
    """One line on what a method raised, with the last place in its own code."""
    if isinstance(error, InputError):
        return str(error)
    frames = traceback.extract_tb(error.__traceback__)
    own = [frame for frame in frames if "site-packages" not in frame.filename and frame.filename[0] != "<"]
    last = (own or frames)[-1]
    remedy = "; copy the problem's arrays before changing them" * ("read-only" in str(error))
    return f"{type(error).__name__}: {error} ({last.filename}, line {last.lineno}){remedy}"
