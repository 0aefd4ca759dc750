# Simulate, invert and score: the rules that the study and robustness share.
#
# A cell is one method's scores in one scenario, configuration and level (an SNR or an amplitude). Starting
# Python takes as long as a cell does, so a job covers all configurations. It leaves current files as
# they are, and `update()` tells Snakemake to do the same.
HEAD = WORK / "heads/study.npz"
LOCATIONS = WORK / "{target}/locations.npz"
DATA = WORK / "{target}/{scenario}/{configuration}/{level}/data.npz"
SCORES = WORK / "{target}/{scenario}/{configuration}/{level}/scores-{method}.npz"


rule build_head:
    """Solve the forward model, and find its spatial modes and the paper's patches."""
    output:
        WORK / "heads/{head}.npz",
    log:
        LOGS / "build_head/{head}.log",
    benchmark:
        BENCHMARKS / "build_head/{head}.tsv"
    wildcard_constraints:
        head="|".join(map(re.escape, HEADS)),
    conda:
        ENVIRONMENT
    resources:
        **cost.request(head_cost),
    params:
        head=lambda w: asdict(HEADS[w.head]),
        spatial_modes=lambda w: None if w.head == "true" else CONFIG.spatial_modes,
        keep_forward=lambda w: w.head != "true",  # for methods written for MNE, and for free orientations
        files=lambda w: Watched(HEADS[w.head].files),
    shell:
        job("head.build_head")


rule choose_locations:
    """Choose patch centres whose fields overlap little, as places for the sources."""
    input:
        head=source_head_file,
    output:
        LOCATIONS,
    log:
        LOGS / "choose_locations/{target}.log",
    conda:
        ENVIRONMENT
    resources:
        **cost.request(cost.Cost()),
    params:
        seed=CONFIG.seed,
        locations=lambda w: GRIDS[w.target].pool or CONFIG.locations,
        region=lambda w: REGIONS[w.target],
    shell:
        job("simulation.choose_locations")


rule simulate:
    """Simulate the trials at every location, and reduce them to what the methods read."""
    input:
        head=head_file,
        sources=source_head_file,
        locations=LOCATIONS,
    output:
        update(each_configuration(DATA, STUDY)),
    log:
        LOGS / "simulate/{target}.{scenario}.{level}.log",
    benchmark:
        BENCHMARKS / "simulate/{target}.{scenario}.{level}.tsv"
    wildcard_constraints:
        target="study",
    conda:
        ENVIRONMENT
    resources:
        **cost.request(lambda w: cost.simulation(GRIDS[w.target], w.scenario)),
    params:
        **settings(CONFIG, "seed", "trials", "samples", "sfreq", "temporal_modes"),
        head=lambda w: asdict(GRIDS[w.target].head_under(w.scenario)[1]),
        level=lambda w: level_value(w.level),
        lab=lambda w: GRIDS[w.target].simulated_lab,
        locations=lambda w: GRIDS[w.target].config.locations,
        pool=lambda w: GRIDS[w.target].pool,
        sizes=lambda w: GRIDS[w.target].sizes(w.scenario),
    shell:
        job("simulation.simulate")


rule invert_and_score:
    """Invert each data set with one method, and compare the estimate with the true sources."""
    input:
        head=head_file,
        data=each_configuration(DATA, STUDY),
    output:
        update(each_configuration(SCORES, STUDY)),
    log:
        LOGS / "invert_and_score/{target}.{scenario}.{level}.{method}.log",
    benchmark:
        BENCHMARKS / "invert_and_score/{target}.{scenario}.{level}.{method}.tsv"
    wildcard_constraints:
        target="study",
    conda:
        ENVIRONMENT
    resources:
        **cost.request(lambda w: cost.inversion(GRIDS[w.target], w.method)),
    params:
        method=lambda w: GRIDS[w.target].methods[w.method],
        files=lambda w: Watched(GRIDS[w.target].method_files(w.method)),
        place=lambda w: GRIDS[w.target].place(w.level),
        keep_image=lambda w: w.target == "study",  # of the first location, for the example's figures
        timed=lambda w: w.target != "study",  # the study's cube is the same on every run
    shell:
        job("inversion.invert_and_score")
