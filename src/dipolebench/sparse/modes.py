"""What several chains of modes say together."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
from scipy import sparse

from dipolebench.arrays import Array
from dipolebench.errors import InputError
from dipolebench.sparse.chain import Catalogue, Chain
from dipolebench.sparse.problem import Problem, Solution
from dipolebench.sparse.solvers import irmxne

# Four chains this close have a pooled standard error of about 0.025 at the worst location.
AGREEMENT = 0.1
# So many of the commonest modes compete at a time to stand for their neighbours.
CANDIDATES = 64


@dataclass(frozen=True, eq=False)
class ModeAnalysis:
    """The distinct modes, and how often each chain reached them.

    In the result of `merged`, a mode stands for all that lie near it, and `exact` has them one by one.
    """

    modes: tuple[Solution, ...]  # commonest first
    visits: tuple[Array, ...]  # for each chain, the index in `modes` of each sample
    uniform: Solution  # irMxNE's own solution
    chains: tuple[Chain, ...]
    n_locations: int
    tolerance: float
    exact: "ModeAnalysis | None" = field(default=None, kw_only=True)

    @property
    def n_samples(self) -> int:
        return sum(map(len, self.visits))

    @cached_property
    def frequencies(self) -> Array:
        """The share of samples that led to each mode."""
        return self._shares(np.concatenate(self.visits))

    @property
    def best(self) -> Solution:
        """The sampled mode with the lowest objective."""
        return min((self.exact or self).modes, key=lambda mode: mode.objective)

    @cached_property
    def support_frequency(self) -> Array:
        """The share of samples in whose mode each location is active: (locations,)."""
        exact = self.exact or self
        return (exact.frequencies @ exact._supports).clip(max=1)

    @cached_property
    def chain_support_frequency(self) -> Array:
        """The same from each chain alone: (chains, locations)."""
        exact = self.exact or self
        return np.array([exact._shares(visits) for visits in exact.visits]) @ exact._supports

    @property
    def disagreement(self) -> float:
        """The diagnostic: the largest difference between two chains in any support frequency."""
        return float(np.ptp(self.chain_support_frequency, axis=0).max())

    @property
    def converged(self) -> bool:
        return self.disagreement <= self.tolerance

    @cached_property
    def coactivation(self) -> sparse.csr_array:
        """The share of samples in which two locations are both active: sparse, (locations, locations)."""
        exact = self.exact or self
        return sparse.csr_array(exact._supports.T @ (exact._supports * exact.frequencies[:, None]))

    @property
    def switch_steps(self) -> float:
        """The mean number of steps between changes of mode, or infinity if there was none."""
        switches = sum(np.count_nonzero(np.diff(visits)) for visits in self.visits)
        return float((self.n_samples - len(self.visits)) / switches) if switches else np.inf

    def merged(self, positions_mm: Array, within_mm: float) -> "ModeAnalysis":
        """Count as one the modes whose sources pair off, each at most `within_mm` from its partner.

        The mode that has the most samples so near it stands for them all, and so on with those that are left.
        """
        if not within_mm:
            return self
        leaders, sizes = np.full(len(self.modes), -1), np.array([len(mode.support) for mode in self.modes])
        for size in np.unique(sizes):
            members = np.flatnonzero(sizes == size)
            supports = np.array([self.modes[i].support for i in members]).reshape(len(members), size)
            leaders[members] = members[_leaders(supports, self.frequencies[members], positions_mm, within_mm)]
        totals = np.bincount(leaders, self.frequencies, len(leaders))
        order = np.argsort(-totals, kind="stable")
        visits = tuple(np.argsort(order)[leaders[visits]] for visits in self.visits)
        modes = tuple(self.modes[i] for i in order[: np.count_nonzero(totals)])
        return replace(self, modes=modes, visits=visits, exact=self)

    @cached_property
    def _supports(self) -> sparse.csr_array:
        """Indicators, (modes, locations)."""
        columns = np.concatenate([mode.support for mode in self.modes])
        starts = np.cumsum([0] + [len(mode.support) for mode in self.modes])
        return sparse.csr_array((np.ones(len(columns)), columns, starts), (len(self.modes), self.n_locations))

    def _shares(self, visits: Array) -> Array:
        return np.bincount(visits, minlength=len(self.modes)) / len(visits)


def _leaders(supports: Array, frequencies: Array, positions_mm: Array, within_mm: float) -> Array:
    """For each of some supports (modes, sources), commonest first, the one that stands for it."""
    used, indices = np.unique(supports, return_inverse=True)
    leaders, indices = np.full(len(supports), -1), indices.reshape(supports.shape)
    while len(left := np.flatnonzero(leaders < 0)):
        candidates = left[:CANDIDATES]
        offsets = positions_mm[supports[candidates], None] - positions_mm[used]
        close = np.einsum("csux,csux->csu", offsets, offsets) <= within_mm**2
        # Each source of a mode is near one of the candidate's; and then, for the few that pass, the reverse.
        near = close.any(axis=1)[:, indices[left].T].all(axis=1)
        i, j = np.nonzero(near)
        near[i, j] = close[i[:, None], :, indices[left[j]]].any(axis=1).all(axis=1)
        for best in np.argsort(-(near @ frequencies[left]), kind="stable"):
            if leaders[candidates[best]] < 0:
                leaders[left[near[best] & (leaders[left] < 0)]] = candidates[best]
    return leaders


def combine_chains(
    problem: Problem, chains: Sequence[Chain], *, tolerance: float = AGREEMENT
) -> ModeAnalysis:
    """Pool two or more chains. This does not insist that they agree: see `converged`."""
    if len(chains) < 2:
        raise InputError("at least two chains are needed, since one alone cannot show that it is trapped")
    if len({(chain.seed, chain.number) for chain in chains}) < len(chains):
        raise InputError("two chains have the same seed and number, so their agreement would mean nothing")
    catalogue, visits = Catalogue(), []
    for chain in chains:
        chain.check_belongs_to(problem)
        visits.append(np.array([catalogue.add(mode) for mode in chain.modes])[chain.visits])
    objectives = np.array([mode.objective for mode in catalogue.modes])
    order = np.lexsort((objectives, -np.bincount(np.concatenate(visits))))
    rank = np.argsort(order)
    return ModeAnalysis(
        modes=tuple(catalogue.modes[index] for index in order),
        visits=tuple(rank[indices] for indices in visits),
        uniform=irmxne(problem),
        chains=tuple(chains),
        n_locations=problem.n_locations,
        tolerance=tolerance,
    )
