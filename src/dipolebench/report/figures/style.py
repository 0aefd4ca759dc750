"""What all figures share: sizes, fonts, a colour and a marker for each method, and how they are saved."""

import itertools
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
TRUE_COLOUR = "#0072b2"  # of the true sources, in every figure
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

# Okabe and Ito's palette without its yellow, then five that stay far from those for red-green blindness too.
COLOURS = (
    *("#0072b2", "#d55e00", "#009e73", "#000000", "#e69f00", "#56b4e9", "#cc79a7"),
    *("#332288", "#ddcc77", "#225555", "#bbbbbb", "#225522"),
)
# No palette keeps more colours apart. Where one comes round again, its marker is another.
MARKERS = ("o", ">", "^", "s", "<", "v", "*", "D", "P", "X", "p", "d", "h")
# These have the same look in every figure, by its place in the two lists.
OWN_LOOKS = {"ebb": 0, "gs_bi": 1, "ard_bi": 2, "mnm": 3, "gs_uni": 4, "ard_uni": 5, "sbl": 6}


def method_styles(names: Iterable[str]) -> dict[str, dict[str, Any]]:
    """`color` and `marker` of each method. One without a look of its own takes the first that is free."""
    looks = {name: OWN_LOOKS.get(name) for name in map(str, names)}
    free = (i for i in itertools.count() if i not in looks.values())
    places = {name: next(free) if i is None else i for name, i in looks.items()}
    return {
        name: {"color": COLOURS[i % len(COLOURS)], "marker": MARKERS[i % len(MARKERS)]}
        for name, i in places.items()
    }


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
    numbers_of(figure).extend(dict(zip(columns, row, strict=True)) for row in zip(*values, strict=True))


def add_variables(figure: Figure, cube: "xr.Dataset") -> None:
    """Add every value of `cube` to the figure's numbers, with a column for each dimension."""
    for name, variable in cube.items():
        place = dict(
            zip(map(str, variable.dims), np.ix_(*(cube[dim].values for dim in variable.dims)), strict=True)
        )
        add_numbers(figure, quantity=name, value=variable.values, **place)


def coordinates(positions_mm: Any) -> dict[str, Any]:
    """Positions (n, 3) as columns for `add_numbers`."""
    return dict(zip(("x_mm", "y_mm", "z_mm"), positions_mm.T, strict=True))


def numbers_of(figure: Figure) -> list[dict[str, Any]]:
    return vars(figure).setdefault("numbers", [])


def save_figure(figure: Figure, paths: Sequence[Path]) -> None:
    """Write each path in the format of its suffix, and the numbers as `.csv`. The bytes are reproducible."""
    if engine := figure.get_layout_engine():  # once, and not twice for each format
        engine.execute(figure)
        figure.set_layout_engine(None)
    for path in paths:
        if path.suffix == ".csv":
            rows = numbers_of(figure)
            blank = {column: "" for row in rows for column in row}
            write_table(path, list(blank), (blank | row for row in rows))
            continue
        options: dict[str, Any] = {"metadata": {"CreationDate": None}} if path.suffix == ".pdf" else {}
        with written_aside(path) as partial:
            figure.savefig(partial, dpi=DPI, **options)
