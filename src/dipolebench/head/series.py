"""The loops behind patches: their centres, and the rows of a polynomial in a sparse matrix."""

import math

import numpy as np
from scipy import sparse

from dipolebench.arrays import Array
from dipolebench.jit import kernel

# Rows are computed into room for this many entries, as many at a time as would fit if they were full.
ROOM = 2**19
# Entries under this share of the next coefficient spread no further, which keeps a long series local.
ROUNDING = 1e-13


def series_rows(matrix: sparse.csr_array, coefficients: Array, rows: Array, least: float) -> sparse.csr_array:
    """Those `rows` of sum c_i matrix^i, with c_i >= 0, less the entries under the positive `least`.

    Each is computed on the few vertices that it reaches.
    """
    n, parts = matrix.shape[0], []
    step = ROOM // n + 1
    given = matrix.indptr.astype(np.uint32), matrix.indices.astype(np.uint32), matrix.data, coefficients
    scratch = np.zeros((2, n)), np.empty(n + 1, np.uint32), np.zeros(n, bool)
    values, columns = np.empty(step * n), np.empty(step * n, np.int32)
    counts, rows = np.zeros(len(rows) + 1, np.int32), rows.astype(np.uint32)
    for start in range(0, len(rows), step):
        block = rows[start : start + step]
        size = _horner(*given, block, least, *scratch, values, columns, counts[start + 1 :])
        parts.append((values[:size].copy(), columns[:size].copy()))
    data, indices = map(np.concatenate, zip(*parts, strict=True)) if parts[1:] else parts[0]
    return sparse.csr_array((data, indices, counts.cumsum(dtype=np.int32)), shape=(len(rows), n))


@kernel
def _horner(
    indptr: Array,
    indices: Array,
    data: Array,
    coefficients: Array,
    rows: Array,
    least: float,
    terms: Array,
    reached: Array,
    seen: Array,
    values: Array,
    columns: Array,
    counts: Array,
) -> int:
    """Repeat x <- x matrix + c_i e_row, from the last i. `terms` and `seen` start and end as zeros."""
    size = 0
    for row in range(len(rows)):
        reached[0], seen[rows[row]], count = rows[row], True, 1
        for i in range(len(coefficients) - 1, -1, -1):
            old, new = terms[1 - i % 2], terms[i % 2]
            for n in range(count):
                vertex = reached[n]
                value, old[vertex] = old[vertex], 0.0
                if math.fabs(value) > ROUNDING * coefficients[i]:
                    for entry in range(indptr[vertex], indptr[vertex + 1]):
                        other = indices[entry]
                        new[other] += value * data[entry]
                        reached[count] = other  # it stays only if it is new; a branch would be slower
                        count += not seen[other]
                        seen[other] = True
            new[rows[row]] += coefficients[i]
        for n in range(count):
            vertex = reached[n]
            if terms[0, vertex] >= least:
                values[size], columns[size] = terms[0, vertex], vertex
                size += 1
                counts[row] += 1
            terms[0, vertex], seen[vertex] = 0.0, False
    return size


@kernel
def farthest_points(points: Array, gaps: Array, chosen: Array) -> None:
    """After the first, choose each time the one of `points` (3, n) that is farthest from those before."""
    for i in range(1, len(chosen)):
        last, best = chosen[i - 1], 0
        x, y, z = points[0, last], points[1, last], points[2, last]
        for v in range(len(gaps)):
            gap = (points[0, v] - x) ** 2 + (points[1, v] - y) ** 2 + (points[2, v] - z) ** 2
            gaps[v] = gap if gap < gaps[v] else gaps[v]
        widest = 0.0
        for v in range(len(gaps)):
            if gaps[v] > widest:
                best, widest = v, gaps[v]
        chosen[i] = best
