"""From a problem to its dipoles."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from dipolebench.arrays import Array
from dipolebench.reduction.noise import noise_edge
from dipolebench.reduction.problem import Problem
from dipolebench.reduction.temporal import principal_rows
from dipolebench.solvers.dipoles.fields import dictionary_of
from dipolebench.solvers.dipoles.noise import whiten_in_time
from dipolebench.solvers.dipoles.search import Dipole, Search

NEIGHBOURS, EVENNESS, MAX_SOURCES = 20, 3.0, 10
# The share of the prior over locations that a user's maps leave spread evenly, in case they are wrong.
DOUBT = 0.1
# A pattern this many times over what noise can reach is a response.
# A direction of the noise belongs to the response if they share this much.
CLEAR, OVERLAP = 3.0, 0.3


class Fit(NamedTuple):
    search: Search
    dipoles: list[Dipole]
    whitener: Array  # from the problem's spatial modes to those of the search


def fit_dipoles(
    problem: Problem,
    *,
    model_error: float | None = None,
    neighbours: int = NEIGHBOURS,
    evenness: float = EVENNESS,
    max_sources: int = MAX_SOURCES,
    maps: Sequence[Array] = (),
) -> Fit:
    """The options are those of `sbl`. `maps` have one value a column of the lead field."""
    model = problem.model
    dictionary = model.once(("dictionary", neighbours), lambda: dictionary_of(model, neighbours))
    whitener = np.eye(len(problem.mean))
    if not np.array_equal(problem.noise_cov, problem.noise_cov[0, 0] * whitener):
        whitener = _whitener(problem)
        dictionary = dictionary.whitened(whitener)
    n = len(model.locations.positions_mm)
    prior = np.full(n, 1 / n)
    if len(maps):
        rows = np.array(maps, float)[:, :: model.n_orient]
        prior = DOUBT * prior + (1 - DOUBT) * np.mean(rows / rows.sum(axis=1, keepdims=True), axis=0)
    search = Search(
        whiten_in_time(whitener @ problem.mean, problem.timing),
        dictionary,
        model.locations,
        np.log(prior),
        model.head_error.share if model_error is None else model_error,
        evenness / (evenness + EVENNESS),
    )
    return Fit(search, search.run(max_sources), whitener)


def _whitener(problem: Problem) -> Array:
    """Only the shape of the noise matters, as the search finds its level.

    A source that varies between trials is in a covariance of their residuals too, and whitening it away would
    leave little of it but its model error. So no direction of the response counts as noisier than all others.
    """
    white = problem.whitener @ problem.mean
    energies, courses = principal_rows(white, len(white) // 4)
    clear = courses[: np.count_nonzero(energies > CLEAR * noise_edge(*white.shape))]
    patterns = np.linalg.qr(problem.mean @ clear.T)[0].T
    variances, directions = np.linalg.eigh(problem.noise_cov)
    loudest = variances[np.sum((patterns @ directions) ** 2, axis=0) < OVERLAP].max(
        initial=np.median(variances)
    )
    return (directions / np.sqrt(np.minimum(variances, loudest) / np.median(variances))).T
