"""Run chains of modes until they agree."""

import math
from collections.abc import Sequence
from typing import Any

from tqdm.auto import tqdm

from dipolebench.errors import InputError
from dipolebench.sparse.chain import Chain, extend_chain, run_chain
from dipolebench.sparse.modes import AGREEMENT, ModeAnalysis, combine_chains
from dipolebench.sparse.problem import Problem

N_SAMPLES = 1000
N_CHAINS = 4
MAX_SAMPLES = 40_000
# Chains that disagree are lengthened by this factor. Looking more often would favour chance agreement.
GROWTH = 1.5


class ChainsDisagreeError(RuntimeError):
    """The chains had not agreed at the limit. `partial` is the `ModeAnalysis` so far."""

    def __init__(self, partial: ModeAnalysis) -> None:
        super().__init__(partial)
        self.partial = partial

    @property
    def finding(self) -> str:
        return (
            f"after {self.partial.n_samples} samples, the chains still differ by "
            f"{self.partial.disagreement:.2f} in a support frequency (allowed: {self.partial.tolerance:g}), "
            "so the frequencies are not reliable"
        )

    def __str__(self) -> str:
        return (
            f"{self.finding}. Raise max_samples, or raise the penalty to get fewer sources. "
            "This error's `partial` holds the result so far."
        )


def sample_until_agreement(
    problem: Problem,
    *,
    n_samples: int = N_SAMPLES,
    seed: int = 0,
    n_chains: int = N_CHAINS,
    chains: Sequence[Chain] = (),
    tolerance: float = AGREEMENT,
    max_samples: int = MAX_SAMPLES,
    progress: bool = False,
    **options: Any,
) -> ModeAnalysis:
    """Sample at least `n_samples` modes over all chains, and more until the chains agree.

    `chains` that were already run are continued in place of new ones. `options` (`sampler`, `burn_in`,
    `passes`) go to `run_chain`. `progress` shows a bar.

    Raises
    ------
    ChainsDisagreeError
        If, at `max_samples`, two chains differ by more than `tolerance` in a support frequency.
    """
    n_chains = len(chains) or n_chains
    if n_chains < 2 or n_samples < 1 or not tolerance > 0:
        raise InputError("n_chains must be at least 2, n_samples at least 1 and tolerance above 0")
    length = max([math.ceil(n_samples / n_chains), *map(len, chains)])
    limit = max_samples // n_chains
    with tqdm(
        total=length * n_chains, initial=sum(map(len, chains)), unit="mode", disable=not progress
    ) as bar:
        chains = chains or [
            run_chain(problem, length, seed=seed, number=number, progress=bar.update, **options)
            for number in range(n_chains)
        ]
        while True:
            chains = [
                extend_chain(problem, chain, length - len(chain), progress=bar.update) for chain in chains
            ]
            result = combine_chains(problem, chains, tolerance=tolerance)
            bar.set_postfix(disagreement=f"{result.disagreement:.2f}")
            if result.converged:
                return result
            if length >= limit:
                raise ChainsDisagreeError(result)
            length = min(math.ceil(GROWTH * length), limit)
            bar.total = length * n_chains
