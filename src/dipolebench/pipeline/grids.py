"""The data sets and methods of the `study` and `robustness` targets."""

from dataclasses import dataclass, replace
from functools import cached_property
from importlib.metadata import version
from pathlib import Path
from typing import Any

from dipolebench.analysis.statistics.groups import SNRS
from dipolebench.digests import content_digest, digest
from dipolebench.errors import InputError
from dipolebench.head.settings import HeadSettings
from dipolebench.methods.interface.registry import PAPER_METHODS, files_of
from dipolebench.pipeline.config.lab import LabKeys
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


def level_name(level: float, unit: str = "dB") -> str:
    return repr(level).removesuffix(".0") + unit


def level_value(name: str) -> float:
    return float(name.removesuffix("dB").removesuffix("nAm"))


@dataclass(frozen=True)
class Grid:
    config: Config  # with the target's own configurations, SNRs and locations
    scenarios: list[str]
    runs: list[tuple[MethodSettings, list[str]]]  # each method, with the scenarios under which it runs
    pool: int | None = None  # each condition draws its own locations from so many; None: all share theirs
    target: str = "study"  # its folder. A grid of several heads has a part for each, `TARGET.HEAD`

    @property
    def lab(self) -> LabKeys:
        return self.config.robustness if self.pool else LabKeys.model_validate({})

    @cached_property
    def parts(self) -> dict[str, "Grid"]:
        """By target, the grid of each head."""
        heads = {f"{self.target}.{name}": head for name, head in (self.lab.heads or {}).items()}
        if not heads or "." in self.target:
            return {self.target: self}
        return {
            target: replace(self, config=self.config.model_copy(update={"head": head}), target=target)
            for target, head in heads.items()
        }

    @cached_property
    def head(self) -> HeadSettings:
        lab, head = self.lab, self.config.head.settings()
        if not (lab.noise or lab.true_head):
            return head
        from dipolebench.pipeline.lab_heads import on_shared_channels  # imports MNE

        return on_shared_channels(head, lab.noise, lab.true_head.settings() if lab.true_head else None)

    def head_under(self, scenario: str) -> tuple[str, HeadSettings]:
        """The name of its file, and its settings. Another person's data get the conductor of `invert`."""
        is_other = self.lab.true_head or "other_head" in effects_of(scenario)
        if is_other and not (self.head.forward or self.head.bem):
            return f"{self.target}.shells", replace(self.head, sphere=False)
        return (
            self.target if self.lab.heads or self.head != self.config.head.settings() else "study",
            self.head,
        )

    @cached_property
    def source_head(self) -> tuple[str, HeadSettings]:
        """The head on which the sources are drawn."""
        if self.lab.true_head:
            return "true", replace(self.lab.true_head.settings(), sphere=False)
        first = replace(self, target=self.target.partition(".")[0])
        return next(iter(first.parts.values())).head_under("ideal")

    @cached_property
    def region(self) -> list[int] | None:
        """Vertices of the `source_head`."""
        if not self.lab.region:
            return None
        from dipolebench.pipeline.lab_heads import region_vertices  # imports MNE

        return region_vertices(self.lab.model_dump()["region"], self.source_head[1], self.lab.subjects_dir)

    @property
    def heads(self) -> dict[str, HeadSettings]:
        """Every head that it needs, by the name of its file."""
        scenarios = [*self.scenarios, "ideal"]
        return dict(
            [self.source_head, *(part.head_under(s) for part in self.parts.values() for s in scenarios)]
        )

    @property
    def levels(self) -> list[str]:
        """The amplitudes, or else the SNRs, as the names of their folders."""
        unit = "nAm" if self.lab.amplitude_nam else "dB"
        return [level_name(level, unit) for level in self.lab.amplitude_nam or self.config.snr_db]

    def place(self, level: str) -> dict[str, Any]:
        """Where the cells of a part and level lie in the cube."""
        head = {"head": self.target.partition(".")[2]} if self.lab.heads else {}
        return head | {"amplitude_nam" if level.endswith("nAm") else "snr_db": level_value(level)}

    @property
    def simulated_lab(self) -> dict[str, Any]:
        """Arguments of `simulation.lab.Lab`."""
        lab = self.lab
        return {
            "in_nam": bool(lab.amplitude_nam),
            "same_sources": bool(lab.amplitude_nam or lab.region),
            "sensor_noise": lab.sensor_noise.model_dump() if lab.sensor_noise else {},
            "true_head": bool(lab.true_head),
        }

    @cached_property
    def head_size(self) -> tuple[int, int]:
        """Channels and vertices."""
        return head_size(self.config)

    @cached_property
    def methods(self) -> dict[str, dict[str, Any]]:
        """By name, the arguments of each `Entry`."""
        return {method.name: method.entry(self.config.trial_handling) for method, _ in self.runs}

    def methods_under(self, scenario: str) -> list[str]:
        return [method.name for method, scenarios in self.runs if scenario in scenarios]

    def method_files(self, name: str) -> list[Path]:
        return files_of(self.methods[name]["function"], self.methods[name]["options"])

    def sizes(self, scenario: str) -> dict[str, float]:
        """The settings of the scenario's own effects."""
        effects = effects_of(scenario)
        if self.lab.amplitude_nam and "brain_noise" in effects:
            effects |= {"other_head"}  # for the size of the background
        return self.config.robustness.model_dump(include={SIZES[e].key for e in effects if e in SIZES})

    @property
    def settings(self) -> dict[str, Any]:
        """What the cube records."""
        own = self.config.model_dump(exclude={"output", "recordings", "uncertainty", "robustness"})
        if not self.pool:
            return own
        own |= self.sizes("combined+other_head") | {
            "calibration_samples": self.config.robustness.calibration_samples
        }
        own |= {
            key: value
            for key, value in self.lab.model_dump(include=set(LabKeys.model_fields)).items()
            if value
        }
        for key, instead in {"snr_db": "amplitude_nam", "head": "heads"}.items():
            if instead in own:
                del own[key]
        return own | {
            "scenarios": self.scenarios,
            "methods": [method.model_dump() for method, _ in self.runs],
        }

    @property
    def key(self) -> str:
        """Stands for all that the scores depend on, so that `rebuild` can tell whether that has changed."""
        files = [*map(source_of_job, ("head", "simulation", "inversion"))]
        files += dict.fromkeys(file for head in self.heads.values() for file in head.files)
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
    is_papers = config.snr_db == list(SNRS)  # two of them have the same mean, at two fifths of the cost
    grid = {
        "configurations": own.configurations or config.configurations,
        "snr_db": own.snr_db or (sorted(map(float, EXAMPLE_SNRS)) if is_papers else config.snr_db),
        "locations": own.locations or min(config.locations, LOCATIONS),
    }
    heads = [head.settings() for head in (own.heads or {}).values()]
    if not own.true_head and len({head.forward or head.spacing for head in heads}) > 1:
        from dipolebench.pipeline.lab_heads import check_one_cortex  # imports MNE

        check_one_cortex(heads)
    return Grid(config.model_copy(update=grid), scenarios, runs, LOCATION_POOL, "robustness")


def _scenarios(config: Config) -> list[str]:
    asked, barred, reason = config.robustness.scenarios, frozenset[str](), ""
    heads = (config.robustness.heads or {"": config.head}).values()
    if config.robustness.true_head:
        barred, reason = ANATOMICAL, "changes the head that makes the data, which `true_head` gives"
    elif any(head.forward for head in heads):
        barred, reason = ANATOMICAL, "needs new fields, which a `forward` file cannot give"
    elif any(head.spacing == "ico5" for head in heads):
        barred, reason = frozenset({"off_grid"}), "needs a finer mesh, and the template has none beyond ico5"
    for name in asked or ():
        if effects_of(name) & barred:
            raise InputError(f"invalid config: robustness.scenarios: {name!r} {reason}")
        if config.robustness.noise and "brain_noise" in name.split("+"):
            raise InputError(
                f"invalid config: robustness.scenarios: {name!r} has a background, and `noise` is one"
            )
    own = ["brain_noise"] * bool(config.robustness.noise)
    return asked or [name for name in SCENARIOS if not effects_of(name) & barred and name not in own]
