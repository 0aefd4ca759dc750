"""How far apart source configurations are."""

import numpy as np

from dipolebench.arrays import Array
from dipolebench.sparse.modes import ModeAnalysis


def distance_mm(positions_mm: Array, first: Array, second: Array) -> float:
    """The mean of two mean distances: from each location of one set to the other set, and the reverse.

    So a missed source and a spurious one both count. It is infinite if a set is empty.
    """
    if not (len(first) and len(second)):
        return np.inf
    distances = np.linalg.norm(positions_mm[first, None] - positions_mm[second], axis=2)
    return float(distances.min(axis=0).mean() + distances.min(axis=1).mean()) / 2


def spread_mm(positions_mm: Array, analysis: ModeAnalysis) -> float:
    """The ambiguity: the mean distance between two modes, taken from different chains.

    Unlike a count of modes, it does not grow with the chains' length. Empty modes are left out.
    """
    supports, visits = [mode.support for mode in analysis.modes], analysis.visits
    distances = np.array(
        [
            distance_mm(positions_mm, supports[a], supports[b])
            for chain in range(1, len(visits))
            for a, b in zip(visits[chain - 1], visits[chain], strict=False)
        ]
    )
    finite = distances[np.isfinite(distances)]
    return float(finite.mean()) if len(finite) else 0.0
