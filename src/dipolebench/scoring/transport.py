"""Optimal transport from many vertices to a few sources, by successive shortest paths between the sources.

A general solver takes longer than most inversions do.
"""

import heapq

import numpy as np

from dipolebench.arrays import Array
from dipolebench.jit import kernel

# Shares of the whole mass, and of the largest cost, under this are rounding error.
ROUNDING = 1e-12


def earth_movers_distance(masses: Array, source_masses: Array, distances_mm: Array) -> float:
    """The least mean distance over which `masses` (vertices,) move to the sources, in their shares."""
    if len(distances_mm) == 1:
        return float(distances_mm[0] @ masses / masses.sum())
    used = np.flatnonzero(masses)
    costs = np.ascontiguousarray(distances_mm[:, used], float)
    flows = (costs.argmin(axis=0) == np.arange(len(costs))[:, None]) * (masses[used] / masses.sum())
    _balance(flows, flows.sum(axis=1) - source_masses / source_masses.sum(), costs)
    return float(np.vdot(flows, costs))


@kernel
def _balance(flows: Array, excess: Array, costs: Array) -> None:
    """Hand on each source's `excess` most cheaply. `flows` (sources, vertices) start at the nearest."""
    k, n = costs.shape
    # Heap a k + b: the vertices that feed a, by what it costs to turn them to b. It is empty if b is a.
    heaps = [
        [
            (costs[pair % k, v] - costs[pair // k, v], v)
            for v in range(n * (pair % (k + 1) > 0))
            if flows[pair // k, v] > 0
        ]
        for pair in range(k * k)
    ]
    for heap in heaps:
        heapq.heapify(heap)
    slack, length, before = ROUNDING * costs.max(), np.empty(k), np.empty(k, np.int64)
    while excess.max() > ROUNDING and excess.min() < -ROUNDING:
        start, end = excess.argmax(), excess.argmin()
        length[:] = np.inf
        length[start] = 0
        for _ in range(k - 1):  # Bellman-Ford
            for pair, heap in enumerate(heaps):
                a, b = pair // k, pair % k
                while len(heap) and flows[a, heap[0][1]] <= 0:
                    heapq.heappop(heap)
                if len(heap) and b != start and length[a] + heap[0][0] < length[b] - slack:
                    length[b], before[b] = length[a] + heap[0][0], a

        amount, b = min(excess[start], -excess[end]), end
        while b != start:
            a = before[b]
            amount, b = min(amount, flows[a, heaps[a * k + b][0][1]]), a
        b = end
        while b != start:
            a = before[b]
            v = heaps[a * k + b][0][1]
            if flows[b, v] <= 0:
                for c in range(k):
                    heapq.heappush(heaps[b * k + c], (costs[c, v] - costs[b, v], v))
            flows[a, v] -= amount
            flows[b, v] += amount
            b = a
        excess[start] -= amount
        excess[end] += amount
