"""Which jobs a config asks for, and what each is made from. Snakemake turns these into rules."""
