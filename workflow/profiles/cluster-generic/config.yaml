# For a scheduler with no Snakemake plugin. As shipped it drives SLURM's commands: copy this folder, then
# change the three commands here and the query in status.sh. For PBS, submit with:
#   qsub -V -j oe -l select=1:ncpus={threads}:mem={resources.mem_mb}mb,walltime=00:{resources.runtime}:00
executor: cluster-generic
cluster-generic-submit-cmd: >-
  sbatch --parsable --cpus-per-task={threads} --mem={resources.mem_mb} --time={resources.runtime}
  --output=.snakemake/log/cluster-%j.log
cluster-generic-status-cmd: status.sh  # without one, a cancelled job is waited for for ever
cluster-generic-cancel-cmd: scancel
jobs: 100
cores: 1
local-cores: 2
retries: 2
latency-wait: 60
