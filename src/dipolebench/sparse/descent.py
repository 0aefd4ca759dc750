"""Weighted MxNE on a few locations, from their Gram matrix.

The problem is min ||M - G X||^2 / 2 + sum w_i ||X_i||. In these kernels `gram` is G'G, `target` is G'M,
`energy` is ||M||^2, `z` is G'(M - G X), and location i owns rows i d to (i + 1) d of each.

Coordinate descent finds the support, but crawls when columns are as alike as those of neighbouring
dipoles. So each sweep is followed by a Newton step, which does not mind.
"""

import numpy as np

from dipolebench.arrays import Array
from dipolebench.jit import kernel

# Tens of steps are the rule. This only ends a solve whose tolerance is below rounding error.
MAX_STEPS = 500
# Duplicate columns make the Hessian singular; its diagonal is raised by this share.
RIDGE = 1e-9
# A Newton step is tried at this many lengths, each a third of the last.
BACKTRACKS = 4
# Changes of the objective below this share of the penalty are rounding error.
ROUNDING = 1e-14
# Rows eliminated at once in an inversion: enough for a matrix product to run at full speed.
PIVOT_BLOCK = 24


@kernel
def _inner(a: Array, b: Array, start: int, stop: int) -> float:
    """The inner product of rows start to stop of two matrices."""
    total = 0.0
    for row in range(start, stop):
        for k in range(a.shape[1]):
            total += a[row, k] * b[row, k]
    return total


@kernel
def _norm(x: Array, i: int, d: int) -> float:
    return np.sqrt(_inner(x, x, i * d, i * d + d))


@kernel
def _pivot(a: Array, p: int) -> None:
    """One Gauss-Jordan step in place. All n invert `a`; one leaves the Schur complement around p."""
    row = np.empty(len(a))
    scale = 1.0 / a[p, p]
    a[p, p] = 1.0
    for k in range(len(a)):
        row[k] = a[p, k] * scale
        a[p, k] = row[k]
    for j in range(len(a)):
        if j != p:
            factor = a[j, p]
            a[j, p] = 0.0
            for k in range(len(a)):
                a[j, k] -= factor * row[k]


@kernel
def _invert(a: Array) -> None:
    """Invert a positive definite matrix in place, by Gauss-Jordan steps on blocks, which BLAS can do."""
    n = len(a)
    for start in range(0, n, PIVOT_BLOCK):
        size = min(PIVOT_BLOCK, n - start)
        corner, rows, columns = np.empty((size, size)), np.empty((size, n)), np.empty((n, size))
        for j in range(size):
            for k in range(n):
                rows[j, k] = a[start + j, k]
            for k in range(size):
                corner[j, k], rows[j, start + k] = rows[j, start + k], j == k
        for k in range(n):
            for j in range(size):
                columns[k, j], a[k, start + j] = a[k, start + j], 0.0
        for p in range(size):
            _pivot(corner, p)
        rows = np.dot(corner, rows)
        update = np.dot(columns, rows)
        for j in range(n):
            for k in range(n):
                a[j, k] -= update[j, k]
        for j in range(size):
            for k in range(n):
                a[start + j, k] = rows[j, k]


@kernel
def _sweep(gram: Array, z: Array, x: Array, weights: Array, lipschitz: Array, d: int) -> None:
    """One proximal step at each location in turn, keeping z current."""
    t = x.shape[1]
    change = np.empty((d, t))
    for i in range(len(weights)):
        square = 0.0
        for a in range(d):
            for k in range(t):
                change[a, k] = lipschitz[i] * x[i * d + a, k] + z[i * d + a, k]
                square += change[a, k] ** 2
        shrink = 0.0
        if square > weights[i] ** 2:
            shrink = (1.0 - weights[i] / np.sqrt(square)) / lipschitz[i]
        elif _norm(x, i, d) == 0.0:
            continue
        for a in range(d):
            row = i * d + a
            for k in range(t):
                new = shrink * change[a, k]
                change[a, k] = new - x[row, k]
                x[row, k] = new
            for other in range(len(z)):
                factor = gram[row, other]
                for k in range(t):
                    z[other, k] -= factor * change[a, k]


@kernel
def _ridge_fit(gram: Array, target: Array, rows: Array, root: Array) -> tuple[Array, Array]:
    """B = (I + S^1/2 G'G S^1/2)^-1 and Y = B S^1/2 G'M on `rows`, where `root` is the diagonal of S^1/2."""
    n = len(rows)
    b = np.empty((n, n))
    scaled = np.empty((n, target.shape[1]))
    for j in range(n):
        for k in range(n):
            b[j, k] = root[j] * root[k] * gram[rows[j], rows[k]]
        b[j, j] += 1.0
        for k in range(target.shape[1]):
            scaled[j, k] = root[j] * target[rows[j], k]
    _invert(b)
    return b, np.dot(b, scaled)


@kernel
def _bounded_step(hessian: Array, gradient: Array) -> Array:
    """Walk to the minimum of a quadratic, holding each coordinate that reaches -1 on the way."""
    n = len(gradient)
    _invert(hessian)
    step, goal = np.empty(n), np.empty(n)
    for i in range(n):
        step[i] = goal[i] = 0.0
        for j in range(n):
            goal[i] -= hessian[i, j] * gradient[j]
    for _ in range(n):
        length, first = 1.0, -1
        for i in range(n):
            if goal[i] < -1.0 and step[i] + 1.0 < length * (step[i] - goal[i]):
                length, first = (step[i] + 1.0) / (step[i] - goal[i]), i
        if first < 0:
            break
        pull = (goal[first] + 1.0) / hessian[first, first]
        for i in range(n):
            step[i] += length * (goal[i] - step[i])
            if step[i] > -1.0 or goal[i] != -1.0:
                goal[i] -= pull * hessian[i, first]
        step[first] = goal[first] = -1.0
        _pivot(hessian, first)
    return goal


