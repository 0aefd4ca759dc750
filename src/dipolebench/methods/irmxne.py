"""The reweighted mixed-norm estimate: the l2,1/2 penalty, minimised from the solution of `mxne`."""

from dipolebench.reduction.problem import Problem
from dipolebench.solvers.estimate import Estimate
from dipolebench.sparse import solvers
from dipolebench.sparse.localise import localise_sparse


def irmxne(
    problem: Problem, *, strength: float = 1.0, alpha: float | None = None, depth: float = 1.0
) -> Estimate:
    return localise_sparse(problem, solvers.irmxne, depth=depth, strength=strength, alpha=alpha)
