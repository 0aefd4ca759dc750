"""What all figures share: sizes, fonts, a colour and a marker for each method, and how they are saved."""

import zlib
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import matplotlib as mpl
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from dipolebench.analysis.csv_files import write_table
from dipolebench.analysis.labels import TOLD_MARK, TOLD_NOTE, method_label
from dipolebench.files import written_aside

if TYPE_CHECKING:
    import xarray as xr

PAGE_WIDTH = 7.2  # inches: two columns of a journal
DPI = 300
SCORE_COLOURS = "viridis"
MISSING_COLOUR = "#d9d9d9"  # in no colour map that is used, so NaN never looks like a value
RC: dict[Any, Any] = {
    "font.size": 7,
    "axes.titlesize": 7,
    "axes.labelsize": 7,
    "figure.titlesize": 8,
    "figure.labelsize": 7,
    "xtick.labelsize": 6,
    "ytick.labelsize": 6,
    "legend.fontsize": 7,
    "legend.frameon": False,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.linewidth": 0.6,
    "xtick.major.width": 0.6,
    "ytick.major.width": 0.6,
    "xtick.major.size": 2.5,
    "ytick.major.size": 2.5,
    "lines.linewidth": 1.0,
    "lines.markersize": 3,
    "pdf.fonttype": 42,  # journals refuse Type 3 fonts
}

# Okabe and Ito's palette for the paper's methods and Paul Tol's for the others. No palette keeps twenty
# colours apart for every reader, so similar colours have different markers.
METHOD_LOOKS = {
    "mnm": ("#000000", "s"),
    "ebb": ("#0072b2", "o"),
    "ard_uni": ("#56b4e9", "v"),
    "ard_bi": ("#009e73", "^"),
    "gs_uni": ("#e69f00", "<"),
    "gs_bi": ("#d55e00", ">"),
    "ebb_z": ("#332288", "D"),
    "sbl": ("#cc79a7", "*"),
    "bma": ("#882255", "P"),
    "all_priors": ("#4477aa", "p"),
    "gs_ebb": ("#cc3311", "h"),
    "transient": ("#228833", "d"),
    "mxne": ("#999933", "X"),
    "irmxne": ("#117733", "p"),
    "mne": ("#777777", "d"),
    "dspm": ("#44aa99", "h"),
    "sloreta": ("#aa4499", "s"),
    "eloreta": ("#cc6677", "o"),
    "lcmv": ("#6699cc", "X"),
    "gamma_map": ("#997700", "D"),
    "rap_music": ("#663333", "v"),
}
OTHER_COLOURS = ("#ee3377", "#004488", "#ccbb44", "#225555", "#ee7733", "#33bbee", "#994455")
OTHER_MARKERS = ("H", "P", "d", "*", "X", "p", "8", "D")


def method_styles(names: Iterable[str]) -> dict[str, dict[str, Any]]:
    """`color` and `marker` of each method. A user's method gets its own from its name."""
    styles, taken = {}, set[int]()
    for name in map(str, names):
        if name in METHOD_LOOKS:
            colour, marker = METHOD_LOOKS[name]
        else:
            slot = zlib.crc32(name.encode()) % len(OTHER_COLOURS)
            while slot in taken:
                slot += 1
            taken.add(slot)
            colour, marker = (
                OTHER_COLOURS[slot % len(OTHER_COLOURS)],
                OTHER_MARKERS[slot % len(OTHER_MARKERS)],
            )
        styles[name] = {"color": colour, "marker": marker}
    return styles


def method_labels(cube: "xr.Dataset") -> dict[str, str]:
    """Each method's name, marked if it was told the number of sources."""
    names, told = cube["method"].values.tolist(), cube["told_n_sources"].values
    return {name: plain(method_label(name, mark)) for name, mark in zip(names, told, strict=True)}


def plain(text: str) -> str:
    """A user's text, which matplotlib must not read as mathematics."""
    return text.replace("$", r"\$")


def new_figure(height: float, width: float = PAGE_WIDTH, layout: str | None = "constrained") -> Figure:
    """An empty figure, in inches. It switches matplotlib to the project's style."""
    mpl.rcParams.update(RC)
    return Figure((width, height), dpi=DPI, layout=layout)  # type: ignore[arg-type]


def method_legend(figure: Figure, labels: dict[str, str]) -> None:
    """A legend below the figure, for the `method_labels` of a cube."""
    handles = [Line2D([], [], label=labels[name], **style) for name, style in method_styles(labels).items()]
    if any(label.endswith(TOLD_MARK) for label in labels.values()):
        handles.append(Line2D([], [], linestyle="none", label=TOLD_NOTE))
    entry_inches = 0.5 + 0.065 * max(len(str(handle.get_label())) for handle in handles)
    columns = max(1, int(figure.get_figwidth() / entry_inches))
    figure.legend(handles=handles, loc="outside lower center", ncols=columns)


def say_missing(axes: Axes, reason: str) -> None:
    """Fill a panel that has nothing to show."""
    axes.set_axis_off()
    axes.text(0.5, 0.5, reason, ha="center", va="center", color="0.35", transform=axes.transAxes)


def add_numbers(figure: Figure, **columns: Any) -> None:
    """Add rows to the figure's CSV file: one for each element of the columns, broadcast together."""
    values = (array.ravel().tolist() for array in np.broadcast_arrays(*columns.values()))
    rows = vars(figure).setdefault("numbers", [])
    rows += (dict(zip(columns, row, strict=True)) for row in zip(*values, strict=True))


def save_figure(figure: Figure, paths: Sequence[Path]) -> None:
    """Write each path in the format of its suffix, and the numbers as `.csv`. The bytes are reproducible."""
    if engine := figure.get_layout_engine():  # once, and not twice for each format
        engine.execute(figure)
        figure.set_layout_engine(None)
    for path in paths:
        if path.suffix == ".csv":
            rows = vars(figure).get("numbers", [])
            blank = {column: "" for row in rows for column in row}
            write_table(path, list(blank), (blank | row for row in rows))
            continue
        options: dict[str, Any] = {"metadata": {"CreationDate": None}} if path.suffix == ".pdf" else {}
        with written_aside(path) as partial:
            figure.savefig(partial, dpi=DPI, **options)
