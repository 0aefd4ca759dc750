"""Pictures of the cortex, from a depth buffer in NumPy: no display or OpenGL is needed."""

from dataclasses import dataclass, field
from typing import Any

import matplotlib as mpl
import numpy as np
from matplotlib.axes import Axes

from dipolebench.arrays import Array
from dipolebench.head.head import Head
from dipolebench.report.figures.style import TRUE_COLOUR

# Which hemispheres a view shows, and the directions to the right of the picture and to its top.
VIEWS = {
    "left lateral": ((True,), (0, -1, 0), (0, 0, 1)),
    "left medial": ((True,), (0, 1, 0), (0, 0, 1)),
    "right medial": ((False,), (0, -1, 0), (0, 0, 1)),
    "right lateral": ((False,), (0, 1, 0), (0, 0, 1)),
    "dorsal": ((True, False), (1, 0, 0), (0, 1, 0)),
    "posterior": ((True, False), (1, 0, 0), (0, 0, 1)),
    "ventral": ((True, False), (-1, 0, 0), (0, 1, 0)),
}
SIDE_VIEWS = ("left lateral", "left medial", "right medial", "right lateral")
ACTIVITY_COLOURS = "inferno_r"
HEMISPHERE_GAP_MM = 4.0
MARGIN = 0.04
# A surface that faces away by more than this cosine is seen from inside.
INSIDE, WALL_LIGHT = 0.2, 0.85
RING: dict[str, Any] = {"s": 45, "facecolors": "none", "edgecolors": TRUE_COLOUR, "linewidths": 0.9}


@dataclass(frozen=True, eq=False)
class Projection:
    """What each pixel of a view shows."""

    covered: Array  # (rows, columns), whether the cortex is there
    corners: Array  # (covered pixels, 3), the vertices of the nearest triangle
    weights: Array  # (covered pixels, 3), the pixel's barycentric coordinates in it
    light: Array  # (covered pixels,)
    points: Array  # (vertices, 2), in pixels
    facing: Array  # (vertices,), the cosine between the normal and the eye; -inf if not in this view

    def sample(self, values: Array) -> Array:
        return np.vecdot(values[self.corners], self.weights)


@dataclass(frozen=True, eq=False)
class Cortex:
    """Make it once and draw it many times: each view is projected only once."""

    inflated_mm: Array  # (vertices, 3)
    triangles: Array  # (triangles, 3); without any, the vertices are drawn as dots
    is_left: Array  # (vertices,)
    pixels: int = 480  # along a view's longer side
    projections: dict[str, Projection] = field(default_factory=dict, repr=False)

    @classmethod
    def of(cls, head: Head, pixels: int = 480) -> "Cortex":
        return cls(head.inflated_mm, head.mesh.triangles, head.is_left, pixels)

    def project(self, view: str) -> Projection:
        if view not in self.projections:
            self.projections[view] = _project(self, view)
        return self.projections[view]

    def best_views(self, vertices: Array, views: tuple[str, ...] = SIDE_VIEWS) -> Array:
        """For each vertex, the name of the view that faces it most squarely."""
        return np.array(views)[np.argmax([self.project(view).facing[vertices] for view in views], axis=0)]


def draw_cortex(
    axes: Axes,
    cortex: Cortex,
    view: str,
    values: Array | None = None,
    *,
    limits: tuple[float, float] = (0.05, 1.0),
    colours: str = ACTIVITY_COLOURS,
) -> mpl.cm.ScalarMappable:
    """Draw one of `VIEWS`, coloured where `values` (vertices,) reach the lower limit.

    Returns what `Figure.colorbar` needs.
    """
    seen = cortex.project(view)
    scale = mpl.cm.ScalarMappable(mpl.colors.Normalize(*limits), colours)
    paint = np.full((len(seen.light), 3), 0.86)
    if values is not None:
        sampled = seen.sample(values)
        active = sampled >= limits[0]
        paint[active] = scale.to_rgba(sampled[active])[:, :3]
    picture = np.full((*seen.covered.shape, 3), 255, np.uint8)
    picture[seen.covered] = 255 * paint * seen.light[:, None]
    axes.imshow(picture, origin="lower", interpolation="none")
    if not len(cortex.triangles):
        (x, y), shown = seen.points.T, np.flatnonzero(np.isfinite(seen.facing))
        axes.scatter(x[shown], y[shown], s=1, color="0.8", linewidths=0, rasterized=True)
        if values is not None:
            shown = shown[np.argsort(values[shown])]
            shown = shown[values[shown] >= limits[0]]
            axes.scatter(x[shown], y[shown], s=6, color=scale.to_rgba(values[shown]), linewidths=0)
    axes.set_axis_off()
    return scale


