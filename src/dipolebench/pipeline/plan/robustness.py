"""The steps from a head to `robustness.nc`, its figures and its section of the report."""

from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any

from dipolebench.errors import InputError
from dipolebench.methods.interface.registry import PAPER_METHODS, source_of
from dipolebench.pipeline.config.methods import MethodSettings
from dipolebench.pipeline.config.model import Config
from dipolebench.pipeline.config.robustness import LOCATIONS
from dipolebench.pipeline.plan import cost
from dipolebench.pipeline.plan.report import figure_step, section_rule
from dipolebench.pipeline.plan.robustness_methods import ADDED, CORE_SCENARIOS
from dipolebench.pipeline.plan.step import Rule, Step
from dipolebench.pipeline.plan.study import (
    CHECK_METHOD,
    CHOOSE_LOCATIONS,
    STUDY_KEYS,
    StudyPlan,
    method_settings,
)
from dipolebench.simulation.scenarios import ANATOMICAL, LOCATION_POOL, SCENARIOS, SIZES, effects_of

FOLDER = "work/scenarios/{scenario}"
SIMULATE = Rule("simulate_scenario", (FOLDER + "/data.{key}.npz",), group="scenario")
INVERT = Rule("invert_scenario", (FOLDER + "/scores-{method}.{key}.npz",), group="scenario")
CALIBRATE = Rule("calibrate_modes", (FOLDER + "/calibration.{key}.npz",), group="scenario")
COLLECT = Rule("collect_robustness", ("robustness.nc",))

# Seconds on the paper's head: to compile kernels, to score a data set, and for one step of a chain of modes.
COMPILE_SECONDS, SCORE_SECONDS, MODE_SECONDS = 30, 0.02, 0.02
BURN_IN_STEPS = 200
# What MNE and a BEM of the inner skull add to a simulation.
TRUE_HEAD = cost.Cost(memory_mb=900, seconds=60)


