"""Every figure of the report, in its order. To add one, write its module with a `draw` and list it here."""

from pathlib import Path
from typing import Any, NamedTuple


class Drawing(NamedTuple):
    module: str
    options: dict[str, Any] = {}  # noqa: RUF012

    @property
    def source(self) -> Path:
        return Path(__file__).with_name(f"{self.module}.py")


STUDY = {
    "sai_heatmaps": Drawing("heatmaps", {"score": "sai"}),
    "tai_heatmaps": Drawing("heatmaps", {"score": "tai"}),
    "sai_against_snr": Drawing("against_snr", {"score": "sai"}),
    "tai_against_snr": Drawing("against_snr", {"score": "tai"}),
    "recall_against_snr": Drawing("against_snr", {"score": "recall"}),
    "priors_and_correlation": Drawing("priors_and_correlation"),
    "free_energy": Drawing("free_energy"),
    "reconstructions": Drawing("reconstructions"),
    "ppv_curves": Drawing("ppv_curves"),
    "r2_curves": Drawing("r2_curves"),
}
DESIGN = {"patches": Drawing("patches"), "locations": Drawing("locations"), "courses": Drawing("courses")}
UNCERTAINTY = {name: Drawing(name) for name in ("example_penalties", "example_modes", "modes_draws")}
MODES = {name: Drawing(name) for name in ("modes_starts", "modes_network")}
ROBUSTNESS = {
    "robustness_found": Drawing("scenario_tables", {"scores": ["recall", "sai"]}),
    "robustness_against_snr": Drawing("scenario_curves"),
    "robustness_distances": Drawing(
        "scenario_tables",
        {"scores": ["localisation_error_mm", "emd_mm", "dispersion_mm", "course_correlation"]},
    ),
    "robustness_cost": Drawing("scenario_cost"),
    "robustness_calibration": Drawing("calibration"),
}
