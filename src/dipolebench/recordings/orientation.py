"""Axes for sources in a volume, where no cortical normal says which way they point."""

from dataclasses import replace

import numpy as np

from dipolebench.reduction.problem import Problem
from dipolebench.solvers.beamformer import inverse_root

# A direction with less than this share of a location's lead-field power is silent, like a radial one in MEG.
SILENT = 1e-6


def aligned(problem: Problem) -> Problem:
    """Turn each location's three axes so that the first has the largest pseudo-Z.

    Methods give each column its own variance, which suits a dipole only if it lies along an axis.
    """
    blocks = problem.lead_field.T.reshape(-1, 3, len(problem.mean))
    power, axes = np.linalg.eigh(blocks @ blocks.mT)
    audible = power > SILENT * power[:, -1:]
    to_unit = axes * np.divide(1, np.sqrt(np.abs(power)), np.zeros_like(power), where=audible)[:, None]
    whitened = to_unit.mT @ blocks @ inverse_root(problem).T
    cost = whitened @ whitened.mT
    cost += (2 * np.trace(cost, axis1=1, axis2=2)[:, None] * ~audible)[:, None] * np.eye(3)
    # The least cost comes first and silent directions, which are zero, last.
    rotations = np.linalg.qr(to_unit @ np.linalg.eigh(cost)[1])[0]
    lead_field = (rotations.mT @ blocks).reshape(-1, len(problem.mean)).T
    return replace(problem, model=replace(problem.model, lead_field=lead_field, memo={}))
