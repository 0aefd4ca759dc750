"""The study's data sets under a scenario."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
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
from dipolebench.simulation.data_set import AMPLITUDE, Simulator, noise_sd
from dipolebench.simulation.fine_cortex import FineCortex
from dipolebench.simulation.lab import Lab
from dipolebench.simulation.person import Person
from dipolebench.simulation.recorded_noise import RecordedNoise
from dipolebench.simulation.scenarios import ANATOMICAL, Scenario
from dipolebench.simulation.streams import stream
from dipolebench.simulation.truth import Truth

if TYPE_CHECKING:
    from dipolebench.simulation.true_head import TrueHead

# Each direction of the coregistration error needs a forward solution of its own, and is another person.
DIRECTIONS = 8

# Configuration, level (the SNR in dB or the amplitude in nA m) and location.
Coordinates = tuple[str, float, int]


def draw_locations(
    study: Simulator,
    configurations: Sequence[str],
    levels: Sequence[float],
    count: int,
    *,
    same: bool = False,
) -> list[Coordinates]:
    """`count` of the simulator's locations for each condition, drawn anew so that few repeat.

    With `same`, every level has the same ones.
    """
    pool = len(study.locations)
    return [
        (configuration, level, int(location))
        for configuration in configurations
        for level in levels
        for location in stream(study.seed, "cases", configuration, level * (not same)).permutation(pool)[
            :count
        ]
    ]


@dataclass(frozen=True, eq=False)
class RealisticSimulator:
    """Each effect has its own random stream, so scenarios differ by their effects alone."""

    study: Simulator
    head_settings: HeadSettings
    scenario: Scenario
    lab: Lab = field(default_factory=Lab)

    def data_sets(self, wanted: Sequence[Coordinates]) -> Iterator[tuple[Truth, Problem]]:
        sources = self.lab.sources or self.study
        truths = [sources.truth(configuration, location) for configuration, _, location in wanted]
        if self.scenario.has(*ANATOMICAL):
            placed = self._on_true_head(wanted, truths, sources)
        else:
            head = sources.head if self.lab.true_head else self.study.head
            placed = [(head.mesh.positions_mm[t.vertices], head.lead_field[:, t.vertices]) for t in truths]
        for at, truth, (positions, fields) in zip(wanted, truths, placed, strict=True):
            nearest = self.study.head.mesh.distances_mm(positions).argmin(axis=1)
            scale = 1e-9 * at[1] / AMPLITUDE if self.lab.in_nam else 1
            yield self._observe(at, Truth(nearest, positions, scale * truth.courses), fields)

    def _stream(self, effect: str, at: Coordinates) -> np.random.Generator:
        configuration, level, location = at
        shared = self.lab.same_sources and effect != "noise"
        return stream(self.study.seed, effect, configuration, 0 if shared else level, location)

    def _on_true_head(
        self, wanted: Sequence[Coordinates], truths: Sequence[Truth], sources: Simulator
    ) -> list[tuple[Array, Array]]:
        """For each truth, where its sources really lie and their fields (channels, sources)."""
        scenario, true_head = self.scenario, self._true_head
        grid = self.study.head.mesh.positions_mm / true_head.geometry.placement.scale
        cells = sources.centres if sources.region is None else np.arange(len(grid))
        barred = true_head.medial_wall if scenario.has("other_head") else ()  # a person has no cortex there
        cortex = FineCortex(true_head.mesh, true_head.is_left, grid, cells, barred)
        places, spreads = [], []
        for at, truth in zip(wanted, truths, strict=True):
            centres = cortex.of_grid[truth.vertices]
            if scenario.has("off_grid"):
                symmetric = CONFIGURATIONS[at[0]].symmetric
                centres = cortex.scatter(truth.vertices, self._stream("off_grid", at), symmetric=symmetric)
            places.append(centres)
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
        placed: dict[int, tuple[Array, Array]] = {}
        for direction in np.unique(chosen).tolist():
            members = np.flatnonzero(chosen == direction).tolist()
            needed = np.unique(np.concatenate([vertices for i in members for vertices, _ in spreads[i]]))
            person = Person.draw(true_head.is_eeg, stream(self.study.seed, "person", direction))
            gain, positions = true_head.fields(
                needed,
                shifts[direction],
                wrong_conductor=scenario.has("conductor"),
                person=person if scenario.has("other_head") else None,
            )
            for i in members:
                columns = [gain[:, needed.searchsorted(vertices)] @ shares for vertices, shares in spreads[i]]
                placed[i] = positions[needed.searchsorted(places[i])], np.column_stack(columns)
        return [placed[i] for i in range(len(wanted))]

    def _observe(self, at: Coordinates, truth: Truth, fields: Array) -> tuple[Truth, Problem]:
        study, scenario, lab, (configuration, level, _) = self.study, self.scenario, self.lab, at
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
        sd = self._sensor_sd if lab.in_nam else noise_sd(signal, study.head.channel_types, level)
        if not (lab.noise or scenario.has("jitter", "brain_noise", "other_head")):
            return replace(truth, courses=courses), study.in_white_noise(signal, sd, rng)

        each = courses[None]
        if scenario.has("jitter"):
            width = scenario.size("jitter") * samples_per_ms
            each = dynamics.jittered(courses, study.n_trials, width, self._stream("jitter", at))
        noise, noise_cov = self._recorded(lab.noise, sd, rng) if lab.noise else (self._noise(sd, rng), None)
        trials = study.model.projector @ fields @ each + noise
        problem = reduce_trials(study.model, trials, study.timing, noise_cov)
        return replace(truth, courses=each.mean(axis=0)), replace(problem, noise_is_recorded=bool(lab.noise))

    def _noise(self, sd: Array, rng: np.random.Generator) -> Array:
        """(trials, spatial modes, samples). With an SNR, the channels' variances are `sd`^2 on average."""
        scenario, in_nam = self.scenario, self.lab.in_nam
        if not scenario.has("brain_noise", "other_head"):
            return self._white(sd, rng)[0]
        power, root = self._background
        if in_nam or scenario.has("other_head"):  # sensors and brain each have their physical size
            sensors, brain = self._sensor_sd, 1e-9 * scenario.size("other_head")
            gain = self._gain(sensors**2 + brain**2 * power, sd)
            sensors, brain = gain * sensors, gain * brain
        else:
            share = scenario.size("brain_noise")
            sensors, brain = np.sqrt(1 - share) * sd, np.sqrt(share) * self._gain(power, sd)
        return self._white(sensors, rng)[0] + brain * root @ dynamics.pink_noise(self._shape, rng)

    def _recorded(self, recorded: RecordedNoise, sd: Array, rng: np.random.Generator) -> tuple[Array, Array]:
        """The noise, and its covariance from other data. Sensor noise is added only if asked for."""
        gain, (noise, covariance) = self._gain(recorded.variances, sd), recorded.draw(self._shape, rng)
        white, added = self._white(sd, rng) if self.lab.sensor_noise else (0, 0)
        return gain * noise + white, gain**2 * covariance + added

    def _gain(self, variances: Array, sd: Array) -> float:
        return 1.0 if self.lab.in_nam else float(np.mean(variances / sd**2) ** -0.5)

    def _white(self, sd: Array, rng: np.random.Generator) -> tuple[Array, Array]:
        covariance = (self.study.model.projector * sd**2) @ self.study.model.projector.T
        return np.linalg.cholesky(covariance) @ rng.standard_normal(self._shape), covariance

    @property
    def _shape(self) -> tuple[int, int, int]:
        return self.study.n_trials, len(self.study.model.projector), self.study.n_samples

    @cached_property
    def _sensor_sd(self) -> Array:
        return self.lab.sensor_sd(self.study.head.channel_types, self.study.timing.sfreq)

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
