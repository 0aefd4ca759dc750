"""The data sets and methods of the `study` and `robustness` targets."""

from dataclasses import dataclass
from functools import cached_property
from importlib.metadata import version
from pathlib import Path
from typing import Any

from dipolebench.analysis.statistics.groups import SNRS
from dipolebench.digests import content_digest, digest
from dipolebench.errors import InputError
from dipolebench.methods.interface.registry import PAPER_METHODS, files_of
from dipolebench.pipeline.config.load import head_size
from dipolebench.pipeline.config.methods import MethodSettings
from dipolebench.pipeline.config.model import Config
from dipolebench.pipeline.config.robustness import LOCATIONS
from dipolebench.pipeline.robustness_methods import ADDED
from dipolebench.pipeline.watch import source_of_job
from dipolebench.simulation.scenarios import ANATOMICAL, LOCATION_POOL, SCENARIOS, SIZES, effects_of

# An upgrade of one of these can change the numbers.
NUMERICAL_PACKAGES = ("mne", "nilearn", "numba", "numpy", "scipy")
# A change to the grid leaves a claim's meaning alone, and a change to one of these does not.
PAPER_SETTINGS = ("head", "trials", "trial_handling", "samples", "sfreq", "spatial_modes", "temporal_modes")
# The paper's example, in its Figure 6. A grid without it shows its first configuration and nearest SNRs.
EXAMPLE_CONFIGURATION, EXAMPLE_SNRS = "two_asym_low", (0, -20)
CALIBRATED = ("ideal", "mismatch")


def numerical_versions() -> list[str]:
    return list(map(version, NUMERICAL_PACKAGES))


def snr_name(snr_db: float) -> str:
    return repr(snr_db).removesuffix(".0")


@dataclass(frozen=True)
class Grid:
    config: Config  # with the target's own configurations, SNRs and locations
    scenarios: list[str]
    runs: list[tuple[MethodSettings, list[str]]]  # each method, with the scenarios under which it runs
    pool: int | None = None  # each condition draws its own locations from so many; None: all share theirs

    @cached_property
    def head_size(self) -> tuple[int, int]:
        """Channels and vertices."""
        return head_size(self.config)

    @cached_property
    def methods(self) -> dict[str, dict[str, Any]]:
        """By name, the arguments of each `Entry`."""
        return {method.name: method.entry(self.config.trial_handling) for method, _ in self.runs}

    @property
    def snr_names(self) -> list[str]:
        return list(map(snr_name, self.config.snr_db))

    def methods_under(self, scenario: str) -> list[str]:
        return [method.name for method, scenarios in self.runs if scenario in scenarios]

    def method_files(self, name: str) -> list[Path]:
        return files_of(self.methods[name]["function"], self.methods[name]["options"])

    def sizes(self, scenario: str) -> dict[str, float]:
        """The settings of the scenario's own effects."""
        return self.config.robustness.model_dump(
            include={SIZES[e].key for e in effects_of(scenario) if e in SIZES}
        )

    @property
    def settings(self) -> dict[str, Any]:
        """What the cube records."""
        own = self.config.model_dump(exclude={"output", "recordings", "uncertainty", "robustness"})
        if not self.pool:
            return own
        own |= self.sizes("combined") | {"calibration_samples": self.config.robustness.calibration_samples}
        return own | {
            "scenarios": self.scenarios,
            "methods": [method.model_dump() for method, _ in self.runs],
        }

    @property
    def key(self) -> str:
        """Stands for all that the scores depend on, so that `rebuild` can tell whether that has changed."""
        files = [*map(source_of_job, ("head", "simulation", "inversion")), *self.config.head.settings().files]
        files += [file for name in self.methods for file in self.method_files(name)]
        return digest([self.settings, content_digest(files), numerical_versions()])

    @property
    def calibrated(self) -> list[str]:
        """The scenarios under which the chain of modes is calibrated."""
        asked = self.pool and self.config.robustness.calibration_samples
        return [scenario for scenario in self.scenarios if asked and scenario in CALIBRATED]

    @property
    def example(self) -> dict[str, Any]:
        """The condition that figures show."""
        names = self.config.configurations
        snrs = [min(self.config.snr_db, key=lambda snr: abs(snr - wanted)) for wanted in EXAMPLE_SNRS]
        return {
            "configuration": EXAMPLE_CONFIGURATION if EXAMPLE_CONFIGURATION in names else names[0],
            "snr_db": list(dict.fromkeys(snrs)),
        }

    @property
    def departures(self) -> list[str]:
        """The settings, other than the grid, that are not the paper's."""
        paper = Config.model_validate({})
        return [key for key in PAPER_SETTINGS if getattr(self.config, key) != getattr(paper, key)] + [
            f"the method {method.name}"
            for method, _ in self.runs
            if method.name in PAPER_METHODS and method not in paper.methods
        ]


def study_grid(config: Config) -> Grid:
    return Grid(config, ["ideal"], [(method, ["ideal"]) for method in config.methods])


def robustness_grid(config: Config) -> Grid:
    own, scenarios = config.robustness, _scenarios(config)
    runs = [(method, scenarios) for method in own.methods or config.methods]
    names = {method.name.lower() for method, _ in runs}
    if not own.methods and names >= set(PAPER_METHODS):
        runs += [(MethodSettings.model_validate(name), scenarios) for name in ADDED if name not in names]
    grid = {
        "configurations": own.configurations or config.configurations,
        "snr_db": own.snr_db or (config.snr_db[::2] if config.snr_db == list(SNRS) else config.snr_db),
        "locations": own.locations or min(config.locations, LOCATIONS),
    }
    return Grid(config.model_copy(update=grid), scenarios, runs, LOCATION_POOL)


def _scenarios(config: Config) -> list[str]:
    asked, barred, reason = config.robustness.scenarios, frozenset[str](), ""
    if config.head.forward:
        barred, reason = ANATOMICAL, "needs new fields, which a `forward` file cannot give"
    elif config.head.spacing == "ico5":
        barred, reason = frozenset({"off_grid"}), "needs a finer mesh, and the template has none beyond ico5"
    for name in asked or ():
        if effects_of(name) & barred:
            raise InputError(f"invalid config: robustness.scenarios: {name!r} {reason}")
    return asked or [name for name in SCENARIOS if not effects_of(name) & barred]
