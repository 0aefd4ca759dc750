# Simulate, invert and score: the rules that the study and robustness share.
#
# A cell is one method's scores in one scenario, configuration and SNR. Starting Python takes as long as a
# cell does, so a job covers all configurations. It leaves current files as they are, and `update()` tells
# Snakemake to do the same.
HEAD = WORK / "heads/study.npz"
LOCATIONS = WORK / "{target}/locations.npz"
DATA = WORK / "{target}/{scenario}/{configuration}/{snr_db}dB/data.npz"
SCORES = WORK / "{target}/{scenario}/{configuration}/{snr_db}dB/scores-{method}.npz"


rule build_head:
    """Solve the forward model, and find its spatial modes and the paper's patches."""
    output:
        HEAD,
    log:
        LOGS / "build_head.log",
    benchmark:
        BENCHMARKS / "build_head.tsv"
    conda:
        ENVIRONMENT
    resources:
        **cost.request(cost.head(*HEAD_SIZE, bem=bool(CONFIG.head.bem))),
    params:
        head=asdict(CONFIG.head.settings()),
        spatial_modes=CONFIG.spatial_modes,
        keep_forward=True,  # for methods that are written for MNE, or need free orientations
        files=Watched(CONFIG.head.settings().files),
    shell:
        job("head.build_head")


rule choose_locations:
    """Choose patch centres whose fields overlap little, as places for the sources."""
    input:
        head=HEAD,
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
    shell:
        job("simulation.choose_locations")


rule simulate:
    """Simulate the trials at every location, and reduce them to what the methods read."""
    input:
        head=HEAD,
        locations=LOCATIONS,
    output:
        update(each_configuration(DATA, STUDY)),
    log:
        LOGS / "simulate/{target}.{scenario}.{snr_db}dB.log",
    benchmark:
        BENCHMARKS / "simulate/{target}.{scenario}.{snr_db}dB.tsv"
    wildcard_constraints:
        target="study",
    conda:
        ENVIRONMENT
    resources:
        **cost.request(lambda w: cost.simulation(GRIDS[w.target], w.scenario)),
    params:
        **settings(CONFIG, "seed", "trials", "samples", "sfreq", "temporal_modes"),
        head=asdict(CONFIG.head.settings()),
        locations=lambda w: GRIDS[w.target].config.locations,
        pool=lambda w: GRIDS[w.target].pool,
        sizes=lambda w: GRIDS[w.target].sizes(w.scenario),
    shell:
        job("simulation.simulate")


rule invert_and_score:
    """Invert each data set with one method, and compare the estimate with the true sources."""
    input:
        head=HEAD,
        data=each_configuration(DATA, STUDY),
    output:
        update(each_configuration(SCORES, STUDY)),
    log:
        LOGS / "invert_and_score/{target}.{scenario}.{snr_db}dB.{method}.log",
    benchmark:
        BENCHMARKS / "invert_and_score/{target}.{scenario}.{snr_db}dB.{method}.tsv"
    wildcard_constraints:
        target="study",
    conda:
        ENVIRONMENT
    resources:
        **cost.request(lambda w: cost.inversion(GRIDS[w.target], w.method)),
    params:
        method=lambda w: GRIDS[w.target].methods[w.method],
        files=lambda w: Watched(GRIDS[w.target].method_files(w.method)),
        keep_image=lambda w: w.target == "study",  # of the first location, for the example's figures
        timed=lambda w: w.target == "robustness",  # the study's cube is the same on every run
    shell:
        job("inversion.invert_and_score")
