"""The paper's Figure 4: where sources are put."""

from matplotlib.figure import Figure

from dipolebench.arrays import Array
from dipolebench.head.head import Head
from dipolebench.report.figures.cortex import Cortex, draw_cortex, mark_vertices
from dipolebench.report.figures.style import TRUE_COLOUR, add_numbers, coordinates, new_figure


def draw(head: Head, locations: Array) -> Figure:
    figure, cortex = new_figure(3.6, width=5.0), Cortex.of(head, pixels=700)
    views = ("left lateral", "right lateral", "left medial", "right medial")
    for axes, view in zip(figure.subplots(2, 2).flat, views, strict=True):
        draw_cortex(axes, cortex, view)
        mark_vertices(axes, cortex, view, locations[:, 0], s=16, facecolors=TRUE_COLOUR, edgecolors="w")
        axes.set_title(view.capitalize())
    first = locations[:, 0]
    add_numbers(
        figure, location=range(len(first)), vertex=first, **coordinates(head.mesh.positions_mm[first])
    )
    return figure
