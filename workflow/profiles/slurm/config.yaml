# snakemake --profile workflow/profiles/slurm
# Add your site's account and partition with: --default-resources slurm_account=NAME slurm_partition=NAME
executor: slurm
jobs: 100
cores: 1  # a submission: a scenario's jobs at one SNR run one after another, and their run times add up
local-cores: 2
retries: 2  # each asks for twice the memory and three times the time
latency-wait: 60
slurm-status-command: squeue  # sacct waits for ever on a cluster without accounting
slurm-init-seconds-before-status-checks: 5