@kernel
def _newton(gram: Array, target: Array, z: Array, x: Array, weights: Array, d: int) -> None:
    """Take a Newton step on the support, if it lowers the objective.

    With s_i = ||X_i|| / w_i the problem is to minimise tr(M' (I + G S G')^-1 M) / 2 + sum w_i^2 s_i / 2
    over s >= 0: smooth and convex, with one unknown a location. The step is in the relative change of s.
    """
    t = x.shape[1]
    rows, root = np.empty(len(x), np.int64), np.empty(len(x))
    n = 0
    for row in range(len(x)):
        if _norm(x, row // d, d) > 0.0:
            rows[n], root[n] = row, np.sqrt(_norm(x, row // d, d) / weights[row // d])
            n += 1
    if n == 0:
        return
    rows = rows[:n]
    b, y = _ridge_fit(gram, target, rows, root)
    hessian, gradient = np.empty((n // d, n // d)), np.empty(n // d)
    for i in range(n // d):
        gradient[i] = 0.5 * ((weights[rows[i * d] // d] * root[i * d]) ** 2 - _norm(y, i, d) ** 2)
        for j in range(i + 1):
            total = 0.0
            for p in range(i * d, i * d + d):
                for q in range(j * d, j * d + d):
                    product = 0.0
                    for k in range(t):
                        product += y[p, k] * y[q, k]
                    total += ((p == q) - b[p, q]) * product
            hessian[i, j] = hessian[j, i] = total
        hessian[i, i] *= 1.0 + RIDGE
    step = _bounded_step(hessian, gradient)

    new_root, change, columns = np.empty(n), np.empty((n, t)), np.empty((len(x), n))
    for row in range(len(x)):
        for j in range(n):
            columns[row, j] = gram[row, rows[j]]
    length = 1.0
    for _ in range(BACKTRACKS):
        for j in range(n):
            share = 1.0 + length * step[j // d]
            new_root[j] = root[j] * np.sqrt(share) if share > 0.0 else 0.0
        y = _ridge_fit(gram, target, rows, new_root)[1]
        for j in range(n):
            for k in range(t):
                y[j, k] *= new_root[j]
                change[j, k] = y[j, k] - x[rows[j], k]
        z_change = np.dot(columns, change)
        rise = penalty = 0.0
        for j in range(n):
            for k in range(t):
                rise += change[j, k] * (0.5 * z_change[rows[j], k] - z[rows[j], k])
        for j in range(n // d):
            i = rows[j * d] // d
            penalty += weights[i] * _norm(x, i, d)
            rise += weights[i] * (_norm(y, j, d) - _norm(x, i, d))
        if rise <= ROUNDING * penalty:
            for j in range(n):
                for k in range(t):
                    x[rows[j], k] = y[j, k]
            for row in range(len(z)):
                for k in range(t):
                    z[row, k] -= z_change[row, k]
            return
        length /= 3.0


@kernel
def descend(
    gram: Array, target: Array, energy: float, x: Array, weights: Array, lipschitz: Array, tolerance: float
) -> float:
    """Improve `x` in place until the duality gap is under `tolerance` times the objective. Return the gap."""
    d = len(x) // len(weights)
    z = np.dot(gram, x)
    for row in range(len(z)):
        for k in range(z.shape[1]):
            z[row, k] = target[row, k] - z[row, k]
    for step in range(MAX_STEPS):
        # The dual point is the residual times `feasible`.
        feasible, penalty, explained, misfit = 1.0, 0.0, 0.0, energy
        for i in range(len(weights)):
            if _norm(z, i, d) * feasible > weights[i]:
                feasible = weights[i] / _norm(z, i, d)
            penalty += weights[i] * _norm(x, i, d)
            explained += _inner(x, z, i * d, i * d + d)
            misfit -= _inner(x, target, i * d, i * d + d)
        misfit = abs(misfit - explained) / 2.0
        gap = (1.0 - feasible) ** 2 * misfit + penalty - feasible * explained
        if gap <= tolerance * (misfit + penalty) or step == MAX_STEPS - 1:
            break
        _sweep(gram, z, x, weights, lipschitz, d)
        _newton(gram, target, z, x, weights, d)
    return abs(gap)


@kernel
def reweight(
    gram: Array,
    target: Array,
    energy: float,
    x: Array,
    lam: float,
    lipschitz: Array,
    tolerance: float,
    passes: int,
    settled: float,
) -> float:
    """Run MM passes on `x` in place until no weight changes by the share `settled`. Return the last gap."""
    d = len(x) // len(lipschitz)
    weights = np.empty(len(lipschitz))
    gap = 0.0
    for done in range(passes):
        moving = done == 0
        for i in range(len(weights)):
            norm = _norm(x, i, d)
            # A finite stand-in for infinity keeps a zero block at zero and its penalty a number.
            weight = lam / (2.0 * np.sqrt(norm)) if norm > 0.0 else 1e150
            moving = moving or abs(weight - weights[i]) > settled * weight
            weights[i] = weight
        if not moving:
            break
        gap = descend(gram, target, energy, x, weights, lipschitz, tolerance)
    return gap
