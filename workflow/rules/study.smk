# The paper's study: the `ideal` scenario, with its cube, statistics, verdicts and figures.
CUBE = OUT / "scores.nc"
TABLES = expand(OUT / "statistics/{name}.csv", name=["t_tests", "model_selection", "means", "example_sai"])
STUDY_RESULTS = [CUBE, *TABLES, *figure_paths(catalogue.STUDY | catalogue.DESIGN)]


rule study:
    """Which method works when, under the paper's conditions."""
    input:
        STUDY_RESULTS,
        REPORT,


rule collect_scores:
    """Gather the cells into one labelled cube."""
    input:
        scores=cells(STUDY, SCORES, target="study", scenario="ideal", method=STUDY.methods),
    output:
        result(CUBE, "Study"),
    log:
        LOGS / "collect_scores.log",
    conda:
        ENVIRONMENT
    resources:
        **cost.request(cost.collection(STUDY)),
    params:
        settings=STUDY.settings,
        key=lambda w: STUDY.key,
        same_sources=["method", "snr_db"],
    shell:
        job("cubes.collect_scores")


rule compare_methods:
    """Paired t-tests, model selection and means, as tidy tables."""
    input:
        scores=CUBE,
    output:
        [result(table, "Study") for table in TABLES],
    log:
        LOGS / "compare_methods.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        **STUDY.example,
    shell:
        job("tables.compare_methods")


rule judge_study:
    """Hold the paper's claims against the cube."""
    input:
        scores=CUBE,
    output:
        WORK / "report/study-claims.npz",
    log:
        LOGS / "judge_study.log",
    localrule: True
    conda:
        ENVIRONMENT
    shell:
        job("tables.judge_study")


rule draw_design:
    """The patches, locations and time courses of the simulation."""
    input:
        head=HEAD,
        locations=expand(LOCATIONS, target="study"),
    output:
        figure_outputs(catalogue.DESIGN, "Study"),
    log:
        LOGS / "draw_design.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        **figure_params(catalogue.DESIGN),
        **settings(CONFIG, "configurations", "seed", "samples", "sfreq"),
    shell:
        job("figures.draw_figures")


rule draw_study:
    """The scores, and each method's image of one example."""
    input:
        scores=CUBE,
        head=HEAD,
        examples=expand(
            SCORES,
            target="study",
            scenario="ideal",
            method=STUDY.methods,
            configuration=STUDY.example["configuration"],
            level=[level_name(snr_db) for snr_db in STUDY.example["snr_db"]],
        ),
    output:
        figure_outputs(catalogue.STUDY, "Study"),
    log:
        LOGS / "draw_study.log",
    benchmark:
        BENCHMARKS / "draw_study.tsv"
    localrule: True
    conda:
        ENVIRONMENT
    params:
        **figure_params(catalogue.STUDY),
        **STUDY.example,
    shell:
        job("figures.draw_figures")


rule describe_study:
    """The study's section of the report."""
    input:
        scores=CUBE,
        figures=figure_paths(catalogue.STUDY | catalogue.DESIGN, ["png"]),
    output:
        WORK / "report/study.npz",
    log:
        LOGS / "describe_study.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        example=STUDY.example,
        changed=STUDY.departures,
        meanings=meanings(STUDY.methods),
    shell:
        job("sections.describe_study")
