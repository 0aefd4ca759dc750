"""The fields that a source at each location can have, and their evidence for one pattern.

A source's field is B c, with the location's few fields as the columns of B and c ~ N(0, I / r). For a pattern
y with unit noise, and B less its part in the span of the other sources,

    log evidence = y'B inv(B'B + r I) B'y / 2 - ln|I + B'B / r| / 2.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from dipolebench.arrays import Array
from dipolebench.jit import kernel
from dipolebench.reduction.model import Model

# Among fewer locations than this, each is a source of its own and not a sample of a cortex.
FEWEST_TO_MIX = 100
# About this many locations, spread over the brain, stand for all when a source is first looked for.
COARSE = 1000
# This share of the directions, those in which dipoles are strongest, count alike in `Dictionary.metric`.
CAPPED = 0.25
# As in MNE's dipole fit, an orientation with under this share of the next one's power is not seen.
UNSEEN = 0.04
POWER_ITERATIONS = 5
TINY = 1e-300


@dataclass(frozen=True, eq=False)
class Fields:
    """One kind of source, at every location."""

    blocks: Array  # (locations, fields, spatial modes), float32
    log_prior: float = 0.0

    @cached_property
    def grams(self) -> Array:
        grams = np.empty((*self.blocks.shape[:2], self.blocks.shape[1]))
        _grams(self.blocks, grams)
        return grams

    @cached_property
    def power(self) -> Array:
        """The trace of each B'B. A ridge of this over E gives a field the expected energy E."""
        return np.einsum("vaa->v", self.grams)

    def fit(self, where: Array, patterns: Array, span: Array, ridges: Array) -> tuple[Array, Array]:
        """At the locations `where`: the log evidence plus `log_prior`, and the posterior mean of c.

        `span` (others, modes) has orthonormal rows, to which `patterns` are orthogonal. Of several patterns,
        each location gets the unit mixture that suits it best.
        """
        values, moments = np.empty(len(where)), np.empty((len(where), self.blocks.shape[1]))
        probes = np.vstack([patterns, span], dtype=np.float32)
        _fit(self.blocks, self.grams, where, probes, len(probes) - len(span), ridges, values, moments)
        return values + self.log_prior, moments