def mark_vertices(axes: Axes, cortex: Cortex, view: str, vertices: Array, **style: Any) -> None:
    """Ring those of `vertices` that this view shows best of its set: the side views, or top and bottom.

    `style` goes to `Axes.scatter`.
    """
    vertices = np.asarray(vertices, int)
    rivals = SIDE_VIEWS if view in SIDE_VIEWS else ("dorsal", "ventral")
    points = cortex.project(view).points[vertices[cortex.best_views(vertices, rivals) == view]]
    axes.scatter(*points.T, clip_on=False, **RING | style)


def _project(cortex: Cortex, view: str) -> Projection:
    sides, right, up = VIEWS[view]
    positions = cortex.inflated_mm.astype(float)
    left = cortex.is_left
    if left.any() and not left.all():  # inflated hemispheres are each centred on the origin
        positions[left, 0] -= positions[left, 0].max() - positions[~left, 0].min() + HEMISPHERE_GAP_MM
    positions = positions @ np.array([right, up, np.cross(right, up)]).T
    shown = np.isin(left, sides)
    frame = positions[shown if shown.any() else slice(None), :2]
    extent = max(np.ptp(frame, axis=0).max(), 1.0)
    zoom = cortex.pixels / (extent * (1 + 2 * MARGIN))
    points = (positions[:, :2] - frame.min(axis=0) + MARGIN * extent) * zoom
    width, height = np.ceil((np.ptp(frame, axis=0) + 2 * MARGIN * extent) * zoom).astype(int)

    triangles = cortex.triangles[shown[cortex.triangles].all(axis=1)].astype(int)
    pixel, corners, weights = _rasterise(points, positions[:, 2], triangles, width)
    covered = np.zeros((height, width), bool)
    covered.flat[pixel] = True
    facing = _facing(positions, triangles, shown)
    cosines = np.vecdot(facing[corners], weights)
    light = 0.55 + 0.45 * np.abs(cosines)
    # Through a missing medial wall one would see the far side from within. That is painted as a flat wall.
    wall = cosines < -INSIDE
    light[wall], weights[wall] = WALL_LIGHT, 0
    return Projection(covered, corners, weights, light, points, np.where(shown, facing, -np.inf))


def _facing(positions: Array, triangles: Array, shown: Array) -> Array:
    """The last coordinate of each outward unit normal, whichever way the triangles are wound."""
    outward = positions - positions[shown if shown.any() else slice(None)].mean(axis=0)
    normals = outward
    if len(triangles):
        a, b, c = positions[triangles.T]
        normals = np.zeros_like(positions)
        np.add.at(normals, triangles, np.cross(b - a, c - a)[:, None])
        normals *= np.copysign(1, np.sum(normals * outward))
    return normals[:, 2] / np.maximum(np.linalg.norm(normals, axis=1), 1e-12)


def _rasterise(points: Array, nearness: Array, triangles: Array, width: int) -> tuple[Array, Array, Array]:
    """The covered pixels in flat order, each with its nearest triangle and barycentric coordinates."""
    a, b, c = points[triangles.T]
    low = np.ceil(np.minimum(np.minimum(a, b), c)).astype(int)
    size = np.floor(np.maximum(np.maximum(a, b), c)).astype(int) - low + 1
    (bx, by), (cx, cy) = (b - a).T, (c - a).T
    area = bx * cy - by * cx
    counts = size.prod(axis=1) * (area != 0)
    owner = np.repeat(np.arange(len(triangles)), counts)
    row, column = np.divmod(
        np.arange(len(owner)) - np.repeat(counts.cumsum() - counts, counts), size[owner, 0]
    )
    column, row = column + low[owner, 0], row + low[owner, 1]
    x, y = column - a[owner, 0], row - a[owner, 1]
    u, v = (x * cy[owner] - y * cx[owner]) / area[owner], (y * bx[owner] - x * by[owner]) / area[owner]
    inside = (u >= -1e-9) & (v >= -1e-9) & (u + v <= 1 + 1e-9)
    u, v, pixel, corners = u[inside], v[inside], (row * width + column)[inside], triangles[owner[inside]]
    weights = np.column_stack([1 - u - v, u, v])
    order = np.lexsort((-np.vecdot(nearness[corners], weights), pixel))
    nearest = order[np.diff(pixel[order], prepend=-1) > 0]
    return pixel[nearest], corners[nearest], weights[nearest]
