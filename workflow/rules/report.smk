# One page and one table of claims, for the targets that were asked for and those that are current.
RESULTS = {
    "recordings": RECORDINGS_RESULTS,
    "study": STUDY_RESULTS,
    "uncertainty": UNCERTAINTY_RESULTS,
    "robustness": ROBUSTNESS_RESULTS,
}


rule write_claims:
    """Every claim with its verdict."""
    input:
        claims=reported_claims,
    output:
        result(OUT / "claims.csv", "Report"),
    log:
        LOGS / "write_claims.log",
    localrule: True
    conda:
        ENVIRONMENT
    shell:
        job("page.write_claims")


rule write_report:
    """Join the sections and claims into a page that needs no other file."""
    input:
        sections=lambda w: expand(WORK / "report/{target}.npz", target=reported_targets()),
        claims=reported_claims,
    output:
        result(OUT / "report.html", "Report"),
    log:
        LOGS / "write_report.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        template=Watched([PACKAGE / f"report/page.{suffix}" for suffix in ("html.jinja", "css", "js")]),
    shell:
        job("page.write_report")
