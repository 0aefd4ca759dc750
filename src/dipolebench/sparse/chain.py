"""One chain of modes: each posterior sample starts MM, and the local minimum it reaches is recorded."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, fields, replace
from typing import Any, Protocol

import numpy as np

from dipolebench.arrays import Array
from dipolebench.errors import InputError, unknown
from dipolebench.sparse.collapsed import CollapsedSampler
from dipolebench.sparse.gibbs import GibbsSampler
from dipolebench.sparse.problem import Problem, Solution
from dipolebench.sparse.solvers import MAX_PASSES, Landmark, irmxne, mxne

SAMPLERS: dict[str, type[CollapsedSampler] | type[GibbsSampler]] = {
    "collapsed": CollapsedSampler,
    "gibbs": GibbsSampler,
}
# Steps that are discarded. The collapsed sampler fades the data in over the first half.
BURN_IN = 100
# Steps between looks at which locations matter. A look costs about as much as two modes.
SURVEY_STEPS = 20
# A chain keeps about this many variances a step, by keeping every so many steps' whole vector.
VARIANCES_A_STEP = 256

Progress = Callable[[int], object]


class Archive(Protocol):
    def __getitem__(self, name: str, /) -> Any: ...


class Catalogue:
    """Numbers the distinct supports, and keeps the lowest solution for each."""

    def __init__(self, modes: Iterable[Solution] = ()) -> None:
        self.modes: list[Solution] = []
        self._numbers: dict[tuple[int, ...], int] = {}
        for mode in modes:
            self.add(mode)

    def add(self, mode: Solution) -> int:
        number = self._numbers.setdefault(tuple(mode.support.tolist()), len(self.modes))
        if number == len(self.modes):
            self.modes.append(mode)
        elif mode.objective < self.modes[number].objective:
            self.modes[number] = mode
        return number


@dataclass(frozen=True, eq=False)
class Chain:
    """What a chain has found, and the state from which it goes on.

    `modes` holds the lowest minimum seen for each distinct support. `visits` (samples,) indexes it, and
    `objectives` (samples,) is each sample's own F. `variances` (kept samples, locations) are draws of v.
    """

    sampler: str
    seed: int
    number: int
    passes: int
    fingerprint: Array
    state: Array
    modes: tuple[Solution, ...]
    visits: Array
    objectives: Array
    variances: Array

    def __len__(self) -> int:
        return len(self.visits)

    def check_belongs_to(self, problem: Problem) -> None:
        if not np.allclose(self.fingerprint, _fingerprint(problem), rtol=1e-9, atol=0):
            raise InputError(f"chain {self.number} was run on another problem; run it again")

    def to_arrays(self) -> dict[str, Any]:
        """Plain arrays, for `np.savez(file, **chain.to_arrays())`."""
        arrays = {
            field.name: np.asarray(getattr(self, field.name))
            for field in fields(self)
            if field.name != "modes"
        }
        return arrays | {
            "mode_sizes": np.array([len(mode.support) for mode in self.modes]),
            "mode_supports": np.concatenate([mode.support for mode in self.modes]),
            "mode_amplitudes": np.concatenate([mode.amplitudes for mode in self.modes]),
            "mode_values": np.array([(mode.objective, mode.gap) for mode in self.modes]),
        }

    @classmethod
    def from_arrays(cls, arrays: Archive) -> "Chain":
        """The inverse of `to_arrays`. It takes what `np.load` returns."""
        cuts = np.cumsum(arrays["mode_sizes"])[:-1]
        supports, amplitudes = (np.split(arrays[name], cuts) for name in ("mode_supports", "mode_amplitudes"))
        modes = tuple(map(Solution, supports, amplitudes, *arrays["mode_values"].T.tolist()))
        plain = {field.name: arrays[field.name] for field in fields(cls) if field.name != "modes"}
        return cls(modes=modes, **{name: a if a.ndim else a.item() for name, a in plain.items()})


def run_chain(
    problem: Problem,
    n_samples: int,
    *,
    seed: int = 0,
    number: int = 0,
    sampler: str = "collapsed",
    burn_in: int = BURN_IN,
    passes: int = MAX_PASSES,
    progress: Progress | None = None,
) -> Chain:
    """Run chain `number` of the run `seed` for `n_samples` modes. `progress(1)` is called after each."""
    if sampler not in SAMPLERS:
        raise InputError(unknown("sampler", sampler, SAMPLERS))
    if min(seed, number, burn_in) < 0 or n_samples < 1:
        raise InputError("n_samples must be at least 1, and seed, number and burn_in at least 0")
    rng = _stream(seed, number, 0)
    state = SAMPLERS[sampler].start(problem, rng)
    walker = SAMPLERS[sampler](problem, state)
    for step in range(burn_in):
        if step % SURVEY_STEPS == 0:
            walker.attend(_survey(problem, walker.gamma).correlations)
        walker.step(rng, warmth=min(1.0, 2 * (step + 1) / burn_in))
    nothing = (), np.empty(0, int), np.empty(0), np.empty((0, problem.n_locations))
    chain = Chain(sampler, seed, number, passes, _fingerprint(problem), state, *nothing)
    return _record(walker, chain, n_samples, progress)


def extend_chain(
    problem: Problem, chain: Chain, n_samples: int, *, progress: Progress | None = None
) -> Chain:
    """Add `n_samples` modes. The result is the chain that one longer run gives."""
    chain.check_belongs_to(problem)
    if n_samples < 1:
        return chain
    walker = SAMPLERS[chain.sampler](problem, chain.state.copy())
    return _record(walker, chain, n_samples, progress)


def _record(
    walker: CollapsedSampler | GibbsSampler, chain: Chain, n_samples: int, progress: Progress | None
) -> Chain:
    problem, landmark = walker.problem, None
    catalogue = Catalogue(chain.modes)
    visits, objectives, variances = chain.visits.tolist(), chain.objectives.tolist(), list(chain.variances)
    for sample in range(len(chain), len(chain) + n_samples):
        rng = _stream(chain.seed, chain.number, sample + 1)
        if sample % SURVEY_STEPS == 0:
            landmark = _survey(problem, walker.gamma)
            walker.attend(landmark.correlations)
        walker.step(rng)
        mode = irmxne(problem, 1 / walker.gamma, passes=chain.passes, landmark=landmark)
        visits.append(catalogue.add(mode))
        objectives.append(mode.objective)
        if sample % (1 + problem.n_locations // VARIANCES_A_STEP) == 0:
            variances.append(walker.variances(rng))
        if progress:
            progress(1)
    return replace(
        chain,
        state=walker.state,
        modes=tuple(catalogue.modes),
        visits=np.array(visits),
        objectives=np.array(objectives),
        variances=np.array(variances),
    )


def _stream(seed: int, number: int, sample: int) -> np.random.Generator:
    """Each sample has its own random numbers, so it does not matter where a chain was stopped."""
    return np.random.default_rng(np.random.SeedSequence(seed, spawn_key=(number, sample)))


def _survey(problem: Problem, gamma: Array) -> Landmark:
    """The residual of the first MM pass. Those of the next few samples are near it."""
    first = mxne(problem, 1 / gamma)
    return Landmark.at(problem, problem.residual(first.support, first.amplitudes))


def _fingerprint(problem: Problem) -> Array:
    """Numbers that change with any part of the problem but, unlike a hash, survive rounding error."""
    rng = np.random.RandomState(0)
    probes = [
        np.linalg.norm(array @ rng.rand(array.shape[1]) * rng.rand(len(array)))
        for array in (problem.gain, problem.data)
    ]
    return np.array([*problem.blocks.shape, problem.block_size, problem.lam, *probes])
