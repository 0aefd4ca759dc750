"""The paper's spatial and temporal accuracy indices, and recall."""

import itertools

import numpy as np

from dipolebench.arrays import Array
from dipolebench.scoring.peaks import pairings

SEARCH_SIZES_MM = np.geomspace(3, 30, 10)


def ppv_curves(sizes: Array, distances_mm: Array) -> Array:
    """The share of true positives, by size, among the first k peaks: (search sizes, peaks).

    `sizes` are the peaks' values in falling order, `distances_mm` how far each is from the nearest source.
    """
    return np.cumsum(sizes * (distances_mm <= SEARCH_SIZES_MM[:, None]), axis=1) / np.cumsum(sizes)


def spatial_accuracy(sizes: Array, distances_mm: Array) -> Array:
    """The SAI at each search size, from the arguments of `ppv_curves`."""
    return ppv_curves(sizes, distances_mm).mean(axis=1) if len(sizes) else np.zeros(len(SEARCH_SIZES_MM))


def recall(gaps_mm: Array) -> Array:
    """The share of k sources matched one to one with the k largest peaks; `gaps_mm` is (sources, peaks)."""
    matchings = pairings(gaps_mm, np.inf)[1]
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
