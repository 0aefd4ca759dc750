"""Pieces of the figures that have a panel of curves for each method."""

import math
import textwrap
from collections.abc import Sequence
from typing import Any

import matplotlib as mpl
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from dipolebench.analysis.labels import TOLD_MARK, TOLD_NOTE
from dipolebench.report.figures.style import SCORE_COLOURS, new_figure

TITLE_CHARACTERS = 20


def method_panels(labels: Sequence[str], x_label: str, y_label: str) -> tuple[Figure, list[Axes]]:
    """A titled panel for each label, with room for a `graded_legend`."""
    columns = min(len(labels), 3 if len(labels) <= 9 else 4)
    rows = math.ceil(len(labels) / columns)
    figure = new_figure(max(2.3, 0.4 + 1.5 * rows), width=min(7.2, 1.6 + 1.9 * columns))
    panels = [figure.add_subplot(rows, columns, i + 1) for i in range(len(labels))]
    for i, (axes, label) in enumerate(zip(panels, labels, strict=True)):
        axes.set_title(textwrap.fill(label, TITLE_CHARACTERS))
        axes.set(xlabel=x_label * (i + columns >= len(labels)), ylabel=y_label * (i % columns == 0))
    if any(label.endswith(TOLD_MARK) for label in labels):
        figure.supxlabel(TOLD_NOTE)
    return figure, panels


def graded_legend(figure: Figure, title: str, levels: Sequence[str]) -> list[Any]:
    """A colour for each of the ordered `levels`, and a legend to the right that names up to twelve."""
    colours = list(mpl.colormaps[SCORE_COLOURS](np.linspace(0, 0.9, len(levels))))
    handles = [
        Line2D([], [], color=colour, label=level) for colour, level in zip(colours, levels, strict=True)
    ]
    figure.legend(handles=handles[:: math.ceil(len(levels) / 12)], title=title, loc="outside right center")
    return colours
