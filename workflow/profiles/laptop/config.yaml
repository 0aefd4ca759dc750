# snakemake --profile workflow/profiles/laptop
# All cores, but only as many jobs at a time as fit in 4 GB.
cores: all
resources:
  mem_mb: 4000
