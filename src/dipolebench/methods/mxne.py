"""The mixed-norm estimate: the convex l2,1 penalty, by default just above what noise can reach."""

from dipolebench.reduction.problem import Problem
from dipolebench.solvers.estimate import Estimate
from dipolebench.sparse import solvers
from dipolebench.sparse.localise import localise_sparse


def mxne(
    problem: Problem, *, strength: float = 1.0, alpha: float | None = None, depth: float = 1.0
) -> Estimate:
    return localise_sparse(problem, solvers.mxne, depth=depth, strength=strength, alpha=alpha)
