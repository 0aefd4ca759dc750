# snakemake --profile workflow/profiles/laptop
# All cores, but only as many jobs at a time as fit in 4 GB, and no list of every job.
cores: all
resources:
  mem_mb: 4000
quiet: [rules, host]
