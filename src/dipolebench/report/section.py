"""A target's part of the report, as plain data. All text in it is shown as text, never as markup."""

import base64
import json
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from dipolebench.report.figures import catalogue

Block = dict[str, Any]


class Section(NamedTuple):
    title: str
    summary: Sequence[Block]  # what to conclude
    body: Sequence[Block]  # figures and tables
    made_from: Mapping[str, Mapping[str, Any]]  # tables that close the report, by title
    headline: str = ""  # the finding in a sentence or two, for the top of the page and for the terminal
    ranking: Mapping[str, Any] = {}  # its cases for the reader to pick, from `ranking.ranking`
    before_claims: Sequence[Block] = ()  # shown if a claim that names one of its figures was judged


def heading(text: str) -> Block:
    return {"kind": "heading", "text": text}


def paragraph(text: str) -> Block:
    return {"kind": "paragraph", "text": text}


def terms(meanings: Mapping[str, str]) -> Block:
    """Definitions, to go where their terms first appear."""
    return {"kind": "terms", "meanings": dict(meanings)}


def folded(title: str, blocks: Iterable[Block]) -> Block:
    """Detail that the reader opens."""
    return {"kind": "folded", "title": title, "blocks": list(blocks)}


def table(columns: Sequence[str], rows: Iterable[Sequence[str]], caption: str = "") -> Block:
    """The first cell of a row is its heading. A cell's lines after the first are set smaller."""
    return {
        "kind": "table",
        "columns": list(columns),
        "rows": [list(row) for row in rows],
        "caption": caption,
    }


def picture(png: Path, **words: str) -> Block:
    """A figure of the catalogue, with `words` for the gaps in its caption.

    The page offers the PDF and the numbers (see `style.add_numbers`) that lie beside it for download.
    """
    content, drawing = png.read_bytes(), catalogue.ALL[png.stem.partition("-")[0]]
    width = int.from_bytes(content[16:20]) // 2  # from the header; one scale keeps all lettering alike
    data = base64.b64encode(content).decode()
    beside = {suffix: png.with_suffix(f".{suffix}") for suffix in ("pdf", "csv")}
    files = {suffix: path.read_bytes() for suffix, path in beside.items() if path.is_file()}
    return {
        "kind": "picture",
        "name": png.stem,
        "title": drawing.title,
        "caption": drawing.caption.format(**words),
        "width": width,
        "data": data,
        "files": {suffix: base64.b64encode(file).decode() for suffix, file in files.items() if file.strip()},
    }


def made_from(attributes: Mapping[str, Any]) -> dict[str, dict[str, Any]]:
    """The settings and versions in a cube's attributes."""
    return {name.capitalize(): json.loads(attributes[name]) for name in ("settings", "versions")}
