"""The steps from a head to `scores.nc`."""

from dataclasses import asdict, dataclass
from functools import cached_property
from importlib.metadata import version
from typing import Any

from dipolebench.head.settings import HeadSettings
from dipolebench.methods.interface.registry import source_of
from dipolebench.pipeline.config.load import head_size
from dipolebench.pipeline.config.methods import MethodSettings
from dipolebench.pipeline.config.model import Config
from dipolebench.pipeline.plan import cost
from dipolebench.pipeline.plan.step import Rule, Step

CONDITION = "work/conditions/{configuration}/{snr_db}dB"
BUILD_HEAD = Rule("build_head", ("work/heads/{head}.{key}.npz",))
CHOOSE_LOCATIONS = Rule("choose_locations", ("work/locations/{target}.{key}.npz",))
CHECK_METHOD = Rule("check_method", ("work/methods/{method}.{key}.npz",))
SIMULATE = Rule("simulate_condition", (CONDITION + "/data.{key}.npz",), group="condition")
INVERT = Rule("invert_condition", (CONDITION + "/scores-{method}.{key}.npz",), group="condition")
COLLECT = Rule("collect_scores", ("scores.nc",))

# An upgrade of one of these can change the numbers.
NUMERICAL_PACKAGES = ("mne", "nilearn", "numba", "numpy", "scipy")
STUDY_KEYS = {
    *("seed", "configurations", "snr_db", "locations", "trials", "methods", "trial_handling"),
    *("head", "samples", "sfreq", "spatial_modes", "temporal_modes"),
}


def head_step(name: str, head: HeadSettings, size: tuple[int, int], spatial_modes: int | None = None) -> Step:
    """Build a head with `size` channels and vertices. Steps with one `name` must be the same step."""
    settings = {
        "head": asdict(head),
        "spatial_modes": spatial_modes,
        "versions": {package: version(package) for package in NUMERICAL_PACKAGES},
    }
    return Step(
        BUILD_HEAD, {"head": name}, settings, files=head.files, **cost.head(*size, bem=bool(head.bem))
    )


def method_settings(method: MethodSettings, trial_handling: str) -> dict[str, Any]:
    return method.model_dump() | {"trial_handling": method.trial_handling or trial_handling}


def snr_name(snr_db: float) -> str:
    return repr(snr_db).removesuffix(".0")


@dataclass
class StudyPlan:
    config: Config

    @cached_property
    def size(self) -> tuple[int, int]:
        return head_size(self.config)

    @cached_property
    def head(self) -> Step:
        return head_step("study", self.config.head.settings(), self.size, self.config.spatial_modes)

    @cached_property
    def locations(self) -> Step:
        settings = self.config.model_dump(include={"seed", "locations"})
        return Step(CHOOSE_LOCATIONS, {"target": "study"}, settings, {"head": [self.head]})

    @cached_property
    def simulation_settings(self) -> dict[str, Any]:
        return self.config.model_dump(include={"seed", "trials", "samples", "sfreq", "temporal_modes"})

    @cached_property
    def simulations(self) -> dict[tuple[str, float], Step]:
        return {
            (configuration, snr_db): Step(
                SIMULATE,
                {"configuration": configuration, "snr_db": snr_name(snr_db)},
                self.simulation_settings | {"configuration": configuration, "snr_db": snr_db},
                {"head": [self.head], "locations": [self.locations]},
                **cost.simulation(
                    self.config, *self.size, every_sample=not self.config.head.settings().one_type
                ),
            )
            for configuration in self.config.configurations
            for snr_db in self.config.snr_db
        }

    @cached_property
    def inversions(self) -> list[Step]:
        steps = []
        for method in self.config.methods:
            settings, code = method_settings(method, self.config.trial_handling), [source_of(method.function)]
            check = Step(CHECK_METHOD, {"method": method.name}, settings, code=code, seconds=60)
            steps += [
                Step(
                    INVERT,
                    {**simulation.wildcards, "method": method.name},
                    {"method": settings, "configuration": configuration, "snr_db": snr_db},
                    {"head": [self.head], "data": [simulation], "check": [check]},
                    code=code,
                    **cost.inversion(self.config, method, *self.size),
                )
                for (configuration, snr_db), simulation in self.simulations.items()
            ]
        return steps

    @cached_property
    def scores(self) -> Step:
        settings = self.config.model_dump(include=STUDY_KEYS)
        return Step(COLLECT, {}, settings, {"scores": self.inversions}, **cost.collection(self.config))
