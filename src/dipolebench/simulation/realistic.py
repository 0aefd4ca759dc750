"""The study's data sets under a scenario."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from dipolebench.arrays import Array
from dipolebench.head.patches import PER_HEMISPHERE, SMOOTHNESS
from dipolebench.head.settings import HeadSettings
from dipolebench.reduction.library import patterns_of
from dipolebench.reduction.problem import Problem
from dipolebench.reduction.reduce import reduce_trials
from dipolebench.simulation import dynamics
from dipolebench.simulation.configurations import CONFIGURATIONS
from dipolebench.simulation.data_set import Simulator, noise_sd
from dipolebench.simulation.fine_cortex import FineCortex
from dipolebench.simulation.scenarios import ANATOMICAL, Scenario
from dipolebench.simulation.streams import stream
from dipolebench.simulation.truth import Truth

if TYPE_CHECKING:
    from dipolebench.simulation.true_head import TrueHead

# Each direction of the coregistration error needs a forward solution of its own.
DIRECTIONS = 8

# Configuration, SNR in dB and location.
Coordinates = tuple[str, float, int]


def draw_locations(
    study: Simulator, configurations: Sequence[str], snrs_db: Sequence[float], count: int
) -> list[Coordinates]:
    """`count` of the simulator's locations for each condition, drawn anew so that few repeat."""
    pool = len(study.locations)
    return [
        (configuration, snr_db, int(location))
        for configuration in configurations
        for snr_db in snrs_db
        for location in stream(study.seed, "cases", configuration, snr_db).permutation(pool)[:count]
    ]


@dataclass(frozen=True, eq=False)
class RealisticSimulator:
    """Each effect has its own random stream, so scenarios differ by their effects alone."""

    study: Simulator
    head_settings: HeadSettings
    scenario: Scenario

    def data_sets(self, wanted: Sequence[Coordinates]) -> Iterator[tuple[Truth, Problem]]:
        truths = [self.study.truth(configuration, location) for configuration, _, location in wanted]
        if self.scenario.has(*ANATOMICAL):
            placed = self._on_true_head(wanted, truths)
        else:
            placed = [(truth, self.study.head.lead_field[:, truth.vertices]) for truth in truths]
        for at, (truth, fields) in zip(wanted, placed, strict=True):
            yield self._observe(at, truth, fields)

    def _stream(self, effect: str, at: Coordinates) -> np.random.Generator:
        return stream(self.study.seed, effect, *at)

    def _on_true_head(
        self, wanted: Sequence[Coordinates], truths: Sequence[Truth]
    ) -> list[tuple[Truth, Array]]:
        """Each truth where it really lies, with the fields (channels, sources) of its sources."""
        scenario, grid, true_head = self.scenario, self.study.head.mesh, self._true_head
        cortex = FineCortex(true_head.mesh, true_head.is_left, grid, self.study.centres)
        moved, spreads = [], []
        for at, truth in zip(wanted, truths, strict=True):
            centres = cortex.of_grid[truth.vertices]
            if scenario.has("off_grid"):
                symmetric = CONFIGURATIONS[at[0]].symmetric
                centres = cortex.scatter(truth.vertices, self._stream("off_grid", at), symmetric=symmetric)
                positions = cortex.mesh.positions_mm[centres]
                truth = Truth(grid.distances_mm(positions).argmin(axis=1), positions, truth.courses)
            moved.append(truth)
            spreads.append(
                [
                    cortex.patch(centre, scenario.size("extended"))
                    if scenario.has("extended")
                    else ([centre], [1.0])
                    for centre in centres
                ]
            )

        shifts, chosen = np.zeros((1, 3)), np.zeros(len(wanted), int)
        if scenario.has("coregistration"):
            shifts = stream(self.study.seed, "directions").standard_normal((DIRECTIONS, 3))
            shifts *= scenario.size("coregistration") / np.linalg.norm(shifts, axis=1, keepdims=True)
            chosen = np.array([self._stream("coregistration", at).integers(DIRECTIONS) for at in wanted])
        fields: dict[int, Array] = {}
        for direction in np.unique(chosen):
            members = np.flatnonzero(chosen == direction).tolist()
            needed = np.unique(np.concatenate([vertices for i in members for vertices, _ in spreads[i]]))
            gain = true_head.fields(needed, shifts[direction], wrong_conductor=scenario.has("conductor"))
            for i in members:
                columns = [gain[:, needed.searchsorted(vertices)] @ shares for vertices, shares in spreads[i]]
                fields[i] = np.column_stack(columns)
        return [(truth, fields[i]) for i, truth in enumerate(moved)]

    def _observe(self, at: Coordinates, truth: Truth, fields: Array) -> tuple[Truth, Problem]:
        study, scenario, (configuration, snr_db, _) = self.study, self.scenario, at
        courses, samples_per_ms = truth.courses, study.timing.sfreq / 1000
        if scenario.has("unequal"):
            courses = dynamics.unequal(courses, scenario.size("unequal"), self._stream("unequal", at))
        if scenario.has("bursts"):
            width, together = (
                scenario.size("bursts") * samples_per_ms,
                CONFIGURATIONS[configuration].correlated,
            )
            courses = dynamics.bursts(courses, width, self._stream("bursts", at), together=together)
        signal, rng = fields @ courses, self._stream("noise", at)
        if not scenario.has("jitter", "brain_noise"):
            return replace(truth, courses=courses), study.observe(signal, snr_db, rng)

        each = courses[None]
        if scenario.has("jitter"):
            width = scenario.size("jitter") * samples_per_ms
            each = dynamics.jittered(courses, study.n_trials, width, self._stream("jitter", at))
        noise = self._noise(noise_sd(signal, study.head.channel_types, snr_db), rng)
        trials = study.model.projector @ fields @ each + noise
        return replace(truth, courses=each.mean(axis=0)), reduce_trials(study.model, trials, study.timing)

    def _noise(self, sd: Array, rng: np.random.Generator) -> Array:
        """(trials, spatial modes, samples). The brain takes its share of the channels' variance."""
        projector = self.study.model.projector
        shape = (self.study.n_trials, len(projector), self.study.n_samples)
        white = np.linalg.cholesky((projector * sd**2) @ projector.T) @ rng.standard_normal(shape)
        if not self.scenario.has("brain_noise"):
            return white
        share, (power, root) = self.scenario.size("brain_noise"), self._background
        gain = np.sqrt(share / np.mean(power / sd**2))
        return np.sqrt(1 - share) * white + gain * root @ dynamics.pink_noise(shape, rng)

    @cached_property
    def _background(self) -> tuple[Array, Array]:
        """Of independent unit noise in every patch: each channel's variance, and a root of its covariance."""
        fields = self.study.head.lead_field @ patterns_of(self.study.model, PER_HEMISPHERE, SMOOTHNESS)
        reduced = self.study.model.projector @ fields
        values, vectors = np.linalg.eigh(reduced @ reduced.T)
        return np.vecdot(fields, fields), vectors * np.sqrt(np.maximum(values, 0)) @ vectors.T

    @cached_property
    def _true_head(self) -> "TrueHead":
        from dipolebench.simulation.true_head import TrueHead  # imports MNE

        return TrueHead(self.head_settings, self.study.head)
