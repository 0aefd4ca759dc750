"""The few patterns that hold a response, scaled so that noise and model error have unit variance."""

import numpy as np

from dipolebench.arrays import Array
from dipolebench.reduction.noise import noise_edge
from dipolebench.reduction.temporal import principal_rows
from dipolebench.solvers.dipoles.fit import Fit
from dipolebench.solvers.dipoles.search import inverse_root

# Model error lies in about this many spatial dimensions, those of the fields around a source.
ERROR_DIMENSIONS = 20


def response_patterns(fit: Fit, *, is_free: bool) -> Array:
    """(spatial modes of the search, patterns), for a solver that takes its data's noise as white.

    Such a solver is free to put a source beside another, so each pattern allows for the model error there.
    With free orientations, the sampler's starts lie a vertex or two off even if the head is exact, and
    further sources would make up for that. So the model error then limits every pattern.
    """
    search, found, _ = fit
    data, strong, metric = search.whitened.data, search.whitened.strong, search.dictionary.metric
    span = np.linalg.qr(np.reshape([dipole.field for dipole in found], (-1, len(data))).T)[0]
    fitted = span.T @ data
    # A dipole's course counts even if it is too faint to be strong.
    rows = np.vstack([strong, fitted / np.linalg.norm(fitted, axis=1, keepdims=True)])
    values, courses = principal_rows(rows if len(rows) else data, len(data) // 3)
    courses = courses[: max(1, np.count_nonzero(values > 0.5) * bool(len(rows)))]
    energies, turn = np.linalg.eigh(courses @ fitted.T @ fitted @ courses.T)
    data = data @ courses.T @ turn
    rest = data - span @ (span.T @ data)
    covariance = rest.T @ metric @ rest / (1 - np.vdot(metric @ span, span))
    # The error that the head model is expected to have, unless the dipoles leave too little for that.
    errors = np.minimum(search.model_error * energies, len(data) * np.maximum(covariance.diagonal() - 1, 0))
    if is_free:
        errors = np.maximum(errors, search.model_error * energies - ERROR_DIMENSIONS * covariance.diagonal())
    data = data @ inverse_root(covariance + np.diag(errors) / ERROR_DIMENSIONS)
    if len(courses) <= len(found) + 1:
        return data
    energies, courses = principal_rows(data, len(courses))
    return data @ courses[: max(len(found), 1, np.count_nonzero(energies > noise_edge(*data.shape)))].T
