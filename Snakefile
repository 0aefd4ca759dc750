from snakemake.utils import min_version

min_version("9.27")


include: "workflow/rules/common.smk"
include: "workflow/rules/simulation.smk"
include: "workflow/rules/study.smk"
include: "workflow/rules/uncertainty.smk"
include: "workflow/rules/robustness.smk"
include: "workflow/rules/report.smk"


rule all:
    """Every target but robustness."""
    input:
        rules.study.input,
        rules.uncertainty.input,


# From here on, a file that was made from other settings or code than today's is made again.
KEYS = attach(workflow, OUT, WORK, python)
