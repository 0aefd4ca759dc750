"""Every figure by its file's name, in the report's order.

To add one, list it here and write its module, whose `draw` gives what it plots to `style.add_numbers`.
"""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple


class Drawing(NamedTuple):
    module: str  # in this package, with a function `draw`
    title: str
    caption: str
    options: Mapping[str, Any] = {}

    @property
    def source(self) -> Path:
        return Path(__file__).with_name(f"{self.module}.py")


AGAINST_SNR = (
    "Means with standard errors over locations. A square marks a significant difference between two methods "
    "(paired t-test, Bonferroni-corrected p < 0.05), in the colour of the better one. "
    "With more than six methods, only the pairs with the best one on average are shown."
)
FLOOR = " Values under -1 are drawn at -1."
# {example} and {snr} describe the example data set.
STUDY = {
    "sai_heatmaps": Drawing(
        "heatmaps",
        "Spatial accuracy (the paper's Figure 9B)",
        "SAI is 1 when every peak of the image lies within the search size of a true source.",
        {"score": "sai"},
    ),
    "tai_heatmaps": Drawing(
        "heatmaps",
        "Temporal accuracy (Figure 9C)",
        "TAI is the variance of the data that currents within the search size explain. It can be negative. "
        "With one temporal mode it is not defined; means are over the locations where it is.",
        {"score": "tai"},
    ),
    "sai_against_snr": Drawing("against_snr", "SAI against SNR (Figure 10A)", AGAINST_SNR, {"score": "sai"}),
    "tai_against_snr": Drawing(
        "against_snr",
        "TAI against SNR (Figure 10B)",
        AGAINST_SNR + " A gap means that TAI is not defined." + FLOOR,
        {"score": "tai"},
    ),
    "recall_against_snr": Drawing(
        "against_snr",
        "Recall against SNR",
        "The share of the k sources found among the k largest peaks. SAI does not see a missed source. "
        + AGAINST_SNR,
        {"score": "recall"},
    ),
    "priors_and_correlation": Drawing(
        "priors_and_correlation",
        "Bilateral priors, and correlated sources (Figure 11)",
        "Means with standard errors. A black square marks a significant difference between the two curves.",
    ),
    "free_energy": Drawing(
        "free_energy",
        "Free energy",
        "How often each method of a pair is the better model of the data, by random-effects model selection. "
        "Purple favours the first method of a pair, orange the second.",
    ),
    "reconstructions": Drawing(
        "reconstructions",
        "Example reconstructions (Figure 6)",
        "{example}, at the first location. Rings mark the true sources. Only the views named are shown, so a "
        "peak may lie out of sight.",
    ),
    "ppv_curves": Drawing(
        "ppv_curves",
        "Positive predictive value (Figure 7)",
        "The share of the peaks' summed size that lies near a true source, in the example at {snr}. "
        "Each step adds the next largest peak; the mean of a curve is the SAI. "
        "Curves that coincide are drawn one within another.",
    ),
    "r2_curves": Drawing(
        "r2_curves", "Explained variance (Figure 8)", "{example}: the mean over locations." + FLOOR
    ),
}
DESIGN = {
    "patches": Drawing(
        "patches",
        "Patch profiles (Figure 2)",
        "The methods ard and gs build their images from small patches of cortex. This is the patch at one "
        "vertex, for four values of the smoothness s; their default is 0.6.",
    ),
    "locations": Drawing(
        "locations",
        "Source locations (Figure 4)",
        "The first source of each data set, on the inflated cortex.",
    ),
    "courses": Drawing(
        "courses",
        "Time courses (Figure 5)",
        "A draw from the study's generator for each kind of source set, with its instantaneous frequencies.",
    ),
}
UNCERTAINTY = {
    "example_penalties": Drawing(
        "example_penalties",
        "l1 against l1/2",
        "Ten measurements of 20 locations; columns 11 to 20 are strongly correlated. Blue triangles mark "
        "the two true sources, and grey is exactly zero. λ is the weight of the penalty. Below, the "
        "objective on the way from each of its minima to the next.",
    ),
    "example_modes": Drawing(
        "example_modes",
        "Modes of the 1-D example",
        "True sources are blue. Modes and their co-activation (how often two locations are active "
        "together) are sparse, while the mean and correlation "
        "of the same posterior are dense. In the mirrored example, columns 11 to 20 repeat 1 to 10.",
    ),
    "modes_draws": Drawing(
        "modes_draws",
        "The simulation over draws of the noise",
        "Each draw has two short chains for each set of sensors, and is one line in the first panel. They "
        "can miss the lowest mode, which a full run is more likely to find.",
    ),
}
# Drawn for each data set. {truth} is said of a simulated one.
MODES = {
    "modes_network": Drawing(
        "modes_network",
        "Support frequency and source network",
        "Dots are locations that are active in at least 1% of samples. In the circles, the commonest of them "
        "have their MRI coordinates in mm, with the left hemisphere on the left and the front at the top. "
        "Lines join the pairs that are most often active together, widest for a circle's commonest.{truth}",
    ),
    "modes_starts": Drawing(
        "modes_starts",
        "Sampled starts against the uniform start",
        "Each sample of the posterior starts one run of irMxNE. Lower is better.",
    ),
}
ROBUSTNESS = {
    "robustness_found": Drawing(
        "scenario_tables",
        "Sources found",
        "Means over all data sets.",
        {"scores": ["recall", "sai"]},
    ),
    "robustness_merged": Drawing(
        "scenario_tables",
        "With lobes merged",
        "Means over all data sets. Brighter is better.",
        {"scores": ["merged_recall", "merged_error_mm", "false_sources", "roc_area"]},
    ),
    "robustness_against_snr": Drawing(
        "scenario_curves",
        "Misses against the strength of the sources",
        "The methods that most often rank high, with standard errors over the data sets.",
    ),
    "robustness_distances": Drawing(
        "scenario_tables",
        "Distances and time courses",
        "Means over all data sets. Brighter is better.",
        {"scores": ["localisation_error_mm", "emd_mm", "dispersion_mm", "course_correlation"]},
    ),
    "robustness_cost": Drawing(
        "scenario_cost", "Misses and cost", "Means, with 95% intervals of the miss rate. One thread."
    ),
    "robustness_calibration": Drawing(
        "calibration",
        "Calibration of support frequencies",
        "Vertices in bins of their frequency in the chain of modes, with 95% intervals that take them as "
        "independent. A calibrated frequency lies on the diagonal.",
    ),
}
AT_SOURCES = (
    " Each source colours the inflated cortex around it; grey had none. Brighter is better. Of the "
    "configurations, that with the fewest sources is shown."
)
REGION = {
    "region_error": Drawing(
        "region_maps",
        "Error in the region",
        "The mean over the levels, drawn up to 40 mm." + AT_SOURCES,
        {"score": "error_mm"},
    ),
    "region_misses": Drawing(
        "region_maps",
        "Misses in the region",
        "The share of the levels, with lobes merged." + AT_SOURCES,
        {"score": "miss_rate"},
    ),
    "region_weakest": Drawing(
        "region_maps",
        "The weakest source that is found",
        "The lowest level from which on the source is always found." + AT_SOURCES,
        {"score": "weakest"},
    ),
}
GROUP = {
    "group_sources": Drawing(
        "group_sources",
        "The group's sources",
        "Each mark is a source in one recording, at its MNI position in the template's cortex, seen through. "
        "A large mark is a recording's largest source. On the right is the time at which each source peaks.",
    )
}
GROUP_TRUTH = {
    "group_errors": Drawing(
        "group_errors",
        "Errors in your recordings",
        "Each coloured mark is a true source. Black: the mean with its 95% interval. The best is on top.",
    )
}
ALL = GROUP | GROUP_TRUTH | STUDY | DESIGN | UNCERTAINTY | MODES | ROBUSTNESS | REGION
