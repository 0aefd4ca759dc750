"""The steps from `scores.nc` to statistics, figures, claims and the report.

Another target adds its figures with `figure_step`, and its section with a step of a `section_rule`, whose
job calls `jobs.stored_section.save_section`.
"""

from collections.abc import Mapping, Sequence
from typing import Any

from dipolebench.plan.step import Rule, Step
from dipolebench.plan.study import StudyPlan
from dipolebench.sources import PACKAGE

DRAW_FIGURE = Rule("draw_figure", ("figures/{figure}.png", "figures/{figure}.pdf"), local=True)
WRITE_REPORT = Rule("write_report", ("report.html",), local=True)
WRITE_CLAIMS = Rule("write_claims", ("claims.csv",), local=True)


def figure_step(name: str, needs: Mapping[str, Step], module: str | None = None, **options: Any) -> Step:
    """Make `figures/NAME.png` and `.pdf` with `draw(**needs, **options)` of `figures/MODULE.py`.

    `draw` gets the first output of each need: a cube for `.nc`, rows for `.csv`, a `Head` for the role
    `head`, and otherwise a `Stored`.
    """
    module = module or name
    return Step(
        DRAW_FIGURE,
        {"figure": name},
        {"module": module, "options": options},
        {role: [step] for role, step in needs.items()},
        code=[PACKAGE / "figures" / f"{module}.py"],
        memory_mb=800,
    )


def section_rule(job: str) -> Rule:
    """The rule of a job that writes a section, claims or both."""
    return Rule(job, (f"work/report/{job}.{{key}}.npz",), local=True)


def study_section(study: StudyPlan) -> Step:
    """The step that writes the study's part of the report, and needs all else that the study shows."""
    figures = [figure_step("locations", {"head": study.head, "locations": study.locations})]
    return Step(section_rule("describe_study"), needs={"scores": [study.scores], "figures": figures})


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
