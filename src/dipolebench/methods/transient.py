"""A ReML scheme on a temporal basis suited to transients (the paper's Discussion)."""

import math
from dataclasses import replace

from dipolebench.errors import InputError
from dipolebench.methods._schemes import scheme_named
from dipolebench.reduction.problem import Problem
from dipolebench.solvers.estimate import Estimate
from dipolebench.solvers.transients import transient_problem


def transient(problem: Problem, *, scheme: str = "ard_uni", window_ms: float = 150.0) -> Estimate:
    """A ReML `scheme` on a temporal basis for transients (Belardinelli et al. 2012, Discussion).

    The trial mean is split into cosines under windows of `window_ms`, and loses those that hold only noise.
    So it inverts other data than the plain schemes do, and has no free energy to compare with theirs.
    """
    if not 0 < window_ms < math.inf:
        raise InputError(f"window_ms must be positive, not {window_ms}")
    estimate = scheme_named(scheme)(transient_problem(problem, window_ms))
    return replace(estimate, free_energy=math.nan, filter=None)  # choosing the atoms is not linear
