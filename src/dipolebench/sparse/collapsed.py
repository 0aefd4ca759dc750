"""The default sampler: Metropolis-Hastings on the hyperparameters, with X integrated out.

With v_i = gamma_i^2 u_i and A = I + G V G', the target is

    prior(gamma) prior(u) exp(-(t logdet A + tr(M' A^-1 M)) / 2).

A sampler that keeps X can only move a source by first making the fit much worse. Here the amplitudes follow
at no cost, so a source can grow, vanish or hop to a similar location in one move. Every move leaves the
target exactly invariant.
"""

import numpy as np
from scipy.linalg import blas

from dipolebench.arrays import Array
from dipolebench.jit import kernel
from dipolebench.sparse.hierarchy import data_covariance, hyperprior
from dipolebench.sparse.problem import Problem, block_norms

# The k-th most relevant location is visited in a step with probability at least this / (k orientations).
ALWAYS_VISITED = 12
# Gain columns updated together. More would speed up BLAS but slow down the updates among them.
CHUNK_COLUMNS = 48
# Moves in one visit. All of them together cost less than getting to the location.
MOVES = 12
# Hops proposed to each source in a step, the most sources that get them, and the locations within reach.
HOPS = 24
HOPPING_SOURCES = 8
NEIGHBOURS = 256
# A^-1 is kept current by low-rank updates; computing it afresh this often stops rounding error growing.
REFRESH_STEPS = 100
# A factor of det A below this is lost in rounding error, so the move that gives it is refused.
LEAST_PIVOT = 1e-10


@kernel
def _log_prior(gamma: float, u: float, shape: float, scale: float) -> float:
    """The density of (log gamma, log u)."""
    return shape * np.log(gamma * np.sqrt(u)) - gamma / scale - u / 2.0


@kernel
def _gather(table: Array, rows: Array, pair: Array) -> None:
    """From table = [P | Z], with P = G' A^-1 G and Z = G' A^-1 M, set `pair` to P and Z Z' on `rows`."""
    for a in range(len(rows)):
        for b in range(len(rows)):
            total = 0.0
            for k in range(len(table), table.shape[1]):
                total += table[rows[a], k] * table[rows[b], k]
            pair[0, a, b], pair[1, a, b] = table[rows[a], rows[b]], total


@kernel
def _log_likelihood_change(pair: Array, change: Array, t: int, work: Array) -> float:
    """The effect of adding `change` to the variances of the gathered columns, one after another."""
    n = len(change)
    for a in range(n):
        for b in range(n):
            work[0, a, b], work[1, a, b] = pair[0, a, b], pair[1, a, b]
    determinant, fit = 1.0, 0.0
    for j in range(n):
        pivot = 1.0 + change[j] * work[0, j, j]
        if not pivot > LEAST_PIVOT:
            return -np.inf
        c = change[j] / pivot
        determinant *= pivot
        fit += c * work[1, j, j]
        for a in range(j + 1, n):
            for b in range(j + 1, n):
                left, right = c * work[0, a, j], c * work[0, j, b]
                work[0, a, b] -= left * work[0, j, b]
                work[1, a, b] += left * (right * work[1, j, j] - work[1, j, b]) - right * work[1, a, j]
    return (fit - t * np.log(determinant)) / 2.0


@kernel
def _eliminate(table: Array, filters: Array, j: int, added: float) -> float:
    """Add to the variance of column j, and update the later rows. A^-1 loses the result times f_j f_j'."""
    factor = added / (1.0 + added * table[j, j])
    for row in range(j + 1, len(table)):
        share = factor * table[j, row]
        _subtract(table[row, j + 1 :], share, table[j, j + 1 :])
        _subtract(filters[row], share, filters[j])
    return factor


@kernel
def _subtract(row: Array, share: float, pivot: Array) -> None:
    for k in range(len(row)):
        row[k] -= share * pivot[k]


