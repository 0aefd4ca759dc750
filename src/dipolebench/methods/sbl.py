"""Sparse Bayesian learning of dipoles (after Tipping and Faul 2003): their number, places and directions."""

import math
from collections.abc import Sequence
from dataclasses import replace
from itertools import compress

import numpy as np

from dipolebench.arrays import Array
from dipolebench.errors import InputError
from dipolebench.reduction.noise import stand_out
from dipolebench.reduction.problem import Problem
from dipolebench.solvers.dipoles.fit import EVENNESS, MAX_SOURCES, NEIGHBOURS, fit_dipoles
from dipolebench.solvers.dipoles.noise import spurious_evidence
from dipolebench.solvers.dipoles.posterior import describe
from dipolebench.solvers.dipoles.search import Dipole
from dipolebench.solvers.estimate import Dipoles, Estimate
from dipolebench.solvers.priors import VertexPrior, weigh
from dipolebench.solvers.response import SIGNIFICANT, agreement_p_value, either, response_p_value

# A Bayes factor reaches 1 / p with a chance of at most p. Under this p, a dipole alone shows a response.
FOCAL_LEVEL = 0.01
# What the dipoles leave is model error unless it is this many times what the head model is expected to miss.
BEYOND_ERROR = 3.0
# Widespread activity is taken to have at least this share of the noise's power.
FAINTEST = 0.1
# Against a baseline alone the test is weak, so a minimum norm is given up to this p-value.
DOUBTFUL = 0.2


def sbl(
    problem: Problem,
    *,
    model_error: float | None = None,
    neighbours: int = NEIGHBOURS,
    evenness: float = EVENNESS,
    max_sources: int = MAX_SOURCES,
    priors: Sequence[Array] = (),
) -> Estimate:
    """A few dipoles, found after Tipping and Faul (2003), and a minimum norm of any response they leave.

    Dipoles are added, moved and deleted by their evidence, in the trial mean whitened in space and time.

    Parameters
    ----------
    model_error
        The share of a source's energy that its dipole is expected to leave. By default it suits the head.
    neighbours
        With fixed orientations, how many nearby vertices may mix to make the field of a source between them.
    evenness
        The weight of the prior that sources carry currents of a similar size; 0 switches it off.
    max_sources
        The search ends at this many.
    priors
        Maps with one value a vertex. Together they get nine tenths of the prior over a source's place.
    """
    error = problem.model.head_error.share if model_error is None else model_error
    if not (0 <= error < 1 and evenness >= 0 and neighbours >= 1 and max_sources >= 1):
        raise InputError(
            f"model_error ({model_error}) must be from 0 to under 1, evenness ({evenness}) at least 0, "
            f"and neighbours ({neighbours}) and max_sources ({max_sources}) at least 1"
        )
    search, found, whitener = fit_dipoles(
        problem,
        model_error=error,
        neighbours=int(neighbours),
        evenness=evenness,
        max_sources=max_sources,
        maps=priors,
    )
    found, p_value = _tested(problem, found, whitener)
    dipoles = describe(search, found, problem.model, whitener, int(neighbours), evenness)

    fields = _fields(found, whitener)
    data, strong = search.whitened.data, search.whitened.strong
    span = np.linalg.qr(whitener @ fields.T)[0]
    left = np.linalg.norm(data - span @ (span.T @ data)) / np.linalg.norm(data)
    chance = 1.0
    if left**2 > BEYOND_ERROR * error or not found:
        chance = response_p_value(problem, fields) if found else p_value
    level = SIGNIFICANT if problem.noise_is_known or found else DOUBTFUL
    widespread = chance < level or (math.isnan(chance) and not found and 0 < len(strong) < data.shape[1])
    return replace(_estimate(problem, dipoles, widespread=widespread), dipoles=dipoles, p_value=p_value)


sbl.loose = 1.0  # type: ignore[attr-defined]  # what `invert` gives it unless told otherwise


def _tested(problem: Problem, found: list[Dipole], whitener: Array) -> tuple[list[Dipole], float]:
    """The dipoles that noise does not account for, and the p-value of a response."""
    p_value, filters = response_p_value(problem), np.linalg.pinv(_fields(found, whitener).T)
    evidences, baseline = np.array([dipole.evidence for dipole in found]), problem.baseline
    if baseline is not None:  # background activity that was not whitened has dipoles too
        known = problem.noise_is_known
        evidences -= spurious_evidence(problem.whitener @ baseline, problem.timing) if known else math.inf
    kept = evidences > 0
    kept |= baseline is not None and stand_out(filters @ problem.mean, filters @ baseline)
    found = list(compress(found, kept))
    if problem.parts is not None:  # a blink in one trial is in the mean too, but shows no response
        courses = (filters @ problem.parts).swapaxes(0, 1)
        kept &= np.array([agreement_p_value(course[:, None]) < SIGNIFICANT for course in courses], bool)
    if problem.p_value is None and (problem.noise_is_known or baseline is None):
        p_value = either(p_value, math.exp(-evidences[kept].max(initial=0)), FOCAL_LEVEL)
    return found if p_value < SIGNIFICANT else [], p_value


def _fields(found: Sequence[Dipole], whitener: Array) -> Array:
    """(dipoles, spatial modes of the problem)."""
    return np.linalg.solve(whitener, np.reshape([dipole.field for dipole in found], (-1, len(whitener))).T).T


def _estimate(problem: Problem, dipoles: Dipoles, *, widespread: bool) -> Estimate:
    """The other schemes' final ReML, with these sources as its prior, gives a comparable free energy."""
    model, courses = problem.model, dipoles.filters @ problem.mean
    n_columns, n_orient = model.lead_field.shape[1], model.n_orient
    blocks = model.lead_field.T.reshape(-1, n_orient, len(problem.mean))
    fields = np.vecdot(blocks[dipoles.locations].mT, dipoles.moments[:, None]).T
    priors = [VertexPrior(fields, np.vecdot(courses, courses))]
    # On a surface, activity that covers many folds flows along their normals.
    columns = slice(n_orient - 1, None, n_orient) if len(model.mesh.triangles) else slice(None)
    if widespread:
        gain = model.lead_field[:, columns]
        priors.append(model.once("widespread", lambda: VertexPrior(gain.copy("F"), np.ones(gain.shape[1]))))
        whitener, gram = problem.whitener, problem.whitener @ priors[1].projected @ problem.whitener.T
        # lambda^2 is the power of the noise over that of the response.
        level = (
            1 if problem.baseline is None else max(1, np.mean(np.var(whitener @ problem.baseline, axis=1)))
        )
        power = max(np.mean((whitener @ (problem.mean - fields @ courses)) ** 2) / level - 1, FAINTEST)
        inverse = whitener.T @ np.linalg.solve(
            gram + np.trace(gram) / len(gram) / power * np.eye(len(gram)), whitener
        )

    def apply(data: Array) -> Array:
        currents, amplitudes = np.zeros((n_columns, data.shape[1])), dipoles.filters @ data
        by_location = currents.reshape(-1, n_orient, data.shape[1])
        np.add.at(by_location, dipoles.locations, dipoles.moments[:, :, None] * amplitudes[:, None])
        if widespread:
            currents[columns] += priors[1].back_project(inverse @ (data - fields @ amplitudes))
        return currents

    known = [courses.T, problem.temporal_modes[:, : None if widespread else int(not len(courses))]]
    basis = np.linalg.qr(np.hstack(known))[0]
    return Estimate(apply(problem.mean @ basis), weigh(problem, *priors)[0].free_energy, basis, filter=apply)
