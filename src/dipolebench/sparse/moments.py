"""Traditional uncertainty: the mean and covariance of the dense posterior."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from dipolebench.arrays import Array
from dipolebench.sparse.chain import Chain
from dipolebench.sparse.hierarchy import data_covariance
from dipolebench.sparse.problem import Problem


@dataclass(frozen=True, eq=False)
class Moments:
    """`mean` and `variance` are (locations, orientations, times).

    `covariance` is between the gain columns of the chosen locations, averaged over time samples.
    """

    mean: Array
    variance: Array
    covariance: Array


def posterior_moments(
    problem: Problem,
    chains: Sequence[Chain],
    locations: Sequence[int] | Array = (),
    *,
    courses: Array | None = None,
    max_draws: int = 2000,
) -> Moments:
    """Average the exact Gaussian moments of X given v over at most `max_draws` of the chains' draws of v.

    X | v has mean V G' A^-1 M and, at each time, covariance V - V G' A^-1 G V. If the columns of M are not
    times, `courses` (columns, times) are what each stands for.
    """
    for chain in chains:
        chain.check_belongs_to(problem)
    draws = np.concatenate([chain.variances for chain in chains])
    draws = draws[:: -(-len(draws) // max_draws)]
    data = problem.data if courses is None else problem.data @ courses
    d, t = problem.n_orient, data.shape[1]
    spread = np.ones(t) if courses is None else np.sum(courses**2, axis=0)
    chosen = (d * np.asarray(locations, int)[:, None] + np.arange(d)).ravel()
    mean, square = np.zeros((2, problem.gain.shape[1], t))
    products = np.zeros((len(chosen), len(chosen)))
    for draw in draws:
        prior = np.repeat(draw, d)
        whitener = np.linalg.inv(np.linalg.cholesky(data_covariance(problem, draw)))
        filters = prior[:, None] * (problem.gain.T @ whitener.T)
        x = filters @ (whitener @ data)
        mean += x
        square += x**2 + np.outer(prior - np.einsum("im,im->i", filters, filters), spread)
        within = np.diag(prior[chosen]) - filters[chosen] @ filters[chosen].T
        products += x[chosen] @ x[chosen].T / t + spread.mean() * within
    mean /= len(draws)
    variance = square / len(draws) - mean**2
    covariance = products / len(draws) - mean[chosen] @ mean[chosen].T / t
    return Moments(mean.reshape(-1, d, t), variance.reshape(-1, d, t), covariance)