@kernel
def _visit(
    table: Array,
    filters: Array,
    factors: Array,
    state: Array,
    locations: Array,
    log_rates: Array,
    drawn: Array,
    shape: float,
    scale: float,
    threshold: float,
    rng: np.random.Generator,
) -> None:
    """Update state = (gamma, u) at each location in turn, and `_eliminate` its columns.

    A location above `threshold` is always visited and others at their rate, so given that it was chosen, its
    target has that probability as one more factor. If gammas were `drawn` from the prior beforehand, each is
    its location's only move.
    """
    d, t = len(table) // len(locations), table.shape[1] - len(table)
    pair, work, change = np.empty((2, d, d)), np.empty((2, d, d)), np.empty(d)
    rows = np.empty(d, np.int64)
    for place in range(len(locations)):
        i = locations[place]
        for a in range(d):
            rows[a] = place * d + a
        _gather(table, rows, pair)
        gamma, u = state[0, i], state[1, i]
        start = gamma**2 * u
        current = 0.0 if start > threshold else log_rates[i]
        for move in range(1 if len(drawn) else MOVES):
            if move % 4 == 0:  # From the prior, which then cancels.
                new_gamma = drawn[i] if len(drawn) else scale * rng.standard_gamma(shape)
                new_u, prior_change = 2.0 * rng.standard_gamma(shape / 2.0), 0.0
            else:  # A random walk at three scales, since strong sources have narrow posteriors.
                width = 6.0 / 3.0 ** (move % 4) / np.sqrt(shape)
                new_gamma = gamma * np.exp(width * rng.standard_normal())
                new_u = u * np.exp(width * rng.standard_normal())
                prior_change = _log_prior(new_gamma, new_u, shape, scale) - _log_prior(gamma, u, shape, scale)
            variance = new_gamma**2 * new_u
            for a in range(d):
                change[a] = variance - start
            proposed = _log_likelihood_change(pair, change, t, work)
            proposed += 0.0 if variance > threshold else log_rates[i]
            if np.exp(proposed - current + prior_change) > rng.random():
                gamma, u, current = new_gamma, new_u, proposed
        state[0, i], state[1, i] = gamma, u
        for j in range(place * d, place * d + d):
            factors[j] = _eliminate(table, filters, j, gamma**2 * u - start)


@kernel
def _hop_ratios(
    table: Array, state: Array, locations: Array, stretch: Array, shape: float, scale: float, threshold: float
) -> Array:
    """The log target ratio of exchanging the first location's state, times `stretch`, with each other's."""
    d, t = len(table) // len(locations), table.shape[1] - len(table)
    pair, work, change = np.empty((2, 2 * d, 2 * d)), np.empty((2, 2 * d, 2 * d)), np.empty(2 * d)
    rows, ratios = np.empty(2 * d, np.int64), np.empty(len(stretch))
    gamma, u = state[0, locations[0]], state[1, locations[0]]
    for k in range(len(stretch)):
        moved = gamma**2 * u * stretch[k] ** 3
        other = state[0, locations[k + 1]] ** 2 * state[1, locations[k + 1]]
        ratios[k] = -np.inf
        if other <= threshold < moved:  # Otherwise there would be no hop back.
            for a in range(d):  # Adding before taking away keeps the pivots large.
                rows[a], change[a] = (k + 1) * d + a, moved - other
                rows[d + a], change[d + a] = a, other - gamma**2 * u
            _gather(table, rows, pair)
            ratios[k] = _log_likelihood_change(pair, change, t, work) - _log_prior(gamma, u, shape, scale)
            ratios[k] += _log_prior(gamma * stretch[k], u * stretch[k], shape, scale)
    return ratios


