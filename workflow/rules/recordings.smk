# The user's own recordings: each condition is inverted by itself, and the results are joined.
OUTCOME = OUT / "recordings/{recording}/{condition}/{method}/outcome.json"
JOINED = WORK / "recordings/group.npz"
GROUP_FIGURES = catalogue.GROUP | (catalogue.GROUP_TRUTH if GROUP.truths else {})
GROUP_TABLES = expand(
    OUT / "recordings/{name}.csv", name=["sources", *["errors", "ranking"] * bool(GROUP.truths)]
)
RECORDINGS_RESULTS = [*GROUP_TABLES, *figure_paths(GROUP_FIGURES)]


rule recordings:
    """The sources of each recording and condition, in one table and in the report."""
    input:
        outcomes,
        RECORDINGS_RESULTS,
        OUT / "report.html",
        WORK / "recordings/checked.npz",


rule invert_recording:
    """Invert one condition with one method, and write its page. A failure is recorded, and stops nothing."""
    output:
        result(OUTCOME, "Recordings"),
    log:
        LOGS / "invert_recording/{recording}/{condition}/{method}.log",
    benchmark:
        BENCHMARKS / "invert_recording/{recording}/{condition}/{method}.tsv"
    wildcard_constraints:
        recording=r"[\w-]+",
        condition=r"[\w-]+",
        method=r"[\w.-]+",
    conda:
        ENVIRONMENT
    resources:
        **cost.request(lambda w: cost.recording(GROUP.files(w), bem=bool(GROUP.inversion(w)["files"]["bem"]))),
    params:
        inversion=lambda w: GROUP.inversion(w),
        files=lambda w: Watched(GROUP.files(w)),
        templates=Watched(sorted(PACKAGE.glob("report/recording*.jinja"))),
    shell:
        job("inverted_recording.invert_recording")


rule collect_recordings:
    """One table of all sources and, where the true ones are given, the methods' errors and ranks."""
    input:
        outcomes=outcomes,
    output:
        JOINED,
        [result(path, "Recordings") for path in GROUP_TABLES],
    log:
        LOGS / "collect_recordings.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        design=lambda w: GROUP.design,
        truth=Watched(GROUP.truth_files),
    shell:
        job("group.collect_recordings")


rule draw_recordings:
    """The group's sources on the brain, and the methods' errors."""
    input:
        group=JOINED,
    output:
        figure_outputs(GROUP_FIGURES, "Recordings"),
    log:
        LOGS / "draw_recordings.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        **figure_params(GROUP_FIGURES),
    shell:
        job("figures.draw_figures")


rule describe_recordings:
    """The report's section on the group."""
    input:
        group=JOINED,
        figures=figure_paths(GROUP_FIGURES, ["png"]),
    output:
        WORK / "report/recordings.npz",
    log:
        LOGS / "describe_recordings.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        entries=lambda w: GROUP.entries,
        meanings=meanings(GROUP.every_method),
    shell:
        job("group.describe_recordings")


rule check_recordings:
    """Once all else is made, end the run with an error that names the recordings that failed."""
    input:
        RECORDINGS_RESULTS,
        group=JOINED,
        report=OUT / "report.html",
    output:
        WORK / "recordings/checked.npz",
    log:
        LOGS / "check_recordings.log",
    retries: 0
    localrule: True
    conda:
        ENVIRONMENT
    shell:
        job("group.check_recordings")
