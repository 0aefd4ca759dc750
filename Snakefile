from snakemake.utils import min_version

min_version("9.27")


include: "workflow/rules/setup.smk"


rule all:
    default_target: True
    """The default: every target but robustness."""
    input:
        SCHEDULE.files(*DEFAULT_TARGETS),


include: "workflow/rules/targets.smk"
include: "workflow/rules/steps.smk"
