"""The hierarchical model whose full-MAP iteration is irMxNE.

    p(X_i | gamma_i) ~ gamma_i^-q exp(-||X_i|| / gamma_i),    gamma_i ~ Gamma(shape q + 1, scale 4 / lam^2)

The first is a mixture of Gaussians: X_i ~ N(0, v_i I), with v_i / gamma_i^2 ~ chi-square(q + 1).
"""

import numpy as np

from dipolebench.arrays import Array
from dipolebench.sparse.problem import Problem, block_norms


def hyperprior(problem: Problem) -> tuple[float, float]:
    """The shape and scale of gamma's distribution. This shape cancels the posterior's logarithms."""
    return problem.block_size + 1.0, 4 / problem.lam**2


def best_gamma(problem: Problem, x: Array) -> Array:
    """The most probable gamma given `x` (locations, orientations, times): the inverse of MM's weights."""
    return np.sqrt(hyperprior(problem)[1] * block_norms(x))


def negative_log_posterior(problem: Problem, x: Array, gamma: Array) -> float:
    """-log p(X, gamma | M) up to a constant. At `best_gamma` it is irMxNE's objective."""
    norms = block_norms(x)
    support = np.flatnonzero(norms)
    residual = problem.residual(support, x[support])
    prior = (norms[support] / gamma[support]).sum() + gamma.sum() / hyperprior(problem)[1]
    return float(np.vdot(residual, residual) / 2 + prior)


def data_covariance(problem: Problem, variances: Array) -> Array:
    """A = I + G V G', the covariance of a column of the data when X_i ~ N(0, v_i I)."""
    scaled = problem.gain * np.repeat(np.sqrt(variances), problem.n_orient)
    return np.eye(len(scaled)) + scaled @ scaled.T