@dataclass(frozen=True, eq=False)
class Dictionary:
    """Sources along the normal, turned sources, or both in that order, at a scale that suits float32."""

    kinds: tuple[Fields, ...]
    is_mixed: bool  # whether a turned source is a mixture of its neighbours, for want of other orientations

    def whitened(self, whitener: Array) -> "Dictionary":
        right = np.ascontiguousarray(whitener.T, np.float32)
        rows = (kind.blocks.reshape(-1, len(right)) @ right for kind in self.kinds)
        kinds = (
            Fields(r.reshape(k.blocks.shape), k.log_prior) for r, k in zip(rows, self.kinds, strict=True)
        )
        return replace(self, kinds=tuple(kinds))

    @cached_property
    def coarse(self) -> Array:
        n = len(self.kinds[0].blocks)
        return np.arange(0, n, max(1, n // COARSE))

    @cached_property
    def metric(self) -> Array:
        """Q of unit trace, such that r'Q r is the variance of a pattern r in the directions of dipoles.

        Whitening by an estimated covariance leaves more noise there than elsewhere, and so does the brain.
        """
        kind = self.kinds[-1]
        rows = kind.blocks[self.coarse] / np.sqrt(kind.power[self.coarse, None, None] + TINY)
        values, vectors = np.linalg.eigh(np.tensordot(rows, rows, ((0, 1), (0, 1))))
        values = np.minimum(values, values[-1 - int(CAPPED * len(values))]).clip(min=0) + 1e-6 * values[-1]
        return vectors * (values / values.sum()) @ vectors.T


def dictionary_of(model: Model, neighbours: int) -> Dictionary:
    """With fixed orientations, a turned source is a mixture of the fields of the `neighbours` around it."""
    blocks = np.ascontiguousarray(model.lead_field.T / np.abs(model.lead_field).max(), np.float32)
    blocks = blocks.reshape(-1, model.n_orient, len(model.lead_field))
    along = np.ascontiguousarray(blocks[:, -1:])
    if model.n_orient == 3:
        blocks = _without_unseen(blocks, model)
    is_mixed = model.n_orient == 1 and neighbours > 1 and len(blocks) >= FEWEST_TO_MIX
    if not (is_mixed or (model.n_orient == 3 and len(model.mesh.triangles))):
        return Dictionary((Fields(blocks),), is_mixed)
    turned = _mixtures(blocks[:, 0], *neighbourhoods(model, neighbours)) if is_mixed else blocks
    share = model.head_error.on_normal
    return Dictionary((Fields(along, np.log(share)), Fields(turned, np.log1p(-share))), is_mixed)


def _without_unseen(blocks: Array, model: Model) -> Array:
    """Take out an orientation that the sensors hardly see: a huge current along it could mimic any error."""
    raw = blocks
    if model.sensor_noise is not None:
        root = np.linalg.inv(np.linalg.cholesky(model.sensor_noise / np.trace(model.sensor_noise)))
        raw = (blocks.reshape(-1, len(root)) @ root.T.astype(np.float32)).reshape(blocks.shape)
    power, axes = np.linalg.eigh(raw @ raw.mT)
    weakest = axes[:, :, :1] * (power[:, :1] < UNSEEN * power[:, 1:2])[:, None]
    return blocks - weakest @ (weakest.mT @ blocks)


def neighbourhoods(model: Model, count: int) -> tuple[Array, Array]:
    """Each location's `count` nearest, and their weights: Gaussian, down to 1/e, with unit sum of squares."""

    def find() -> tuple[Array, Array]:
        from scipy.spatial import KDTree

        positions = model.locations.positions_mm
        distances, nearest = KDTree(positions).query(positions, range(1, min(count, len(positions)) + 1))
        weights = np.exp(-((distances / np.maximum(distances[:, -1:], np.finfo(float).tiny)) ** 2))
        return nearest, weights / np.linalg.norm(weights, axis=1, keepdims=True)

    return model.once(("neighbourhoods", count), find)


def _mixtures(rows: Array, nearest: Array, weights: Array) -> Array:
    """The three principal fields of each neighbourhood."""
    parts = []
    for start in range(0, len(rows), 512):
        around = rows[nearest[start : start + 512]] * weights[start : start + 512, :, None].astype(np.float32)
        parts.append(np.linalg.eigh(around @ around.mT)[1][:, :, -3:].mT @ around)
    return np.concatenate(parts)


@kernel
def _grams(blocks: Array, grams: Array) -> None:
    for v in range(len(blocks)):
        for a in range(blocks.shape[1]):
            for b in range(a + 1):
                grams[v, a, b] = grams[v, b, a] = _dot(blocks[v, a], blocks[v, b])


@kernel
def _dot(first: Array, second: Array) -> float:
    total = np.float32(0)
    for i in range(len(first)):
        total += first[i] * second[i]
    return float(total)


@kernel
def _fit(
    blocks: Array,
    grams: Array,
    where: Array,
    probes: Array,
    n_patterns: int,
    ridges: Array,
    values: Array,
    moments: Array,
) -> None:
    """`probes` are the patterns, then the span. With B'B + r I = F F', the products become inv(F) B'y."""
    size = blocks.shape[1]
    products, factor, course = np.empty((size, len(probes))), np.empty((size, size)), np.empty(n_patterns)
    for n, v in enumerate(where):
        ridge, moment = ridges[n] + TINY, moments[n]
        for a in range(size):
            for j in range(len(probes)):
                products[a, j] = _dot(blocks[v, a], probes[j])
        determinant = 1.0
        for a in range(size):
            for b in range(a + 1):
                entry = grams[v, a, b]
                for j in range(n_patterns, len(probes)):
                    entry -= products[a, j] * products[b, j]
                for i in range(b):
                    entry -= factor[a, i] * factor[b, i]
                factor[a, b] = entry / factor[b, b] if b < a else np.sqrt(max(entry, 0.0) + ridge)
            determinant *= factor[a, a] ** 2 / ridge
            for j in range(n_patterns):
                for b in range(a):
                    products[a, j] -= factor[a, b] * products[b, j]
                products[a, j] /= factor[a, a]
        explained = _strongest(products, course, moment)
        for a in range(size - 1, -1, -1):
            for b in range(a + 1, size):
                moment[a] -= factor[b, a] * moment[b]
            moment[a] /= factor[a, a]
        values[n] = (explained - np.log(determinant)) / 2 if ridges[n] > 0 else -np.inf


@kernel
def _strongest(products: Array, course: Array, moment: Array) -> float:
    """Power iterations: the first columns of `products` times the unit `course` that makes them longest."""
    for j in range(len(course)):
        course[j] = 1 / np.sqrt(len(course))
    explained = 0.0
    for _ in range(1 if len(course) == 1 else POWER_ITERATIONS):
        explained = length = 0.0
        for a in range(len(moment)):
            moment[a] = 0
            for j in range(len(course)):
                moment[a] += products[a, j] * course[j]
            explained += moment[a] ** 2
        if len(course) > 1:
            for j in range(len(course)):
                course[j] = 0
                for a in range(len(moment)):
                    course[j] += products[a, j] * moment[a]
                length += course[j] ** 2
            for j in range(len(course)):
                course[j] /= np.sqrt(length) + TINY
    return explained