@dataclass
class RobustnessPlan:
    study: StudyPlan

    @cached_property
    def config(self) -> Config:
        """The study's config with this target's grid."""
        study, own = self.study.config, self.study.config.robustness
        grid = {
            "configurations": own.configurations or study.configurations,
            "snr_db": own.snr_db or study.snr_db,
            "locations": own.locations or min(study.locations, LOCATIONS),
        }
        return study.model_copy(update=grid)

    @cached_property
    def grid(self) -> dict[str, Any]:
        return self.config.model_dump(include={"configurations", "snr_db", "locations"})

    @property
    def n_conditions(self) -> int:
        return len(self.config.configurations) * len(self.config.snr_db)

    @cached_property
    def scenarios(self) -> list[str]:
        head, asked = self.config.head, self.config.robustness.scenarios
        barred, reason = frozenset[str](), ""
        if head.forward:
            barred, reason = ANATOMICAL, "needs new fields, which a `forward` file cannot give"
        elif head.spacing == "ico5":
            barred, reason = (
                frozenset({"off_grid"}),
                "needs a finer mesh, and the template has none beyond ico5",
            )
        for name in asked or ():
            if effects_of(name) & barred:
                raise InputError(f"invalid config: robustness.scenarios: {name!r} {reason}")
        return asked or [name for name, effects in SCENARIOS.items() if not effects & barred]

    @cached_property
    def methods(self) -> list[tuple[MethodSettings, list[str]]]:
        """Each with the scenarios under which it runs."""
        asked = self.config.robustness.methods
        methods = [(method, self.scenarios) for method in asked or self.config.methods]
        names = {method.name.lower() for method, _ in methods}
        if not asked and names >= set(PAPER_METHODS):
            for entry, only in ADDED:
                scenarios = [name for name in self.scenarios if only is None or name in only]
                if scenarios and entry["name"] not in names:
                    methods.append((MethodSettings.model_validate(entry), scenarios))
        return methods

    @cached_property
    def simulations(self) -> dict[str, Step]:
        config, head = self.config, self.study.head
        pool = {"seed": config.seed, "locations": LOCATION_POOL}
        locations = Step(CHOOSE_LOCATIONS, {"target": "robustness"}, pool, {"head": [head]})
        settings = self.study.simulation_settings | self.grid | {"head": asdict(config.head.settings())}
        one = cost.simulation(config, *self.study.size)
        steps = {}
        for name in self.scenarios:
            sizes = config.robustness.model_dump(include={SIZES[e] for e in effects_of(name) if e in SIZES})
            solves = bool(effects_of(name) & ANATOMICAL)
            # The user's BEM is solved again.
            more = cost.Cost(memory_mb=head.memory_mb, seconds=head.seconds) if config.head.bem else TRUE_HEAD
            steps[name] = Step(
                SIMULATE,
                {"scenario": name},
                settings | {"scenario": sizes | {"name": name}},
                {"head": [head], "locations": [locations]},
                memory_mb=one["memory_mb"] + solves * more["memory_mb"],
                seconds=self.n_conditions * (one["seconds"] - 1) + solves * more["seconds"],
            )
        return steps

    @cached_property
    def inversions(self) -> list[Step]:
        steps = []
        for method, scenarios in self.methods:
            settings, code = method_settings(method, self.config.trial_handling), [source_of(method.function)]
            # The study may have another method of this name.
            check = Step(
                CHECK_METHOD, {"method": f"{method.name}+robustness"}, settings, code=code, seconds=60
            )
            one = cost.inversion(self.config, method, *self.study.size)
            steps += [
                Step(
                    INVERT,
                    {"scenario": scenario, "method": method.name},
                    self.grid | {"method": settings, "scenario": scenario},
                    {"head": [self.study.head], "data": [self.simulations[scenario]], "check": [check]},
                    code=code,
                    memory_mb=one["memory_mb"] + 150,
                    seconds=self.n_conditions * (one["seconds"] - 2 + self.config.locations * SCORE_SECONDS)
                    + COMPILE_SECONDS,
                )
                for scenario in scenarios
            ]
        return steps

    @cached_property
    def calibrations(self) -> list[Step]:
        samples, (channels, vertices) = self.config.robustness.calibration_samples, self.study.size
        steps = self.n_conditions * self.config.locations * (samples + BURN_IN_STEPS)
        return [
            Step(
                CALIBRATE,
                {"scenario": scenario},
                self.grid | {"scenario": scenario, "samples": samples, "seed": self.config.seed},
                {"head": [self.study.head], "data": [self.simulations[scenario]]},
                memory_mb=500 + (8 * channels + 2 * samples) * vertices / cost.MB,
                seconds=2 * COMPILE_SECONDS + steps * MODE_SECONDS,
            )
            for scenario in self.scenarios
            if samples and scenario in CORE_SCENARIOS
        ]

    @cached_property
    def cube(self) -> Step:
        settings = self.config.model_dump(include=STUDY_KEYS) | {
            **self.config.robustness.model_dump(include={*SIZES.values(), "calibration_samples"}),
            "scenarios": self.scenarios,
            "methods": [method.model_dump() for method, _ in self.methods],
        }
        rows = len(self.scenarios) * len(self.methods) * self.n_conditions * self.config.locations
        needs = {"scores": self.inversions, "calibration": self.calibrations}
        return Step(
            COLLECT, {}, settings, needs, memory_mb=400 + 100 * rows / cost.MB, seconds=20 + rows / 1000
        )


def robustness_section(study: StudyPlan) -> Step:
    plan = RobustnessPlan(study)
    cube = {"cube": plan.cube}
    distances = ["localisation_error_mm", "emd_mm", "dispersion_mm", "course_correlation"]
    figures = [
        figure_step("robustness_found", cube, "scenario_tables", scores=["recall", "sai"]),
        figure_step("robustness_against_snr", cube, "scenario_curves"),
        figure_step("robustness_distances", cube, "scenario_tables", scores=distances),
        figure_step("robustness_cost", cube, "scenario_cost"),
        *([figure_step("robustness_calibration", cube, "calibration")] if plan.calibrations else []),
    ]
    return Step(section_rule("describe_robustness"), needs={"cube": [plan.cube], "figures": figures})
