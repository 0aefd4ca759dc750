"""Whether what a method reports is there: false sources, the ROC area, and the coverage of stated radii."""

import itertools

import numpy as np

from dipolebench.arrays import Array
from dipolebench.scoring.accuracy import SEARCH_SIZES_MM


def false_sources(gaps_mm: Array) -> Array:
    """At each search size, how many reported sources are left once each true one has taken one within it.

    `gaps_mm` is (true sources, reported sources). By Hall's theorem, as many true sources stay unpaired as
    the most by which a set of them outnumbers the reported ones in its reach.
    """
    (k, n), near = gaps_mm.shape, gaps_mm <= SEARCH_SIZES_MM[:, None, None]
    sets = np.array(list(itertools.product([False, True], repeat=k)))
    unpaired = np.max(sets.sum(axis=1) - (sets @ near).sum(axis=2), axis=1)
    return (n - k + unpaired).astype(float)


def roc_area(image: Array, distances_mm: Array) -> Array:
    """At each search size, the area under the curve of sources found against empty cortex marked.

    As a threshold on the `image` falls, a source is found once any vertex within the search size passes it,
    or its nearest. A vertex is empty if it is further from every source. Ties count half.
    `distances_mm` is (sources, vertices).
    """
    reach = np.maximum(SEARCH_SIZES_MM[:, None], distances_mm.min(axis=1))  # (search sizes, sources)
    around = np.flatnonzero((distances_mm <= reach[-1][:, None]).any(axis=0))
    near, values, ranked = distances_mm[:, around] <= reach[:, :, None], image[around], np.sort(image)
    heights, taken = np.max(near * values, axis=2), near.any(axis=1)
    below = (ranked.searchsorted(heights) + ranked.searchsorted(heights, "right")) / 2
    below -= np.vecdot((np.sign(heights[:, :, None] - values) + 1) / 2, taken[:, None])
    empty = len(image) - taken.sum(axis=1)
    return np.divide(below.mean(axis=1), empty, np.full(len(empty), np.nan), where=empty > 0)


def coverage(gaps_mm: Array, radii_mm: Array) -> float:
    """The share of the stated radii (reported sources,) that hold a true source; NaN if none is stated."""
    stated = np.isfinite(radii_mm)
    return float(np.mean(gaps_mm.min(axis=0)[stated] <= radii_mm[stated])) if stated.any() else np.nan
