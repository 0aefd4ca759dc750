"""Sparse Bayesian learning over single vertices, with the noise and the number of sources estimated."""

import numpy as np

from dipolebench.inversion.estimate import Estimate
from dipolebench.inversion.subspace import temporal_basis
from dipolebench.reduction.problem import Problem

MAX_SOURCES = 12


def sbl(problem: Problem, *, model_error: float = 0.05) -> Estimate:
    basis = temporal_basis(problem, "signal")
    data, gain = problem.whitener @ (problem.mean @ basis), problem.whitener @ problem.lead_field
    (u, p), power = data.shape, np.einsum("uv,uv->v", gain, gain)
    log_vertices = np.log(len(power))
    price = p / 2 + np.sqrt(p * log_vertices) + log_vertices

    def best_beside(others: list[int]) -> tuple[int, float]:
        span = np.linalg.qr(gain[:, others])[0]
        residual = data - span @ (span.T @ data)
        root = np.linalg.cholesky(residual.T @ residual + model_error * data.T @ data)
        left = power - np.sum((span.T @ gain) ** 2, axis=0)
        explained = np.sum((np.linalg.solve(root, residual.T) @ gain) ** 2, axis=0)
        share = np.divide(
            explained, left, np.zeros(len(left)), where=left > 1e-6 * power + 1e-12 * power.max()
        )
        return int(share.argmax()), -(u - len(others)) / 2 * np.log1p(-share.max())

    active: list[int] = []
    while len(active) < min(MAX_SOURCES, u // 2):
        vertex, evidence = best_beside(active)
        if evidence < price:
            break
        active.append(vertex)
        for _ in range(2 * len(active) - 2):
            active = [*active[1:], best_beside(active[1:])[0]]
    currents = np.zeros((len(power), p))
    currents[active] = np.linalg.lstsq(gain[:, active], data)[0]
    return Estimate(currents, basis=basis)