class CollapsedSampler:
    """The state is (3, locations): gamma, u and the relevance, which sets how often a location is visited."""

    def __init__(self, problem: Problem, state: Array) -> None:
        self.problem, self.state = problem, state
        self.shape, self.scale = hyperprior(problem)
        n = problem.n_locations
        typical = self.shape**3 * self.scale**2
        # A "source" has a variance above what the prior gives to any of n locations. v^(1/9) is near normal.
        self.threshold = typical * (1 + np.sqrt(12 * np.log(n) / self.shape) / 9) ** 9
        self.attend(np.zeros(n))

        # Locations are alike if their fields are alike once the prior's background activity is whitened.
        whitener = np.linalg.inv(np.linalg.cholesky(data_covariance(problem, np.full(n, typical))))
        fields = (problem.gain.T @ whitener.T).reshape(problem.blocks.shape)
        fields /= block_norms(fields).clip(min=np.finfo(float).tiny)[:, None, None]
        self._fields = fields.astype(np.float32)
        self._neighbours: dict[int, Array] = {}
        self._precision = np.empty(0)
        self._steps = 0

    @staticmethod
    def start(problem: Problem, rng: np.random.Generator) -> Array:
        """A draw from the prior."""
        shape, scale = hyperprior(problem)
        n = problem.n_locations
        return np.stack([rng.gamma(shape, scale, n), rng.chisquare(shape, n), np.zeros(n)])

    def attend(self, correlations: Array) -> None:
        """Favour the locations that correlate with the residual of a first MM pass, as they decide the mode.

        Any fixed rates keep the target. Relevance is a running maximum, so the rates settle.
        """
        relevance = np.maximum(self.state[2], correlations, out=self.state[2])
        rank = np.empty(len(relevance))
        rank[np.argsort(-relevance, kind="stable")] = np.arange(1, len(rank) + 1)
        self.log_rates = np.log(ALWAYS_VISITED / self.problem.n_orient / rank).clip(max=0)

    @property
    def gamma(self) -> Array:
        return self.state[0]

    def variances(self, rng: np.random.Generator) -> Array:
        return self._variances(slice(None))

    def step(self, rng: np.random.Generator, warmth: float = 1.0) -> None:
        """Advance the chain. `warmth` rises from 0 to 1 in the burn-in, and fades the data in."""
        if self._steps % REFRESH_STEPS == 0:
            covariance = data_covariance(self.problem, self._variances(slice(None)))
            root = np.linalg.inv(np.linalg.cholesky(covariance))
            self._precision = np.asfortranarray(root.T @ root)
        self._steps += 1
        # Sources then appear one by one, strongest first, and have time to find their place.
        data = self.problem.data * warmth**2

        # Every location is offered a draw from the prior. Where neither that nor its present gamma can make
        # it active the offer is declined unseen, which is as likely both ways.
        drawn = rng.gamma(self.shape, self.scale, len(self.gamma))
        can_be_active = np.maximum(drawn, self.gamma) * self.state[2] > 1
        self._sweep(can_be_active, np.zeros(len(drawn)), drawn, data, rng)
        is_source = self._variances(slice(None)) > self.threshold
        chosen = is_source | (-rng.standard_exponential(len(is_source)) < self.log_rates)
        order = self._sweep(chosen, self.log_rates, drawn[:0], data, rng)
        sources = np.sort(order[self._variances(order) > self.threshold])
        for source in rng.permutation(sources)[:HOPPING_SOURCES]:
            self._hop(int(source), data, rng)

    def _sweep(
        self, chosen: Array, log_rates: Array, drawn: Array, data: Array, rng: np.random.Generator
    ) -> Array:
        """`_visit` the `chosen` locations in a random order, and return that."""
        order, size = rng.permutation(np.flatnonzero(chosen)), CHUNK_COLUMNS // self.problem.n_orient
        for start in range(0, len(order), size):
            locations = order[start : start + size]
            filters, table = self._table(locations, data)
            factors, prior = np.empty(len(table)), (self.shape, self.scale, self.threshold)
            _visit(table, filters, factors, self.state, locations, log_rates, drawn, *prior, rng)
            self._absorb(filters, factors)
        return order

    def _hop(self, source: int, data: Array, rng: np.random.Generator) -> None:
        """Propose HOPS times to move one source to a similar location. Proposals are judged in batches."""
        d, left = self.problem.n_orient, HOPS if self.problem.n_locations > 1 else 0
        while left:
            neighbours = self._similar(source)
            batch = min(left, HOPS // 2)
            # Rank k, from 1, has probability proportional to log(1 + 1 / k).
            ranks = ((len(neighbours) + 1) ** rng.random(batch)).astype(int)
            locations = np.append(source, neighbours[ranks - 1])
            stretch = np.exp(rng.standard_normal(batch) / (3 * np.sqrt(self.shape)))
            filters, table = self._table(locations, data)
            ratios = _hop_ratios(
                table, self.state, locations, stretch, self.shape, self.scale, self.threshold
            )
            # Delayed acceptance: the way back is only looked up for a hop that the target allows.
            for k in np.flatnonzero(ratios > -rng.standard_exponential(batch)):
                goal = int(locations[k + 1])
                back = np.flatnonzero(self._similar(goal) == source) + 1
                if back.size and rng.random() * np.log1p(1 / ranks[k]) < np.log1p(1 / back[0]):
                    both, rows = np.array([goal, source]), np.r_[(k + 1) * d : (k + 2) * d, :d]
                    before = self._variances(both)
                    self.state[:2, both] = self.state[:2, both[::-1]] * [stretch[k], 1.0]
                    filters, table = filters[rows], np.ascontiguousarray(table[np.ix_(rows, rows)])
                    added = enumerate(np.repeat(self._variances(both) - before, d))
                    self._absorb(filters, np.array([_eliminate(table, filters, j, a) for j, a in added]))
                    source, batch = goal, int(k) + 1
                    break
            left -= batch

    def _similar(self, location: int) -> Array:
        """The other locations whose fields are most like this one's, the most alike first."""
        if location not in self._neighbours:
            n, d, m = self._fields.shape
            products = self._fields.reshape(-1, m) @ self._fields[location].T
            distance = -block_norms(products.reshape(n, d, d))
            distance[location] = np.inf
            count = min(NEIGHBOURS, n - 1)
            nearest = np.argpartition(distance, count)[:count]
            self._neighbours[location] = nearest[np.argsort(distance[nearest], kind="stable")]
        return self._neighbours[location]

    def _variances(self, locations: Array | slice) -> Array:
        return self.state[0, locations] ** 2 * self.state[1, locations]

    def _table(self, locations: Array, data: Array) -> tuple[Array, Array]:
        """G' A^-1 and [G' A^-1 G | G' A^-1 M] for some locations."""
        rows = self.problem.rows(locations)
        filters = rows @ self._precision.T
        return filters, np.concatenate([filters @ rows.T, filters @ data], axis=1)

    def _absorb(self, filters: Array, factors: Array) -> None:
        """Update A^-1 with what `_eliminate` gave for some columns."""
        weighted = factors[:, None] * filters
        blas.dgemm(-1.0, filters.T, weighted.T, beta=1.0, c=self._precision, trans_b=True, overwrite_c=True)
