"""The hierarchical model whose full-MAP iteration is irMxNE.

    p(X_i | gamma_i) ~ gamma_i^-q exp(-||X_i|| / gamma_i),    gamma_i ~ Gamma(shape q + 1, scale 4 / lam^2)

The first is a mixture of Gaussians: X_i ~ N(0, v_i I), with v_i / gamma_i^2 ~ chi-square(q + 1).
"""

import numpy as np

from dipolebench.arrays import Array
from dipolebench.sparse.problem import Problem


def hyperprior(problem: Problem) -> tuple[float, float]:
    """The shape and scale of gamma's distribution. This shape cancels the posterior's logarithms."""
    return problem.block_size + 1.0, 4 / problem.lam**2


def data_covariance(problem: Problem, variances: Array) -> Array:
    """A = I + G V G', the covariance of a column of the data when X_i ~ N(0, v_i I)."""
    scaled = problem.gain * np.repeat(np.sqrt(variances), problem.n_orient)
    return np.eye(len(scaled)) + scaled @ scaled.T
