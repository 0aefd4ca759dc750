from snakemake.utils import min_version

min_version("9.27")


include: "workflow/rules/setup.smk"


# Every target but robustness.
rule all:
    default_target: True
    input:
        SCHEDULE.files(*DEFAULT_TARGETS),


include: "workflow/rules/targets.smk"
include: "workflow/rules/steps.smk"
