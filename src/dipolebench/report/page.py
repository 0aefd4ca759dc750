"""Join sections and claims into one page that needs no other file."""

import base64
import json
from collections import ChainMap, Counter
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import jinja2

from dipolebench.analysis.claims.claim import FIRM, NOT_RUN, VERDICTS, Claim
from dipolebench.analysis.csv_files import table_text
from dipolebench.analysis.labels import TOLD_MARK
from dipolebench.analysis.statistics.advice import RULE
from dipolebench.analysis.statistics.scores import SEARCH_SIZE_MM
from dipolebench.report.advice import TOLD
from dipolebench.report.ranking import CHOICES
from dipolebench.report.references import cited
from dipolebench.report.section import Block, Section


def render(sections: Sequence[Section], claims: Sequence[Claim]) -> str:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["setting"] = lambda v: v if isinstance(v, str) else json.dumps(v, ensure_ascii=False)
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    judged = [claim for claim in claims if claim.verdict != NOT_RUN]
    rankings = [section.ranking for section in sections if section.ranking]
    figures = [dict(_titles([*section.summary, *section.body])) for section in sections]
    claimed = [s for s, own in zip(sections, figures, strict=True) if any(c.figure in own for c in judged)]
    findings = [(i, section.title, section.headline) for i, section in enumerate(sections, 1)]
    return environment.get_template("page.html.jinja").render(
        sections=sections,
        findings=[finding for finding in findings if finding[2]],
        rankings=rankings,
        choices=CHOICES,
        rule=RULE,
        search_size=f"{SEARCH_SIZE_MM:g} mm",
        told=TOLD * any(label.endswith(TOLD_MARK) for each in rankings for label in each["methods"]),
        claims=judged,
        claims_csv=base64.b64encode(table_text(Claim._fields, map(Claim._asdict, claims)).encode()).decode(),
        n_not_run=len(claims) - len(judged),
        tally=_tally(judged),
        verdicts=[(name, n) for name in VERDICTS if (n := sum(claim.verdict == name for claim in judged))],
        works=list(dict.fromkeys(claim.work for claim in judged)),
        firm=FIRM,
        before_claims=[block for section in claimed for block in section.before_claims],
        figures=ChainMap(*figures),
        cited=cited,
    )


def _tally(claims: Sequence[Claim]) -> str:
    sentences = []
    for work, n in Counter(claim.work for claim in claims).items():
        own = [claim for claim in claims if claim.work == work]
        counts = Counter(claim.verdict for claim in own)
        parts = ", ".join(f"{counts[name]} {name}" for name in VERDICTS if counts[name])
        close = sum(not claim.is_firm for claim in own)
        doubt = f"; another seed may change {close}" * bool(close)
        sentences.append(f"Of {n} claim{'s' * (n > 1)} tested from {work}: {parts}{doubt}.")
    return " ".join(sentences)


def _titles(blocks: Iterable[Block]) -> Iterator[tuple[str, str]]:
    """The name and title of each picture."""
    for block in blocks:
        if block["kind"] == "picture":
            yield block["name"], block["title"]
        yield from _titles(block.get("blocks", ()))
