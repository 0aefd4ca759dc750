"""The mixed-norm estimate (Gramfort et al. 2012): the convex l2,1 penalty, just above what noise reaches."""

from dipolebench.reduction.problem import Problem
from dipolebench.solvers.estimate import Estimate
from dipolebench.sparse import solvers
from dipolebench.sparse.localise import localise_sparse


def mxne(
    problem: Problem, *, strength: float = 1.0, alpha: float | None = None, depth: float = 1.0
) -> Estimate:
    """The mixed-norm estimate (Gramfort et al. 2012): it minimises |M - G X|^2 / 2 + lam sum |X_i|.

    X_i is all of a location's currents. lam is `strength` times what noise can reach or, as in MNE, `alpha`
    per cent of the least that gives no source. Each location's gain is divided by its norm to the `depth`.
    """
    return localise_sparse(problem, solvers.mxne, depth=depth, strength=strength, alpha=alpha)
