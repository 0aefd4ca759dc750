"""The steps of the `uncertainty` target."""

import math
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from dipolebench.analysis.ambiguity.sensors import SIMULATED
from dipolebench.head.settings import SPACINGS, HeadSettings
from dipolebench.pipeline.config.model import Config
from dipolebench.pipeline.config.uncertainty import Recording
from dipolebench.pipeline.plan import cost
from dipolebench.pipeline.plan.report import figure_step, section_rule
from dipolebench.pipeline.plan.step import Rule, Step
from dipolebench.pipeline.plan.study import head_step

WORK = "work/uncertainty"
COMPILE = Rule("compile_samplers", (WORK + "/compiled.{key}.npz",))
SOLVE_EXAMPLE = Rule("solve_example", ("uncertainty/example.nc",))
SURVEY_PROBLEMS = Rule("survey_problems", ("uncertainty/problems.nc",))
SURVEY_DRAW = Rule("survey_draw", (WORK + "/draws/{draw}.{key}.npz",))
COLLECT_DRAWS = Rule("collect_draws", ("uncertainty/draws.nc",))
POSE_SIMULATION = Rule("pose_simulation", (WORK + "/simulated.{key}.npz",))
POSE_RECORDING = Rule("pose_recording", (WORK + "/recordings/{recording}.{key}.npz",))
RUN_CHAIN = Rule("run_chain", (WORK + "/chains/{case}/{chain}.{key}.npz",))
COLLECT_MODES = Rule("collect_modes", ("uncertainty/modes-{case}.nc",))

SIMULATED_CHANNELS = 367
# The plan does not open recordings. It takes them to have as many channels, and a forward file this size.
ASSUMED_VERTICES = 20_484
COMPILE_SECONDS = 30
# For each value of the gain, in CPU seconds a sample and in copies held.
SECONDS_A_VALUE, COPIES = 6e-9, 8
BURN_IN_SAMPLES = 100
# Time is allowed for chains that must become this many times as long to agree.
LENGTHENING = 5


def _sampling(vertices: int, n_samples: float, n_orient: int = 1) -> cost.Cost:
    values = SIMULATED_CHANNELS * vertices * n_orient
    return cost.Cost(
        memory_mb=400 + COPIES * values / cost.MB,
        # A node that cannot see the compiled kernels makes its own.
        seconds=COMPILE_SECONDS + SECONDS_A_VALUE * values * (BURN_IN_SAMPLES + n_samples),
    )


@dataclass
class UncertaintyPlan:
    config: Config

    def settings(self, *names: str) -> dict[str, Any]:
        return {"seed": self.config.seed} | self.config.uncertainty.model_dump(include=set(names))

    @property
    def vertices(self) -> int:
        return SPACINGS[self.config.uncertainty.spacing]

    @cached_property
    def head(self) -> Step:
        head = HeadSettings(meg="neuromag306", eeg="easycap-M10", spacing=self.config.uncertainty.spacing)
        return head_step("uncertainty", head, (SIMULATED_CHANNELS, self.vertices))

    @cached_property
    def kernels(self) -> Step:
        """Every chain needs it, so an upgrade of a numerical package runs them all again."""
        return Step(COMPILE, settings={"versions": self.head.settings["versions"]}, seconds=COMPILE_SECONDS)

    @cached_property
    def example(self) -> Step:
        settings = self.settings("samples", "chains", "tolerance")
        seconds = COMPILE_SECONDS + self.config.uncertainty.samples / 200
        return Step(SOLVE_EXAMPLE, {}, settings, {"kernels": [self.kernels]}, seconds=seconds)

    @cached_property
    def problems(self) -> Step:
        seconds = COMPILE_SECONDS + self.config.uncertainty.problems
        return Step(
            SURVEY_PROBLEMS, {}, self.settings("problems"), {"kernels": [self.kernels]}, seconds=seconds
        )

    @cached_property
    def draws(self) -> Step:
        draws = [
            Step(
                SURVEY_DRAW,
                {"draw": str(draw)},
                self.settings("snr_db") | {"draw": draw},
                {"head": [self.head], "kernels": [self.kernels]},
                **_sampling(self.vertices, 8 * BURN_IN_SAMPLES),
            )
            for draw in range(self.config.uncertainty.draws)
        ]
        return Step(COLLECT_DRAWS, {}, self.settings("snr_db", "draws", "spacing"), {"draws": draws})

    def simulated(self) -> list[Step]:
        needs = {"head": [self.head]}
        posed = Step(POSE_SIMULATION, {}, self.settings("snr_db"), needs, **_sampling(self.vertices, 0))
        origin = self.settings("snr_db", "spacing")
        return [self.modes(posed, "simulated", sensors, origin, self.vertices) for sensors in SIMULATED]

    def recorded(self, recording: Recording) -> list[Step]:
        origin = recording.model_dump() | {"spacing": self.config.uncertainty.spacing}
        names = recording.evoked, recording.noise_cov, recording.forward, recording.bem, recording.trans
        vertices = ASSUMED_VERTICES if recording.forward else self.vertices
        posed = Step(
            POSE_RECORDING,
            {"recording": recording.name},
            origin | {"versions": self.head.settings["versions"]},
            files=[Path(name).expanduser() for name in names if name],
            **cost.head(SIMULATED_CHANNELS, vertices, bem=bool(recording.bem)),
        )
        n_orient = 3 if recording.loose else 1
        return [self.modes(posed, recording.name, s, origin, vertices, n_orient) for s in recording.sensors]

    def modes(
        self, posed: Step, name: str, sensors: str, origin: dict[str, Any], vertices: int, n_orient: int = 1
    ) -> Step:
        """Fan out the chains, then join them and lengthen them until they agree."""
        section, case = self.config.uncertainty, {"case": f"{name}-{sensors}"}
        length = math.ceil(section.samples / section.chains)
        chains = [
            Step(
                RUN_CHAIN,
                case | {"chain": str(number)},
                self.settings() | {"sensors": sensors, "number": number, "length": length},
                {"cases": [posed], "kernels": [self.kernels]},
                **_sampling(vertices, length, n_orient),
            )
            for number in range(section.chains)
        ]
        settings = origin | self.settings("samples", "chains", "tolerance", "max_samples")
        return Step(
            COLLECT_MODES,
            case,
            settings | {"name": name, "sensors": sensors},
            {"cases": [posed], "chains": chains},
            **_sampling(vertices, min(LENGTHENING * section.samples, section.max_samples), n_orient),
        )


def uncertainty_section(config: Config) -> Step:
    """The step that writes the target's part of the report, and needs all its other results."""
    plan = UncertaintyPlan(config)
    analyses = {"simulated": plan.simulated()} | {
        r.name: plan.recorded(r) for r in config.uncertainty.recordings
    }
    figures = [
        figure_step("example_penalties", {"example": plan.example}),
        figure_step("example_modes", {"example": plan.example}),
        figure_step("modes_draws", {"draws": plan.draws}),
        *(
            figure_step(f"{module}-{name}", {"cubes": cubes}, module)
            for name, cubes in analyses.items()
            for module in ("modes_starts", "modes_network")
        ),
    ]
    claims = Step(
        section_rule("judge_uncertainty"), needs={"problems": [plan.problems], "draws": [plan.draws]}
    )
    return Step(
        section_rule("describe_uncertainty"),
        settings={"seed": config.seed} | config.uncertainty.model_dump(),
        needs={
            "modes": [step for cubes in analyses.values() for step in cubes],
            "figures": figures,
            "claims": [claims],
        },
    )
