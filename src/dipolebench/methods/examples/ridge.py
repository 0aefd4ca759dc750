"""An example of a method of your own. To use it, add "ridge.py:ridge" to `methods` in config.yaml."""

import numpy as np

from dipolebench import Estimate, Problem


def ridge(problem: Problem, *, snr: float = 3.0) -> Estimate:
    """A minimum norm with lead fields of unit length, regularised for an assumed amplitude `snr`."""
    gain = problem.whitener @ problem.lead_field  # (spatial modes, vertices)
    data = problem.whitener @ problem.mean  # (spatial modes, samples)
    lengths = np.linalg.norm(gain, axis=0)
    gain = gain / np.where(lengths > 0, lengths, 1)
    gram = gain @ gain.T
    gram += np.trace(gram) / len(gram) / snr**2 * np.eye(len(gram))
    currents = gain.T @ np.linalg.solve(gram, data)
    return Estimate(currents / np.where(lengths > 0, lengths, 1)[:, None])  # (vertices, samples) in A m
