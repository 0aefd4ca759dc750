"""Put each source that the sequential search found on one location of the grid."""

from collections.abc import Sequence

import numpy as np

from dipolebench.arrays import Array
from dipolebench.solvers.sequential import Search, Source

# The share of a field's energy by which even the best location is expected to miss it.
USUAL_MISFIT = 0.02
# A direction with less than this share of a location's strongest field is silent, like a radial one in MEG.
SILENT = 1e-2
ROUNDS = 2


def to_grid(search: Search, sources: Sequence[Source], evenness: float) -> tuple[Array, Array]:
    """Columns of `search.fields` and their amplitudes (columns, temporal modes); a column may repeat.

    A blurred source takes the neighbour that is near its centre and fits its field. Those differ greatly in
    the current that they need, and the data cannot tell. So a prior, of weight `evenness` on the squared log
    ratio, draws the sources' currents together.
    """
    n_orient = search.around.n_orient
    courses = np.linalg.lstsq(np.column_stack([source.field for source in sources]), search.data)[0]
    options, scores, log_sizes = [], [], []
    for source, course in zip(sources, courses, strict=True):
        columns = search.around.columns[source.location, : source.size].reshape(-1, n_orient)
        blocks = search.fields[columns].astype(float)
        moments = source.field @ np.linalg.pinv(blocks, SILENT)
        fit = np.vecdot(moments, blocks @ source.field) / (source.field @ source.field)
        nearness = search.around.weights[source.location, : source.size : n_orient]
        options.append((columns, moments[:, :, None] * course))
        scores.append(np.where(fit > 0, np.log(nearness**2 / (1 + USUAL_MISFIT - fit)), -np.inf))
        # The current that would give the whole field, so that a poor fit does not pass for a weak source.
        energy = np.divide(np.vecdot(moments, moments), fit, np.ones(len(fit)), where=fit > 0)
        log_sizes.append(np.log(energy * (course @ course)) / 2)

    chosen = [score.argmax() for score in scores]
    for i in ROUNDS * list(range(len(sources)) if len(sources) > 1 else ()):
        typical = np.mean([sizes[j] for sizes, j in zip(log_sizes, chosen, strict=True)])
        chosen[i] = (scores[i] - evenness * (log_sizes[i] - typical) ** 2).argmax()
    picked = [(columns[j], amplitudes[j]) for (columns, amplitudes), j in zip(options, chosen, strict=True)]
    return np.concatenate([columns for columns, _ in picked]), np.vstack([values for _, values in picked])
