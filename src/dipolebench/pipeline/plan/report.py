"""The steps from `scores.nc` to statistics, figures, claims and the report.

Another target adds its figures with `figure_step`, and its section with a step of a `section_rule`, whose
job calls `jobs.stored_section.save_section`.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from dipolebench.digests import PACKAGE
from dipolebench.methods.interface.registry import PAPER_METHODS
from dipolebench.pipeline.config.model import Config
from dipolebench.pipeline.plan.step import Rule, Step
from dipolebench.pipeline.plan.study import StudyPlan

UNPACK_SCORES = Rule("unpack_scores", ("work/report/scores.{key}.npz",), local=True)
TABLES = ("t_tests", "model_selection", "means", "example_sai")
COMPARE_METHODS = Rule("compare_methods", tuple(f"statistics/{name}.csv" for name in TABLES), local=True)
INVERT_EXAMPLE = Rule("invert_example", ("work/examples/{method}.{key}.npz",))
DRAW_FIGURE = Rule("draw_figure", ("figures/{figure}.png", "figures/{figure}.pdf"), local=True)
WRITE_REPORT = Rule("write_report", ("report.html",), local=True)
WRITE_CLAIMS = Rule("write_claims", ("claims.csv",), local=True)

# The paper's example, in its Figure 6. A grid without it shows its first configuration and nearest SNRs.
EXAMPLE_CONFIGURATION, EXAMPLE_SNRS = "two_asym_low", (0, -20)
# A change to the grid leaves a claim's meaning alone, and a change to one of these does not.
PAPER_SETTINGS = ("head", "trials", "trial_handling", "samples", "sfreq", "spatial_modes", "temporal_modes")


def figure_step(
    name: str, needs: Mapping[str, Step | Sequence[Step]], module: str | None = None, **options: Any
) -> Step:
    """Make `figures/NAME.png` and `.pdf` with `draw(**needs, **options)` of `figures/MODULE.py`.

    `draw` gets the first output of a step, or all outputs of a list of steps: a cube for `.nc`, a `Head`
    for the role `head`, `Scores` for the role `scores`, and otherwise a `Stored`.
    """
    module, lists = module or name, [role for role, need in needs.items() if not isinstance(need, Step)]
    return Step(
        DRAW_FIGURE,
        {"figure": name},
        {"module": module, "options": options, "lists": lists},
        {role: [need] if isinstance(need, Step) else need for role, need in needs.items()},
        code=[PACKAGE / "report" / "figures" / f"{module}.py"],
        memory_mb=800,
    )


def section_rule(job: str) -> Rule:
    """The rule of a job that writes a section, claims or both."""
    return Rule(job, (f"work/report/{job}.{{key}}.npz",), local=True)


def study_section(study: StudyPlan) -> Step:
    """The step that writes the study's part of the report, and needs all else that the study shows."""
    unpacked = Step(UNPACK_SCORES, needs={"cube": [study.scores]})
    config, scores = study.config, {"scores": [unpacked]}
    example = _example(config)
    paper = Config.model_validate({}).model_dump(include=set(PAPER_SETTINGS))
    ours = config.model_dump(include=set(PAPER_SETTINGS))
    changed = [key for key in PAPER_SETTINGS if ours[key] != paper[key]]
    changed += [
        f"the method {method.name}"
        for method in config.methods
        if method.name in PAPER_METHODS
        and (method.function != method.name or method.options or method.trial_handling)
    ]
    needs = scores | {
        "statistics": [Step(COMPARE_METHODS, {}, example, scores)],
        "claims": [Step(section_rule("judge_claims"), needs=scores)],
        "figures": _study_figures(study, unpacked, example),
    }
    return Step(section_rule("describe_study"), {}, {"example": example, "changed": changed}, needs)


def _example(config: Config) -> dict[str, Any]:
    names = config.configurations
    snrs = [min(config.snr_db, key=lambda snr: abs(snr - wanted)) for wanted in EXAMPLE_SNRS]
    return {
        "configuration": EXAMPLE_CONFIGURATION if EXAMPLE_CONFIGURATION in names else names[0],
        "snr_db": list(dict.fromkeys(snrs)),
    }


def _example_inversions(study: StudyPlan, example: Mapping[str, Any]) -> list[Step]:
    """For each method, the inversion of the example condition, cut down to the first location."""
    data = [study.simulations[example["configuration"], snr] for snr in example["snr_db"]]
    return [
        replace(
            step,
            rule=INVERT_EXAMPLE,
            wildcards={"method": step.wildcards["method"]},
            settings={**step.settings, **example},
            needs={**step.needs, "data": data},
        )
        for step in study.inversions
        if data[0] in step.needs["data"]
    ]


def _study_figures(study: StudyPlan, scores: Step, example: Mapping[str, Any]) -> list[Step]:
    """In the order of the report. Each has a caption in `report/study.py`."""
    cube, head = {"scores": scores}, {"head": study.head}
    examples = _example_inversions(study, example)
    return [
        *(figure_step(f"{score}_heatmaps", cube, "heatmaps", score=score) for score in ("sai", "tai")),
        *(
            figure_step(f"{score}_against_snr", cube, "against_snr", score=score)
            for score in ("sai", "tai", "recall")
        ),
        figure_step("priors_and_correlation", cube),
        figure_step("free_energy", cube),
        figure_step("reconstructions", {**head, "examples": examples}),
        figure_step("ppv_curves", {"examples": examples}),
        figure_step("r2_curves", cube, configuration=example["configuration"]),
        figure_step("patches", head),
        figure_step("locations", {**head, "locations": study.locations}),
        figure_step(
            "courses", {}, **study.config.model_dump(include={"configurations", "seed", "samples", "sfreq"})
        ),
    ]


def report_steps(sections: Sequence[Step]) -> list[Step]:
    """The steps that join `sections` into `report.html` and `claims.csv`.

    A section holds its own claims, unless it needs steps in the role `claims`. With those, a change to a
    figure leaves `claims.csv` alone.
    """
    claims = [step for section in sections for step in section.needs.get("claims", [section])]
    template = PACKAGE / "report" / "page.html.jinja"
    return [
        Step(WRITE_REPORT, needs={"sections": sections, "claims": claims}, files=[template]),
        Step(WRITE_CLAIMS, needs={"claims": claims}),
    ]
