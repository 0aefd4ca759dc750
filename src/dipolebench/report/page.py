"""Join sections and claims into one page that needs no other file."""

import json
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import jinja2

from dipolebench.analysis.claims.claim import FIRM, NOT_RUN, VERDICTS, Claim
from dipolebench.report.section import Section


def render(sections: Sequence[Section], claims: Sequence[Claim]) -> str:
    environment = jinja2.Environment(
        autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    environment.filters["setting"] = lambda v: v if isinstance(v, str) else json.dumps(v, ensure_ascii=False)
    template = environment.from_string(Path(__file__).with_name("page.html.jinja").read_text("utf-8"))
    counts = Counter((claim.verdict, claim.is_firm) for claim in claims)
    tallies = [(name, counts[name, True], counts[name, False]) for name in VERDICTS]
    return template.render(sections=sections, claims=claims, tallies=tallies, firm=FIRM, not_run=NOT_RUN)
