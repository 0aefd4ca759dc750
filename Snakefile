from snakemake.utils import min_version

min_version("9.27")


include: "workflow/rules/common.smk"
include: "workflow/rules/simulation.smk"
include: "workflow/rules/study.smk"
include: "workflow/rules/uncertainty.smk"
include: "workflow/rules/robustness.smk"
include: "workflow/rules/recordings.smk"
include: "workflow/rules/report.smk"


rule all:
    """The study and uncertainty; or the recordings, with those of the two whose settings were changed."""
    input:
        [getattr(rules, target).input for target in DEFAULT_TARGETS],


# From here on, a file that was made from other settings or code than today's is made again.
KEYS = attach(workflow, OUT, WORK, python, failed_inversions)
