# Snakemake reads this on every run.
scheduler: greedy  # the default starts a solver for each choice, and here all jobs are alike
rerun-incomplete: true
