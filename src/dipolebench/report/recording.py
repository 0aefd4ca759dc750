"""All that is written for one inverted recording."""

import html
import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import mne

from dipolebench.analysis.csv_files import write_table
from dipolebench.files import filled_aside
from dipolebench.recordings.peaks import COLUMNS, peak_rows
from dipolebench.recordings.result import Inversion
from dipolebench.report.figures.estimate import draw_estimate
from dipolebench.report.figures.style import save_figure


def save_result(result: Inversion, folder: Path, *, title: str, settings: Mapping[str, Any]) -> None:
    """Write sources.csv, the estimate, the figures, settings.json and report.html: all of them, or none.

    `settings` are what the user asked for, by name.
    """
    head, sources = result.observation.head, result.sources
    with filled_aside(Path(folder)) as aside:
        write_table(aside / "sources.csv", list(sources), sources.to_dict("records"))
        write_table(aside / "peaks.csv", COLUMNS, peak_rows(result.stc, head.sources.mesh))
        save_estimate(result.stc, aside / "estimate")
        save_figure(draw_estimate(result.stc, head.forward, title=title), [aside / "estimate.png"])
        (aside / "settings.json").write_text(json.dumps({"settings": settings}, default=str), "utf-8")
        (aside / "report.html").write_text(f"<h1>{html.escape(title)}</h1>{sources.to_html()}", "utf-8")


def save_estimate(stc: Any, stem: Path) -> None:
    """In MNE's format for its kind: STEM-lh.stc and STEM-rh.stc, STEM-vl.stc, or STEM-stc.h5 if mixed."""
    plain = isinstance(stc, mne.SourceEstimate) or len(stc.vertices) == 1
    stc.save(stem, ftype="stc" if plain else "h5")
