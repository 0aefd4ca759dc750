# Snakemake reads this on every run.
scheduler: greedy  # the default starts a solver for each choice, and here all jobs are alike
rerun-incomplete: true
resources:
  compilers: 1  # methods share kernels, so a second job would only compile the same again
