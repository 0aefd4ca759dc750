"""Add, move and delete dipoles one at a time, each by its evidence given the others.

The whitened data are X = A S + E (spatial modes, frequencies), with a field in each column of A and its
course in that row of S. Along the few strong courses of X, the rest E has a covariance of its own, which is
estimated anew with each dipole. It takes up model error, which follows the sources' own courses, and
widespread activity.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from dipolebench.arrays import Array
from dipolebench.head.mesh import Mesh
from dipolebench.reduction.temporal import principal_rows
from dipolebench.solvers.dipoles.courses import judge_course
from dipolebench.solvers.dipoles.fields import Dictionary
from dipolebench.solvers.dipoles.noise import Whitened

# The log Bayes factor that a dipole needs to stay.
ENOUGH = 1.0
# Sources with one course look widespread until all are found, so this many are kept on trial.
MAX_DOUBTFUL = 2
MAX_SWEEPS = 3
# A dipole moves at most this far in one step, and stays this far from the others.
STEP_MM, APART_MM = 25.0, 10.0
# Model error comes from a source's extent and the folds around it, so a dipole beside the source can fit
# this share of it. The share falls off as a Gaussian of this standard deviation.
ERROR_NEARBY, ERROR_REACH_MM = 0.3, 20.0
# The parts of a real source are not quite in step, so this share of that error may have any other course.
OTHER_COURSES = 0.1
# Model error is smooth over the sensors, so it blurs a position like this many times as much white noise.
ERROR_BLUR = 3.0
# A faint source is looked for in this many courses, mostly under this frequency, as if it had this energy.
FAINT_COURSES, SLOW_HZ, TYPICAL_ENERGY = 9, 20.0, 300.0
# No place and orientation is known more finely than one in e^12, or the head model would not matter.
HIGHEST_PRICE = 12.0
# Float32 fields resolve the evidence of no stronger pattern.
MOST_ENERGY = 1e5


class Dipole(NamedTuple):
    field: Array  # (spatial modes,), of unit length
    location: int
    evidence: float = -np.inf  # the log Bayes factor over noise or widespread activity
    promise: float = -np.inf  # the same if all that the dipoles leave were noise of the expected level
    variance: float = 1.0  # its moment's square, summed over its whitened course


class View(NamedTuple):
    """What the data say about one dipole, given the others."""

    span: Array  # (others, spatial modes), orthonormal
    pattern: Array  # (spatial modes,), the data along its course, with unit noise
    energy: float  # of its field in `pattern`
    evidence: float  # these two are as in `Dipole`, before the price of its place
    promise: float
    total: float  # the energy of its course, before any allowance for model error


@dataclass(frozen=True, eq=False)
class Search:
    whitened: Whitened
    dictionary: Dictionary
    mesh: Mesh
    log_prior: Array  # (locations,)
    model_error: float  # the share of a source's energy that its dipole is expected to leave
    evenness: (
        float  # from 0, where every location expects the same field, to 1, where it expects the same current
    )
    _distances: dict[int, Array] = field(default_factory=dict)

    def run(self, max_sources: int) -> list[Dipole]:
        dipoles: list[Dipole] = []
        while len(dipoles) < min(max_sources, len(self.whitened.data) // 3):
            found = [self.refit(start, dipoles) for start in self.nominate(dipoles)]
            new = max(found, key=lambda dipole: dipole.promise, default=None)
            if new is None or not (new := self.refit(new, dipoles)).promise > ENOUGH - 1:
                break
            dipoles.append(new)
            self.move(dipoles)
            if sum(dipole.evidence <= ENOUGH for dipole in dipoles) > MAX_DOUBTFUL:
                break
        while dipoles and not min(evidences := [dipole.evidence for dipole in dipoles]) > ENOUGH:
            del dipoles[np.argmin(evidences)]
            self.move(dipoles)
        return dipoles

    def move(self, dipoles: list[Dipole]) -> None:
        """Fit each in turn, until all have been fitted since the last one moved."""
        settled = 0
        for i in MAX_SWEEPS * list(range(len(dipoles))):
            before, dipoles[i] = dipoles[i], self.refit(dipoles[i], dipoles[:i] + dipoles[i + 1 :])
            settled = settled + 1 if dipoles[i].location == before.location else 1 - (len(dipoles) == 1)
            if settled == len(dipoles):
                break

    def nominate(self, others: Sequence[Dipole]) -> list[Dipole]:
        """The best places on the coarse grid: for the strong courses alone, and with the faint ones."""
        span, residual, errors = self._beside(others, None)
        strong, kind, where = self.whitened.strong, self.dictionary.kinds[-1], self.dictionary.coarse
        loud = residual @ strong.T
        slow = (residual - loud @ strong) / np.sqrt(1 + (self.whitened.hz / SLOW_HZ) ** 4)
        faint = principal_rows(slow, FAINT_COURSES)[1] @ slow.T
        loud = inverse_root(loud.T @ loud / (len(loud) - len(span)) + errors) @ loud.T
        prior, starts = self._log_prior(where, others), {}
        for patterns in (loud, np.vstack([loud, faint])):
            if len(patterns):
                values, moments = kind.fit(where, patterns, span, kind.power[where] / TYPICAL_ENERGY)
                if np.isfinite((values := values + prior).max()):
                    best = values.argmax()
                    starts[best] = Dipole(_unit(moments[best] @ kind.blocks[where[best]]), int(where[best]))
        return list(starts.values())

    def refit(self, dipole: Dipole, others: Sequence[Dipole]) -> Dipole:
        """Find its course, and then the likeliest field for that course nearby."""
        view, where = self.view(dipole, others), np.flatnonzero(self.distances(dipole.location) < STEP_MM)
        values, moments = self.scan(view, others, where)
        kind, best = np.unravel_index(values.argmax(), values.shape)
        moment, location = moments[kind][best], int(where[best])
        new = Dipole(_unit(moment @ self.dictionary.kinds[kind].blocks[location]), location)
        fitted = float(_away(new.field, view.span) @ view.pattern) ** 2
        # What the choice of field costs, less the part for its size, which the course pays.
        price = (
            fitted / 2 - values.max() - np.log(np.exp(values - values.max()).sum()) - np.log(view.energy) / 2
        )
        price = min(price, HIGHEST_PRICE)
        if abs(fitted - view.energy) > 1 + 0.02 * view.energy:
            view = self.view(new, others)
        variance = moment @ moment * view.total / view.energy + np.finfo(np.float32).tiny
        return new._replace(evidence=view.evidence - price, promise=view.promise - price, variance=variance)

    def view(self, dipole: Dipole, others: Sequence[Dipole]) -> View:
        span, residual, errors = self._beside(others, dipole.location)
        strong, metric, own = self.whitened.strong, self.dictionary.metric, _away(dipole.field, span)
        course, taken = own @ residual, np.vstack([span, own])
        rest = residual - np.outer(own, course)
        loud, dof = rest @ strong.T, len(own) - len(taken)
        whitener = inverse_root(loud.T @ loud / dof + errors)

        def whiten(rows: Array) -> Array:
            along = rows @ strong.T
            return (rows - along @ strong) + along @ whitener @ strong

        white = whiten(course)
        judged = plain = judge_course(white)
        rest = whiten(rest) * np.sqrt(plain.shares)
        level = np.vdot(metric @ rest, rest) / plain.shares.sum() / (1 - np.vdot(taken @ metric, taken))
        if level > 1:
            white = white / np.sqrt(level)
            judged = judge_course(white)
        match = max(float(judged.mean @ white), 1e-300)
        pattern = residual @ whiten(judged.mean) / np.sqrt(match * max(level, 1))
        total = max(float(course**2 @ judged.shares), match)
        energy = min(match / (1 + (ERROR_BLUR - 1) * max(0, 1 - match * max(level, 1) / total)), MOST_ENERGY)
        # Widespread activity with the same course would raise the variance of all modes by this share.
        excess = np.sum((strong @ white) ** 2) / dof
        widespread = dof / 2 * (excess - np.log1p(excess)) - max(match / 2 - judged.evidence, 0)
        evidence = judged.evidence - max(widespread, 0)
        if excess > 1:  # the course's prior, and rounding, must not decide between two large numbers
            evidence = max(evidence, dof / 2 * np.log1p(excess))
        return View(
            span, pattern * np.sqrt(energy / match), max(energy, 1), evidence, plain.evidence, max(total, 1)
        )

    def scan(self, view: View, others: Sequence[Dipole], where: Array) -> tuple[Array, list[Array]]:
        """The log posterior (kinds of source, locations `where`), and for each kind the moments there."""
        weight = self.evenness if others else 0.0
        variance = math.exp(sum(math.log(other.variance) for other in others) / max(len(others), 1))
        fits = []
        for kind in self.dictionary.kinds:
            by_field, by_current = kind.power[where] / view.energy, kind.blocks.shape[1] / variance
            fits.append(
                kind.fit(where, view.pattern, view.span, by_field ** (1 - weight) * by_current**weight)
            )
        values, moments = zip(*fits, strict=True)
        return np.array(values) + self._log_prior(where, others), list(moments)

    def distances(self, location: int) -> Array:
        if location not in self._distances:
            self._distances[location] = self.mesh.distances_mm(self.mesh.positions_mm[[location]])[0]
        return self._distances[location]

    def _log_prior(self, where: Array, others: Sequence[Dipole]) -> Array:
        prior = self.log_prior[where]
        for other in others:
            prior[self.distances(other.location)[where] < APART_MM] = -np.inf
        return prior

    def _beside(self, others: Sequence[Dipole], location: int | None) -> tuple[Array, Array, Array]:
        """The span of `others`, the data less their part in it, and their model error at `location`."""
        data, strong = self.whitened.data, self.whitened.strong
        if not others:
            return np.zeros((0, len(data))), data, np.zeros((len(strong),) * 2)
        basis, triangle = np.linalg.qr(np.array([other.field for other in others]).T)
        fitted = basis.T @ data
        courses = np.linalg.solve(triangle, fitted @ strong.T)
        gaps = np.array(
            [np.inf if location is None else self.distances(o.location)[location] for o in others]
        )
        nearby = ERROR_NEARBY * np.exp(-((gaps / ERROR_REACH_MM) ** 2) / 2)
        errors = courses.T * (1 / len(data) + nearby) @ courses
        errors += OTHER_COURSES * nearby @ np.vecdot(courses, courses) * np.eye(len(strong))
        return basis.T, data - basis @ fitted, self.model_error * errors


def inverse_root(covariance: Array) -> Array:
    """Of a covariance along the strong courses, which is at least that of the noise."""
    values, vectors = np.linalg.eigh(covariance)
    return vectors / np.sqrt(np.maximum(values, 1)) @ vectors.T


def _away(vector: Array, span: Array) -> Array:
    return _unit(vector - span @ vector @ span)


def _unit(vector: Array) -> Array:
    return vector / (np.sqrt(vector @ vector) or 1)
