# The study's rules on another grid: realistic scenarios, more methods, and a check of the chain of modes.
TALLIES = WORK / "{target}/{scenario}/{configuration}/{level}/calibration.npz"
PARTS = list(ROBUSTNESS.parts)
ROBUSTNESS_CUBE = OUT / "robustness.nc"
LEADERBOARD = expand(OUT / "statistics/leaderboard.{kind}", kind=["csv", "tex"])
ROBUSTNESS_FIGURES = {
    name: drawing
    for name, drawing in catalogue.ROBUSTNESS.items()
    if ROBUSTNESS.calibrated or drawing.module != "calibration"
} | (catalogue.REGION if ROBUSTNESS.region else {})
HEAD_DIFFERENCES = OUT / "statistics/heads.csv"
ROBUSTNESS_RESULTS = [ROBUSTNESS_CUBE, *LEADERBOARD, *figure_paths(ROBUSTNESS_FIGURES)]
ROBUSTNESS_RESULTS += [HEAD_DIFFERENCES] * (len(PARTS) > 1)


rule robustness:
    """Which method works when the head model is wrong, or the sources and noise are not ideal."""
    input:
        ROBUSTNESS_RESULTS,
        REPORT,


use rule simulate as simulate_scenario with:
    output:
        update(each_configuration(DATA, ROBUSTNESS)),
    wildcard_constraints:
        target=r"robustness[^/]*",
    group:
        "scenario"


use rule invert_and_score as invert_and_score_scenario with:
    input:
        head=head_file,
        data=each_configuration(DATA, ROBUSTNESS),
    output:
        update(each_configuration(SCORES, ROBUSTNESS)),
    wildcard_constraints:
        target=r"robustness[^/]*",
    group:
        "scenario"


rule calibrate_modes:
    """Run the chain of modes on each data set, and tally how often its support frequencies are right."""
    input:
        head=head_file,
        data=each_configuration(DATA, ROBUSTNESS),
    output:
        update(each_configuration(TALLIES, ROBUSTNESS)),
    log:
        LOGS / "calibrate_modes/{target}.{scenario}.{level}.log",
    benchmark:
        BENCHMARKS / "calibrate_modes/{target}.{scenario}.{level}.tsv"
    group:
        "scenario"
    conda:
        ENVIRONMENT
    resources:
        **cost.request(lambda w: cost.calibration(GRIDS[w.target])),
    params:
        seed=CONFIG.seed,
        samples=CONFIG.robustness.calibration_samples,
    shell:
        job("calibration.calibrate_modes")


rule collect_robustness:
    """Gather the cells of all scenarios into one labelled cube."""
    input:
        scores=[
            cells(ROBUSTNESS, SCORES, target=PARTS, scenario=name, method=ROBUSTNESS.methods_under(name))
            for name in ROBUSTNESS.scenarios
        ],
        calibration=cells(ROBUSTNESS, TALLIES, target=PARTS, scenario=ROBUSTNESS.calibrated),
    output:
        result(ROBUSTNESS_CUBE, "Robustness"),
    log:
        LOGS / "collect_robustness.log",
    conda:
        ENVIRONMENT
    resources:
        **cost.request(cost.collection(ROBUSTNESS)),
    params:
        settings=ROBUSTNESS.settings,
        key=lambda w: ROBUSTNESS.key,
        heads=list(ROBUSTNESS.lab.heads or ()),
        same_sources=["method"],
    shell:
        job("cubes.collect_scores")


rule rank_methods:
    """The methods in order of merit in each scenario, with intervals."""
    input:
        cube=ROBUSTNESS_CUBE,
    output:
        [result(table, "Robustness") for table in LEADERBOARD],
    log:
        LOGS / "rank_methods.log",
    localrule: True
    conda:
        ENVIRONMENT
    shell:
        job("tables.rank_methods")


rule compare_heads:
    """The paired differences between the heads."""
    input:
        cube=ROBUSTNESS_CUBE,
    output:
        result(HEAD_DIFFERENCES, "Robustness"),
    log:
        LOGS / "compare_heads.log",
    localrule: True
    conda:
        ENVIRONMENT
    shell:
        job("tables.compare_heads")


rule draw_robustness:
    """The scores and cost of each method under each scenario."""
    input:
        cube=ROBUSTNESS_CUBE,
        maps=[stored_head(GRIDS[part].head_under("ideal")) for part in PARTS if ROBUSTNESS.region],
    output:
        figure_outputs(ROBUSTNESS_FIGURES, "Robustness"),
    log:
        LOGS / "draw_robustness.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        **figure_params(ROBUSTNESS_FIGURES),
    shell:
        job("figures.draw_figures")


rule describe_robustness:
    """The report's section on realistic conditions."""
    input:
        cube=ROBUSTNESS_CUBE,
        figures=figure_paths(ROBUSTNESS_FIGURES, ["png"]),
    output:
        WORK / "report/robustness.npz",
    log:
        LOGS / "describe_robustness.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        meanings=meanings(ROBUSTNESS.methods),
    shell:
        job("sections.describe_robustness")
