# The ambiguity of sparse solutions: the modes of a 1-D example, of a simulation and of any recordings.
KERNELS = WORK / "uncertainty/kernels.npz"
WHITENED = WORK / "uncertainty/modes/{data_set}/data.npz"
CHAIN = WORK / "uncertainty/modes/{data_set}/{sensors}/chain-{chain}.npz"
MODES = OUT / "uncertainty/modes-{data_set}-{sensors}.nc"
ALL_MODES = [path for name in SENSORS for path in expand(MODES, data_set=name, sensors=SENSORS[name])]
EXAMPLE, PROBLEMS, DRAWS = expand(OUT / "uncertainty/{name}.nc", name=["example", "problems", "draws"])
UNCERTAINTY_FIGURES = [*catalogue.UNCERTAINTY, *expand("{a}-{b}", a=catalogue.MODES, b=SENSORS)]
UNCERTAINTY_RESULTS = [EXAMPLE, PROBLEMS, DRAWS, *ALL_MODES, *figure_paths(UNCERTAINTY_FIGURES)]
CHAIN_LENGTH = math.ceil(UNCERTAINTY.samples / UNCERTAINTY.chains)


rule uncertainty:
    """How many different sparse solutions explain the same data."""
    input:
        UNCERTAINTY_RESULTS,
        REPORT,


rule compile_samplers:
    """Compile the sparse solvers and samplers once, before the jobs that use them."""
    output:
        KERNELS,
    log:
        LOGS / "compile_samplers.log",
    conda:
        ENVIRONMENT
    resources:
        **cost.request(cost.Cost()),
    shell:
        job("sampling.compile_samplers")


rule solve_example:
    """Analyse the published 1-D example."""
    input:
        kernels=KERNELS,
    output:
        result(EXAMPLE, "Uncertainty"),
    log:
        LOGS / "solve_example.log",
    conda:
        ENVIRONMENT
    resources:
        **cost.request(cost.Cost(seconds=cost.COMPILE_SECONDS + UNCERTAINTY.samples / 200)),
    params:
        **settings(UNCERTAINTY, "samples", "chains", "tolerance"),
        seed=CONFIG.seed,
    shell:
        job("ambiguity.solve_example")


rule survey_problems:
    """Solve and sample random 1-D problems, on which claims are judged."""
    input:
        kernels=KERNELS,
    output:
        result(PROBLEMS, "Uncertainty"),
    log:
        LOGS / "survey_problems.log",
    conda:
        ENVIRONMENT
    resources:
        **cost.request(cost.Cost(seconds=cost.COMPILE_SECONDS + UNCERTAINTY.problems)),
    params:
        seed=CONFIG.seed,
        problems=UNCERTAINTY.problems,
    shell:
        job("ambiguity.survey_problems")


rule build_meeg_head:
    """The head of the simulation, with 306 MEG channels and 61 electrodes."""
    output:
        WORK / "heads/uncertainty.npz",
    log:
        LOGS / "build_meeg_head.log",
    conda:
        ENVIRONMENT
    resources:
        **cost.request(cost.head(cost.SAMPLED_CHANNELS, SPACINGS[UNCERTAINTY.spacing], bem=False)),
    params:
        head={"meg": "neuromag306", "eeg": "easycap-M10", "spacing": UNCERTAINTY.spacing},
    shell:
        job("head.build_head")


rule survey_draw:
    """Simulate one draw of the noise, and measure its ambiguity with each set of sensors."""
    input:
        head=WORK / "heads/uncertainty.npz",
        kernels=KERNELS,
    output:
        WORK / "uncertainty/draws/{draw}.npz",
    log:
        LOGS / "survey_draw/{draw}.log",
    benchmark:
        BENCHMARKS / "survey_draw/{draw}.tsv"
    conda:
        ENVIRONMENT
    resources:
        **cost.request(sampling_cost("simulated", 8 * cost.BURN_IN_SAMPLES)),
    params:
        seed=CONFIG.seed,
        snr_db=UNCERTAINTY.snr_db,
    shell:
        job("sampling.survey_draw")


rule collect_draws:
    """Gather the draws into one cube."""
    input:
        draws=expand(WORK / "uncertainty/draws/{draw}.npz", draw=range(UNCERTAINTY.draws)),
    output:
        result(DRAWS, "Uncertainty"),
    log:
        LOGS / "collect_draws.log",
    conda:
        ENVIRONMENT
    resources:
        **cost.request(cost.Cost()),
    params:
        **settings(UNCERTAINTY, "snr_db", "draws", "spacing"),
        seed=CONFIG.seed,
    shell:
        job("ambiguity.collect_draws")


