"""The blocked Gibbs sampler of Bekhti et al. (2018): slice-within-Gibbs for X, accept-reject for gamma.

It is exact, but at the size of an M/EEG problem it stays with the first strong sources that it finds.
"""

import numpy as np

from dipolebench.arrays import Array
from dipolebench.jit import kernel
from dipolebench.sparse.hierarchy import hyperprior
from dipolebench.sparse.problem import Problem, block_norms

# The published settings: two rounds of (X, gamma) for a mode, each with one sweep of one slice step.
ROUNDS = 2


@kernel
def draw_gamma(norm: float, scale: float, rng: np.random.Generator) -> float:
    """Draw from the density exp(-norm / gamma - gamma / scale), which is log-concave.

    The envelope is flat between the two points where the log density is 1 below its peak, and beyond them
    follows the line from the peak through each.
    """
    mode = np.sqrt(scale * norm)
    above = scale / 2.0 + np.sqrt(scale * (mode + scale / 4.0))
    below = mode * above / (mode + above)
    while True:
        reach = above if rng.random() * (above + below) < above else -below
        if rng.random() * (1.0 + np.exp(-1.0)) < 1.0:
            distance, envelope = rng.random(), 0.0
        else:
            distance = envelope = 1.0 + rng.standard_exponential()
        gamma = mode + reach * distance
        if gamma > 0.0 and (gamma - mode) ** 2 / (scale * gamma) - envelope < rng.standard_exponential():
            return gamma


@kernel
def draw_truncated(a: float, b: float, limit: float, rng: np.random.Generator) -> float:
    """Draw from the density exp(-a x^2 / 2 + b x) on [-limit, limit], by rejection."""
    pull = abs(b)
    peak = limit if pull >= a * limit else pull / a
    slope = pull - a * peak
    while True:
        if slope > np.sqrt(a):  # Far in the tail: the tangent at the nearer end is the envelope.
            x = limit + np.log1p(rng.random() * np.expm1(-2.0 * slope * limit)) / slope
            shortfall = a * (limit - x) ** 2 / 2.0
        elif a * limit**2 < 1.0:
            x = limit * (2.0 * rng.random() - 1.0)
            shortfall = (peak - x) * (pull - a * (peak + x) / 2.0)
        else:
            x = pull / a + rng.standard_normal() / np.sqrt(a)
            shortfall = 0.0
        if abs(x) <= limit and shortfall <= rng.standard_exponential():
            return x if b >= 0.0 else -x


@kernel
def _round(
    blocks: Array, residual: Array, state: Array, order: Array, scale: float, rng: np.random.Generator
) -> None:
    """Update each coefficient, then each gamma. `residual` is (times, channels) and is kept current."""
    t, m = residual.shape
    for i in order:
        square = 0.0
        for entry in range(1, len(state)):
            square += state[entry, i] ** 2
        for entry in range(1, len(state)):
            j, k = (entry - 1) // t, (entry - 1) % t
            old = state[entry, i]
            a = b = 0.0
            for row in range(m):
                a += blocks[i, j, row] ** 2
                b += blocks[i, j, row] * residual[k, row]
            rise = state[0, i] * rng.standard_exponential()
            limit = np.sqrt(old**2 + rise * (2.0 * np.sqrt(abs(square)) + rise))
            new = draw_truncated(a, b + a * old, limit, rng)
            state[entry, i] = new
            square += new**2 - old**2
            for row in range(m):
                residual[k, row] -= (new - old) * blocks[i, j, row]
        # Only this block depends on gamma_i, so drawing it now is the same as drawing it after the sweep.
        state[0, i] = draw_gamma(np.sqrt(abs(square)), scale, rng)


class GibbsSampler:
    """The state is (1 + q, locations): gamma, then the coefficients."""

    def __init__(self, problem: Problem, state: Array) -> None:
        self.problem, self.state = problem, state

    @staticmethod
    def start(problem: Problem, rng: np.random.Generator) -> Array:
        """X = 0 and gamma = 1 / lam."""
        state = np.zeros((1 + problem.block_size, problem.n_locations))
        state[0] = 1 / problem.lam
        return state

    @property
    def gamma(self) -> Array:
        return self.state[0]

    def variances(self, rng: np.random.Generator) -> Array:
        """A draw of v given X and gamma."""
        return 1 / rng.wald(1 / (self.gamma * block_norms(self._x)), 1 / self.gamma**2)

    def attend(self, correlations: Array) -> None:
        """Do nothing: each sweep visits every location."""

    def step(self, rng: np.random.Generator, warmth: float = 1.0) -> None:
        """Advance the chain. The burn-in is no different from the rest."""
        problem = self.problem
        residual = np.ascontiguousarray(problem.residual(np.arange(problem.n_locations), self._x).T)
        for _ in range(ROUNDS):
            order = rng.permutation(problem.n_locations)
            _round(problem.blocks, residual, self.state, order, hyperprior(problem)[1], rng)

    @property
    def _x(self) -> Array:
        return self.state[1:].T.reshape(self.problem.n_locations, self.problem.n_orient, -1)
