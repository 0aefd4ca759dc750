"""The paper's spatial and temporal accuracy indices, and recall."""

import itertools

import numpy as np

from dipolebench.arrays import Array
from dipolebench.head.mesh import Mesh
from dipolebench.reduction.problem import Problem
from dipolebench.scoring.peaks import find_peaks, image
from dipolebench.solvers.estimate import Estimate

SEARCH_SIZES_MM = np.geomspace(3, 30, 10)


def ppv_curves(sizes: Array, distances_mm: Array) -> Array:
    """The share of true positives, by size, among the first k peaks: (search sizes, peaks).

    `sizes` are the peaks' values in falling order, `distances_mm` how far each is from the nearest source.
    """
    return np.cumsum(sizes * (distances_mm <= SEARCH_SIZES_MM[:, None]), axis=1) / np.cumsum(sizes)


def spatial_accuracy(values: Array, mesh: Mesh, distances_mm: Array) -> tuple[Array, Array]:
    """SAI and recall of an image, given each source's distance from each vertex (sources, vertices)."""
    peaks = find_peaks(values, mesh)
    if not len(peaks):
        return np.zeros(len(SEARCH_SIZES_MM)), np.zeros(len(SEARCH_SIZES_MM))
    gaps = distances_mm[:, peaks]
    return ppv_curves(values[peaks], gaps.min(axis=0)).mean(axis=1), recall(gaps)


def recall(gaps_mm: Array) -> Array:
    """The share of k sources matched one to one with the k largest peaks; `gaps_mm` is (sources, peaks)."""
    k = len(gaps_mm)
    square = np.full((k, k), np.inf)
    square[:, : gaps_mm.shape[1]] = gaps_mm[:, :k]
    matchings = square[np.arange(k), list(itertools.permutations(range(k)))]
    return (matchings <= SEARCH_SIZES_MM[:, None, None]).mean(axis=2).max(axis=1)


def temporal_accuracy(data: Array, lead_field: Array, currents: Array, distances_mm: Array) -> Array:
    """R^2 of `data` (spatial modes, temporal modes) predicted from the vertices within each search size.

    `distances_mm` is each vertex's distance from the nearest source. One temporal mode has no variance
    about its mean, so R^2 is NaN.
    """
    if data.shape[1] < 2:
        return np.full(len(SEARCH_SIZES_MM), np.nan)
    near = np.flatnonzero(distances_mm <= SEARCH_SIZES_MM[-1])
    near = near[np.argsort(distances_mm[near])]
    ends = np.searchsorted(distances_mm[near], SEARCH_SIZES_MM, side="right")
    fields, amplitudes = lead_field.T[near], currents[near]
    shells = np.empty((len(ends), *data.shape))
    for shell, (a, b) in zip(shells, itertools.pairwise([0, *ends.tolist()]), strict=True):
        np.dot(fields[a:b].T, amplitudes[a:b], out=shell)
    shells[0] -= data
    errors = np.tri(len(ends)) @ shells.reshape(len(ends), -1)
    return 1 - np.vecdot(errors, errors) / np.sum((data - data.mean(axis=1, keepdims=True)) ** 2)


def score(estimate: Estimate, problem: Problem, sources_mm: Array) -> dict[str, Array]:
    """`sai`, `tai` and `recall` at each search size, and `free_energy`."""
    distances = problem.mesh.distances_mm(sources_mm)
    values = image(estimate.currents)
    sai, found = spatial_accuracy(values, problem.mesh, distances)
    currents, basis, modes = estimate.currents, estimate.basis, problem.temporal_modes
    if basis is not modes:
        currents = currents @ (modes if basis is None else basis.T @ modes)
    nearest = np.where(values > 0, distances.min(axis=0), np.inf)  # a vertex without current predicts nothing
    tai = temporal_accuracy(problem.reduced_mean, problem.lead_field, currents, nearest)
    return {"sai": sai, "tai": tai, "recall": found, "free_energy": np.array(estimate.free_energy)}