rule simulate_evoked:
    """Simulate and whiten the draw that is analysed in full: the first."""
    input:
        head=WORK / "heads/uncertainty.npz",
    output:
        expand(WHITENED, data_set="simulated"),
    log:
        LOGS / "simulate_evoked.log",
    conda:
        ENVIRONMENT
    resources:
        **cost.request(sampling_cost("simulated", 0)),
    params:
        seed=CONFIG.seed,
        snr_db=UNCERTAINTY.snr_db,
    shell:
        job("sampling.simulate_evoked")


rule whiten_recording:
    """Read a recording, make its forward model if it has none, and whiten both for each set of sensors."""
    output:
        WHITENED,
    log:
        LOGS / "whiten_recording/{data_set}.log",
    wildcard_constraints:
        data_set=r"(?!simulated/)[\w-]+",
    conda:
        ENVIRONMENT
    resources:
        **cost.request(
            lambda w: cost.head(
                cost.SAMPLED_CHANNELS, SPACINGS["ico5"], bem=bool(RECORDINGS[w.data_set].bem)
            )
        ),
    params:
        read=lambda w: read_for_modes(RECORDINGS[w.data_set]),
        sensors=lambda w: SENSORS[w.data_set],
        options=lambda w: settings(RECORDINGS[w.data_set], "tmin", "tmax", "loose", "depth", "strength"),
        files=lambda w: Watched(watched_files(RECORDINGS[w.data_set])),
        spacing=UNCERTAINTY.spacing,
    shell:
        job("recording.whiten_recording")


rule run_chain:
    """Run one chain of modes."""
    input:
        data=WHITENED,
        kernels=KERNELS,
    output:
        CHAIN,
    log:
        LOGS / "run_chain/{data_set}.{sensors}.{chain}.log",
    benchmark:
        BENCHMARKS / "run_chain/{data_set}.{sensors}.{chain}.tsv"
    conda:
        ENVIRONMENT
    resources:
        **cost.request(lambda w: sampling_cost(w.data_set, CHAIN_LENGTH)),
    params:
        seed=CONFIG.seed,
        length=CHAIN_LENGTH,
    shell:
        job("sampling.run_chain")


rule collect_modes:
    """Join the chains of one data set, lengthen them until they agree, and write the cube."""
    input:
        data=WHITENED,
        chains=expand(CHAIN, chain=range(UNCERTAINTY.chains), allow_missing=True),
    output:
        result(MODES, "Uncertainty"),
    log:
        LOGS / "collect_modes/{data_set}.{sensors}.log",
    benchmark:
        BENCHMARKS / "collect_modes/{data_set}.{sensors}.tsv"
    conda:
        ENVIRONMENT
    resources:
        # Time is allowed for chains that must become five times as long to agree.
        **cost.request(
            lambda w: sampling_cost(w.data_set, min(5 * UNCERTAINTY.samples, UNCERTAINTY.max_samples))
        ),
    params:
        **settings(UNCERTAINTY, "samples", "chains", "tolerance", "max_samples", "spacing"),
        seed=CONFIG.seed,
        origin=lambda w: origin_of(w.data_set, w.sensors),
    shell:
        job("ambiguity.collect_modes")


rule draw_modes:
    """The modes of one data set, for each set of sensors."""
    input:
        cubes=lambda w: expand(MODES, data_set=w.data_set, sensors=SENSORS[w.data_set]),
    output:
        figure_outputs([f"{name}-{{data_set}}" for name in catalogue.MODES], "Uncertainty"),
    log:
        LOGS / "draw_modes/{data_set}.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        **figure_params(catalogue.MODES),
    shell:
        job("figures.draw_figures")


rule draw_uncertainty:
    """The 1-D example, and the draws."""
    input:
        example=EXAMPLE,
        draws=DRAWS,
    output:
        figure_outputs(catalogue.UNCERTAINTY, "Uncertainty"),
    log:
        LOGS / "draw_uncertainty.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        **figure_params(catalogue.UNCERTAINTY),
    shell:
        job("figures.draw_figures")


rule judge_uncertainty:
    """Hold the claims of the slides of Bekhti et al. (2019) against the problems and draws."""
    input:
        problems=PROBLEMS,
        draws=DRAWS,
    output:
        WORK / "report/uncertainty-claims.npz",
    log:
        LOGS / "judge_uncertainty.log",
    localrule: True
    conda:
        ENVIRONMENT
    shell:
        job("tables.judge_uncertainty")


rule describe_uncertainty:
    """The report's section on ambiguity."""
    input:
        modes=ALL_MODES,
        figures=figure_paths(UNCERTAINTY_FIGURES, ["png"]),
    output:
        WORK / "report/uncertainty.npz",
    log:
        LOGS / "describe_uncertainty.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        **UNCERTAINTY.model_dump(),
        seed=CONFIG.seed,
    shell:
        job("sections.describe_uncertainty")
