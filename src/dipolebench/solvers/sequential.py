"""Add, move and delete sources one at a time, each by its evidence given the others.

The data are Y = A X + E (spatial modes, temporal modes). The rows of E share an unknown covariance over the
temporal modes, which takes up noise of any level and colour, and model error, which follows the sources'
own courses. A source is a point, or is blurred over its neighbourhood if the evidence prefers that.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from dipolebench.arrays import Array
from dipolebench.reduction.noise import NOISE_FLOOR
from dipolebench.solvers.neighbourhoods import MOST_EXPLAINED, Neighbourhoods, climb

# The best-matching columns from which a climb starts.
STARTS = 6
MAX_SWEEPS = 3
# Sources with one course look diffuse until all are found, so this many are kept on trial.
MAX_DOUBTFUL = 2
# A column of which the other sources leave less than this share is theirs.
LEAST_LEFT = 1e-5
# About this many columns stand for the whole brain in `_diffuse_dof`.
SAMPLED_COLUMNS = 512


class Source(NamedTuple):
    gain: float  # nats over the model without it, if the rest is white noise
    evidence: float  # less, if the rest is diffuse activity
    location: int
    size: int  # columns of its neighbourhood that it uses
    field: Array  # (spatial modes,), of any scale


@dataclass(frozen=True, eq=False)
class Search:
    data: Array  # (spatial modes, temporal modes), whitened
    fields: Array  # (vertices, spatial modes), whitened, float32
    around: Neighbourhoods
    model_error: float  # the share of any course's energy that no fit is trusted to explain

    def run(self, max_sources: int) -> list[Source]:
        """A source must pay for the choice of its location, and a nat for each value of its course."""
        u, p = self.data.shape
        price = np.log(len(self.around.columns)) + p
        sources: list[Source] = []
        while len(sources) < min(max_sources, max(1, u // 2)):
            new = self.best_beside(sources)
            if not new.gain > price:
                break
            sources.append(new)
            if len(sources) > 1 or new.size > self.around.n_orient:
                # While there are more strong modes than sources, the next source will move these again.
                self.move(sources, MAX_SWEEPS if len(sources) >= p - 1 else 1)
            if sum(source.evidence <= price for source in sources) > MAX_DOUBTFUL:
                break
        while sources and not min(evidences := [source.evidence for source in sources]) > price:
            del sources[np.argmin(evidences)]
            self.move(sources, MAX_SWEEPS)
        return sources

    def move(self, sources: list[Source], sweeps: int) -> None:
        for _ in range(sweeps):
            before = [source.location for source in sources]
            for i, source in enumerate(sources):
                sources[i] = self.best_beside(sources[:i] + sources[i + 1 :], source)
            if before == [source.location for source in sources]:
                break

    def best_beside(self, others: list[Source], current: Source | None = None) -> Source:
        """The likeliest source given `others`, with the course of `current` if it is to replace one."""
        (u, p), around = self.data.shape, self.around
        span = np.linalg.qr(np.reshape([source.field for source in others], (-1, u)).T)[0]
        residual = self.data - span @ (span.T @ self.data)
        # Any unit combination of these rows has unit energy, once the floor is counted in.
        patterns = np.linalg.solve(np.linalg.cholesky(residual.T @ residual + self._floor), residual.T)
        products = np.vstack([patterns, span.T]).astype(np.float32) @ self.fields.T
        matches, taken = products[:p], products[p:]
        left = np.maximum(self._power - np.einsum("kv,kv->v", taken, taken), self._least_left)
        shares = np.einsum("pv,pv->v", matches, matches) / left
        starts = np.argpartition(shares, -min(STARTS, len(shares)))[-STARTS:]
        strongest = starts[shares[starts].argmax()]

        course, share = matches[:, strongest].astype(float), float(shares[strongest])
        if current is not None:
            starts = np.append(starts, around.columns[current.location, 0])
            own = _unit(current.field - span @ (span.T @ current.field))
            course = patterns @ own
            share = max(share, course @ course)
        course, dof = _unit(course), float(u - len(others))
        snr = dof * max(share, NOISE_FLOOR) / (1 - min(share, MOST_EXPLAINED))

        def fit(along: Array, size: int) -> tuple[float, int, Array]:
            along = _unit(along).astype(np.float32)
            return climb(self.fields, taken, along @ matches, *around, size, starts, snr, dof)

        point, blurred = fit(matches[:, strongest], around.n_orient), fit(course, around.columns.shape[1])
        # A point with a weak field needs a large current, which the blurred source would not.
        power = self._power[around.columns[point[1]]] + np.finfo(np.float32).tiny
        surprise = max(0.0, np.log(power.mean()) - np.log(power[: around.n_orient].mean()))
        gain, location, amplitudes = point if point[0] - surprise >= blurred[0] else blurred
        field = amplitudes @ self.fields[around.columns[location, : len(amplitudes)]]
        fitted = _unit(field - span @ (span.T @ field))
        effective = self._diffuse_dof(course @ patterns, fitted, left)
        return Source(gain, gain * min(1.0, effective / dof), location, len(amplitudes), field)

    def _diffuse_dof(self, pattern: Array, fitted: Array, left: Array) -> float:
        """The dimensions that the rest of `pattern` seems to fill, as a typical column sees it.

        White noise fills them all. Diffuse brain activity fills few, so some column matches it by chance.
        """
        step = -(-len(self.fields) // SAMPLED_COLUMNS)
        rest = _unit(pattern - fitted * (fitted @ pattern))
        along, matches = np.array([fitted, rest], np.float32) @ self.fields[::step].T
        typical = float(np.mean(matches**2 / np.maximum(left[::step] - along**2, self._least_left[::step])))
        return 1 / typical if typical > 0 else np.inf

    @cached_property
    def _floor(self) -> Array:
        gram = self.data.T @ self.data
        return self.model_error * gram + NOISE_FLOOR * np.trace(gram) * np.eye(len(gram))

    @cached_property
    def _power(self) -> Array:
        return np.vecdot(self.fields, self.fields)

    @cached_property
    def _least_left(self) -> Array:
        return np.maximum(LEAST_LEFT * self._power, np.finfo(np.float32).tiny)


def _unit(vector: Array) -> Array:
    return vector / (np.sqrt(vector @ vector) or 1)
