"""Where the dipoles of a search are, how surely, and which column of the lead field stands for each."""

from collections.abc import Sequence

import numpy as np

from dipolebench.arrays import Array
from dipolebench.reduction.model import COVERAGE, COVERAGE_SD, Model
from dipolebench.solvers.dipoles.fields import FEWEST_TO_MIX, neighbourhoods
from dipolebench.solvers.dipoles.search import APART_MM, Dipole, Search
from dipolebench.solvers.estimate import Dipoles

# A place this many nats under the best has no chance that matters. A coarse location speaks for those nearby.
NEGLIGIBLE, NEARBY_MM = 10.0, 20.0
# The share of a field's energy by which even the best fixed column is expected to miss a turned source.
USUAL_MISFIT = 0.02


def describe(
    search: Search, found: Sequence[Dipole], model: Model, whitener: Array, neighbours: int, evenness: float
) -> Dipoles:
    """Positions are posterior means. `whitener` leads from the model's modes to those of the search."""
    points, n = search.mesh.positions_mm, len(search.log_prior)
    fields = np.array([dipole.field for dipole in found]).reshape(len(found), len(whitener))
    unmixing = np.linalg.pinv(fields.T)
    sizes = np.linalg.norm(unmixing @ search.whitened.data, axis=1)
    order = np.argsort(-sizes)
    posteriors, radii, options = np.zeros((len(found), n)), np.zeros(len(found)), []
    for row, i in enumerate(order):
        where, chances, moments = _posterior(search, found[i], [*found[:i], *found[i + 1 :]])
        posteriors[row, where] = mass = chances.sum(axis=0)
        gaps = np.linalg.norm(points[where] - mass @ points[where], axis=1)
        by_gap = np.argsort(gaps)
        spread = gaps[by_gap[np.argmax(mass[by_gap].cumsum() >= COVERAGE)]]
        # Where the mean falls between two rival places, the nearest likely location stands for it.
        best = np.argmax(np.log(mass + 1e-300) / NEGLIGIBLE - gaps / APART_MM)
        on_normal = len(chances) > 1 and chances[0].max() > 0.5
        best = chances[0].argmax() if on_normal else best
        step = np.partition(search.distances(where[best]), min(1, n - 1))[min(1, n - 1)]
        head = COVERAGE_SD * model.head_error.sd_mm
        radii[row] = np.sqrt(spread**2 + head**2 + (step if n >= FEWEST_TO_MIX else 0) ** 2)
        if on_normal or not search.dictionary.is_mixed:
            moment = np.eye(model.n_orient)[-1] if on_normal else moments[-1][best]
            moment = moment * np.copysign(1 / np.linalg.norm(moment), moment[-1])
            options.append((where[[best]], moment, np.zeros(1)))
        else:
            nearest, weights = neighbourhoods(model, neighbours)
            options.append((nearest[where[best]], np.ones(1), 2 * np.log(weights[where[best]])))
    locations, chosen, gains = _choose(options, fields[order], sizes[order], model, whitener, evenness)
    filters = unmixing[order] / gains[:, None] @ whitener
    return Dipoles(locations, chosen, filters, posteriors @ points, radii, posteriors)


def _posterior(search: Search, dipole: Dipole, others: Sequence[Dipole]) -> tuple[Array, Array, list[Array]]:
    """The locations that have a chance, those chances (kinds of source, locations), and the moments."""
    view, gaps, coarse = (
        search.view(dipole, others),
        search.distances(dipole.location),
        search.dictionary.coarse,
    )
    rough = search.scan(view, others, coarse)[0].max(axis=0)
    reach = gaps[coarse[rough >= rough.max() - NEGLIGIBLE]].max() + NEARBY_MM
    where = np.flatnonzero(gaps <= reach)
    values, moments = search.scan(view, others, where)
    chances = np.exp(values - values.max())
    return where, chances / chances.sum(), moments


def _choose(
    options: list[tuple[Array, Array, Array]],
    fields: Array,
    sizes: Array,
    model: Model,
    whitener: Array,
    evenness: float,
) -> tuple[Array, Array, Array]:
    """For each dipole one of its locations, its moment, and the multiple of its field that 1 A m gives there.

    A mixture of fixed columns takes the one that is near its centre and fits its field. Those differ
    greatly in the current that they need, and the data cannot tell. So a prior, of weight `evenness` on the
    squared log ratio, draws the sources' currents together.
    """
    blocks = model.lead_field.T.reshape(-1, model.n_orient, len(whitener))
    scores, gains, log_currents = [], [], []
    for (locations, moment, nearness), field, size in zip(options, fields, sizes, strict=True):
        columns = moment @ blocks[locations] @ whitener.T
        lengths = np.linalg.norm(columns, axis=1) + np.finfo(float).tiny
        cosines = columns @ field / lengths
        scores.append(nearness - np.log(1 + USUAL_MISFIT - cosines**2))
        gains.append(np.copysign(lengths, cosines))
        log_currents.append(np.log(size) - np.log(lengths))
    chosen = [score.argmax() for score in scores]
    for i in 2 * list(range(len(options) if len(options) > 1 else 0)):
        typical = np.mean([currents[j] for currents, j in zip(log_currents, chosen, strict=True)])
        chosen[i] = (scores[i] - evenness * (log_currents[i] - typical) ** 2).argmax()
    return (
        np.array([option[0][j] for option, j in zip(options, chosen, strict=True)], int),
        np.reshape([option[1] for option in options], (-1, model.n_orient)),
        np.array([gain[j] for gain, j in zip(gains, chosen, strict=True)]),
    )
