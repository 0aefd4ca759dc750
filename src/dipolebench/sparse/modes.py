"""What several chains of modes say together."""

from collections.abc import Sequence
from dataclasses import dataclass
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


@dataclass(frozen=True, eq=False)
class ModeAnalysis:
    """The distinct `modes`, commonest first, and how often each chain reached them.

    `visits` has, for each chain, the index in `modes` of each sample. `uniform` is irMxNE's own solution.
    """

    modes: tuple[Solution, ...]
    visits: tuple[Array, ...]
    uniform: Solution
    chains: tuple[Chain, ...]
    n_locations: int
    tolerance: float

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
        return min(self.modes, key=lambda mode: mode.objective)

    @cached_property
    def support_frequency(self) -> Array:
        """The share of samples in whose mode each location is active: (locations,)."""
        return (self.frequencies @ self._supports).clip(max=1)

    @cached_property
    def chain_support_frequency(self) -> Array:
        """The same from each chain alone: (chains, locations)."""
        return np.array([self._shares(visits) for visits in self.visits]) @ self._supports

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
        return sparse.csr_array(self._supports.T @ (self._supports * self.frequencies[:, None]))

    @property
    def switch_steps(self) -> float:
        """The mean number of steps between changes of mode, or infinity if there was none."""
        switches = sum(np.count_nonzero(np.diff(visits)) for visits in self.visits)
        return float((self.n_samples - len(self.visits)) / switches) if switches else np.inf

    @cached_property
    def _supports(self) -> sparse.csr_array:
        """Indicators, (modes, locations)."""
        columns = np.concatenate([mode.support for mode in self.modes])
        starts = np.cumsum([0] + [len(mode.support) for mode in self.modes])
        return sparse.csr_array((np.ones(len(columns)), columns, starts), (len(self.modes), self.n_locations))

    def _shares(self, visits: Array) -> Array:
        return np.bincount(visits, minlength=len(self.modes)) / len(visits)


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
