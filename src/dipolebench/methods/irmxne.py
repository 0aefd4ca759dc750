"""The reweighted mixed-norm estimate (Strohmeier et al. 2016): the l2,1/2 penalty, which is sparser."""

from dipolebench.reduction.problem import Problem
from dipolebench.solvers.estimate import Estimate
from dipolebench.sparse import solvers
from dipolebench.sparse.localise import localise_sparse


def irmxne(
    problem: Problem, *, strength: float = 1.0, alpha: float | None = None, depth: float = 1.0
) -> Estimate:
    """The iteratively reweighted mixed-norm estimate (Strohmeier et al. 2016).

    It finds a local minimum of |M - G X|^2 / 2 + lam sum sqrt|X_i|, from the solution of `mxne`, whose
    options it has.
    """
    return localise_sparse(problem, solvers.irmxne, depth=depth, strength=strength, alpha=alpha)
