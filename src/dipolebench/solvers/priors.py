"""Source covariances R, and the final ReML in which every scheme ends (the paper's stage 4)."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from dipolebench.arrays import Array
from dipolebench.reduction.model import Model
from dipolebench.reduction.problem import Problem
from dipolebench.solvers.estimate import Estimate
from dipolebench.solvers.reml import Fit, reml

if TYPE_CHECKING:
    from dipolebench.head.patches import Patches

# Vertices in a block of the lead field that stays in the processor's cache.
BLOCK = 512
# Eigenvalues under this share of the largest stand for zero.
ROUNDING = 1e-12


class Prior:
    """A source covariance R, known through the products that an inversion needs."""

    @cached_property
    def projected(self) -> Array:
        """L R L'."""
        raise NotImplementedError

    @cached_property
    def spectrum(self) -> tuple[Array, Array]:
        """Eigenvalues and eigenvectors of L R L'."""
        return np.linalg.eigh(self.projected)

    def back_project(self, fields: Array) -> Array:
        """R L' fields."""
        raise NotImplementedError

    def diagonal(self) -> Array:
        raise NotImplementedError


@dataclass(eq=False)
class VertexPrior(Prior):
    """R = diag(variances)."""

    lead_field: Array
    variances: Array

    @cached_property
    def projected(self) -> Array:
        roots, total = np.sqrt(self.variances), np.zeros((len(self.lead_field),) * 2)
        for start in range(0, len(roots), BLOCK):
            block = self.lead_field[:, start : start + BLOCK] * roots[start : start + BLOCK]
            total += block @ block.T
        return total

    def back_project(self, fields: Array) -> Array:
        currents = fields.T @ self.lead_field
        currents *= self.variances
        return currents.T

    def diagonal(self) -> Array:
        return self.variances


@dataclass(eq=False)
class TurnedPrior(VertexPrior):
    """R is diagonal on the columns of `axes` (locations, 3, 3), to which `lead_field` has been turned."""

    axes: Array

    def back_project(self, fields: Array) -> Array:
        turned = super().back_project(fields)
        return (self.axes @ turned.reshape(len(self.axes), 3, -1)).reshape(turned.shape)

    def diagonal(self) -> Array:
        return np.vecdot(self.axes**2, self.variances.reshape(-1, 1, 3)).ravel()


@dataclass(eq=False)
class PatchPrior(Prior):
    """R = sum of variances_i q_i q_i'."""

    patches: "Patches"
    variances: Array

    @cached_property
    def roots(self) -> Array:
        """A, with A'A = L R L': one row for each patch that has variance."""
        used = np.flatnonzero(self.variances)
        return self.patches.fields[used] * np.sqrt(self.variances[used, None])

    @cached_property
    def projected(self) -> Array:
        return self.roots.T @ self.roots

    @cached_property
    def spectrum(self) -> tuple[Array, Array]:
        """For few patches, from the smaller A A', which has the same eigenvalues but for zeros."""
        if len(self.roots) >= self.roots.shape[1]:
            return super().spectrum
        values, vectors = np.linalg.eigh(self.roots @ self.roots.T)
        kept = values > ROUNDING * values[-1]
        return values[kept], self.roots.T @ (vectors[:, kept] / np.sqrt(values[kept]))

    def back_project(self, fields: Array) -> Array:
        used, amplitudes = np.flatnonzero(self.variances), np.zeros((len(self.variances), fields.shape[1]))
        amplitudes[used] = self.variances[used, None] * (self.patches.fields[used] @ fields)
        return self.patches.spread(amplitudes)

    def diagonal(self) -> Array:
        return self.patches.diagonal(self.variances)


def uniform_prior(model: Model) -> VertexPrior:
    """R = I. It does not depend on the data, so the model keeps it with its eigendecomposition."""
    return model.once(
        "uniform prior", lambda: VertexPrior(model.lead_field, np.ones(model.lead_field.shape[1]))
    )


def weigh(problem: Problem, *priors: Prior) -> tuple[Fit, list[tuple[float, Prior]]]:
    """The ReML of the sensor noise and those `priors` that are not empty, and each with its weight."""
    used, noise = [prior for prior in priors if np.trace(prior.projected) > 0], problem.model.noise_components
    components = np.array([*noise, *(prior.projected for prior in used)])
    spectrum = used[0].spectrum if len(noise) == len(used) == 1 else None
    fit = reml(problem.covariance, problem.n_samples, components, spectrum)
    return fit, list(zip(fit.weights[len(noise) :], used, strict=True))


def localise(problem: Problem, *priors: Prior, maps: Sequence[Array] = ()) -> Estimate:
    """Weigh `priors` against the sensor noise and return the posterior mean J = R L' P Y.

    Each of `maps` (vertices,) adds a prior with those relative variances. Empty priors are left out, so
    a search that kept no source gives zero currents and the free energy of noise alone.
    """
    if problem.weigh_for_mean:
        problem = problem.averaged()
    fit, weighted = weigh(
        problem, *priors, *(VertexPrior(problem.lead_field, np.asarray(m, float)) for m in maps)
    )

    def back_project(fields: Array) -> Array:
        parts = [prior.back_project(weight * fields) for weight, prior in weighted]
        return sum(parts[1:], parts[0]) if parts else np.zeros((problem.lead_field.shape[1], fields.shape[1]))

    def variance() -> Array:
        gain = back_project(np.linalg.cholesky(fit.precision))
        before = sum(weight * prior.diagonal() for weight, prior in weighted)
        return np.maximum(before - np.vecdot(gain, gain), 0) / problem.n_pooled

    def apply(data: Array) -> Array:
        return back_project(fit.precision @ data)

    return Estimate(apply(problem.reduced_mean), fit.free_energy, problem.temporal_modes, variance, apply)
