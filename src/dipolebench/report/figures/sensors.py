"""A recording at its sensors: measured against fitted fields, and where the head lies among them."""

import matplotlib as mpl
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import PathPatch
from mne.transforms import apply_trans
from scipy.spatial import ConvexHull
from scipy.spatial.distance import cdist

from dipolebench.arrays import Array
from dipolebench.head.surfaces import Surface, fit_sphere
from dipolebench.recordings.result import Inversion
from dipolebench.recordings.sensor_fit import Fields, sensor_places
from dipolebench.report.figures.style import PAGE_WIDTH, new_figure

# Each type's name, its usual unit, and how many of those make the SI unit.
TYPES = {
    "mag": ("magnetometers", "fT", 1e15),
    "grad": ("gradiometers", "fT/cm", 1e13),
    "eeg": ("EEG electrodes", "µV", 1e6),
}
PANELS = ("Measured", "Fitted", "Residual")
MAP_PIXELS = 72
# Sensors this close, such as a pair of planar gradiometers, make one point of a map.
SAME_PLACE_MM = 2.0
ROW_INCHES = 1.45


def draw_fit(result: Inversion, fields: Fields) -> Figure:
    """A row a sensor type: all channels' courses, and maps at the time of the largest whitened field."""
    observation, places = result.observation, sensor_places(result)
    types, times = observation.reduced.white.types, 1000 * observation.shown_times
    kinds = [kind for kind in TYPES if kind in types]
    peak = int(np.sum(observation.problem.mean**2, axis=0).argmax()) if len(times) > 1 else 0
    height = len(kinds) * ROW_INCHES + 0.2
    figure = new_figure(height, PAGE_WIDTH if len(times) > 1 else 3.4, layout=None)
    box = np.array([figure.get_figwidth(), height] * 2)
    for row, kind in enumerate(kinds):
        (name, unit, factor), own, bottom = TYPES[kind], types == kind, height - (row + 1) * ROW_INCHES + 0.2
        measured, fitted = (factor * observation.shown(values[own]) for values in fields)
        panels = np.array([measured, fitted, measured - fitted])
        limit = 1.05 * np.abs(panels).max() or 1
        for i in range(3 if len(times) > 1 else 0):
            axes = figure.add_axes(tuple([0.55 + 1.13 * i, bottom, 1.02, ROW_INCHES - 0.45] / box))
            gapped = np.pad(panels[i], ((0, 0), (0, 1)), constant_values=np.nan)  # one line draws fastest
            axes.plot(np.tile(np.r_[times, np.nan], len(gapped)), gapped.ravel(), color="0.2", linewidth=0.2)
            axes.axvline(times[peak], color="#d55e00", linewidth=0.6)
            axes.locator_params(nbins=4)
            axes.set(xlim=times[[0, -1]], ylim=(-limit, limit), xlabel="Time (ms)" * (kind == kinds[-1]))
            axes.text(0.5, 1.04, PANELS[i], ha="center", transform=axes.transAxes)
            if i:
                axes.set_yticks([])
            else:
                axes.set_ylabel(f"{name[0].upper()}{name[1:]} ({unit})")
        left = box[0] - 3.25
        axes = figure.add_axes(tuple([left, bottom, 2.7, ROW_INCHES - 0.45] / box))
        scale = _draw_maps(axes, places[own], panels[:, :, peak], signed=len(times) == 1)
        when = f"at {times[peak]:.0f} ms" if observation.signs is None else name
        axes.text(0.5, -0.18, when, ha="center", transform=axes.transAxes)
        bar = figure.add_axes(tuple([left + 2.75, bottom + 0.1, 0.06, ROW_INCHES - 0.65] / box))
        bar.imshow(scale.to_rgba(np.linspace(*scale.get_clim(), 64)[:, None]), origin="lower", aspect="auto")
        bar.set_axis_off()
        for y, value in enumerate(scale.get_clim()):
            text = f"{float(f'{value:.2g}'):g}".replace("-", "\N{MINUS SIGN}") + f"\n{unit}" * y
            bar.text(1.5, y, text, va="top" if y else "bottom", size=6, transform=bar.transAxes)
    return figure


def _draw_maps(axes: Axes, places: Array, values: Array, *, signed: bool) -> mpl.cm.ScalarMappable:
    """`values` (3, channels) from above, the nose at the top. Sensors in one place give their mean size."""
    groups = np.unique(cdist(places, places) < SAME_PLACE_MM, axis=0)
    groups = groups / groups.sum(axis=1, keepdims=True)
    is_size = len(groups) < 0.75 * len(places) and not signed
    places, values = groups @ places, np.sqrt(values**2 @ groups.T) if is_size else values @ groups.T
    x, y, z = (places - fit_sphere(places)[0]).T
    points = np.column_stack([x, y]) * (np.arctan2(np.hypot(x, y), z) / (np.hypot(x, y) + 1e-9))[:, None]
    points /= 1.1 * np.linalg.norm(points, axis=1).max()
    ticks = np.linspace(-1.1, 1.1, MAP_PIXELS)
    grid = np.stack(np.meshgrid(ticks, ticks), axis=-1).reshape(-1, 2)
    # Radial basis functions that grow with the distance: they pass through the values and do not overshoot.
    gaps, between = cdist(grid, points), cdist(points, points)
    maps = np.hypot(gaps, 0.1) @ np.linalg.solve(np.hypot(between, 0.1), values.T)
    limit = np.abs(values).max() or 1
    norm = mpl.colors.Normalize(0 if is_size else -limit, limit)
    scale = mpl.cm.ScalarMappable(norm, "Reds" if is_size else "RdBu_r")
    colours = scale.to_rgba(maps.T, bytes=True)
    step = np.median(np.sort(between, axis=1)[:, min(1, len(points) - 1)])
    colours[:, (gaps.min(axis=1) > 2 * step) | (np.hypot(*grid.T) > 1.02)] = 255
    picture = np.hstack(list(colours.reshape(3, MAP_PIXELS, MAP_PIXELS, 4)))
    axes.imshow(picture, origin="lower", extent=(-1.1, 5.5, -1.1, 1.1), interpolation="bilinear")
    angles = np.pi / 2 + np.r_[np.linspace(0.13, 2 * np.pi - 0.13, 60), 0, 0.13]
    outline = np.column_stack([np.cos(angles), np.sin(angles)]) * np.r_[np.ones(60), 1.13, 1][:, None]
    for i, name in enumerate(PANELS):
        axes.plot(*(outline + np.array([2.2 * i, 0])).T, color="0.3", linewidth=0.9, clip_on=False)
        axes.text(2.2 * i, 1.33, name, ha="center")
    axes.plot(*points.T, ".", color="0.2", markersize=1.2, markeredgewidth=0)
    axes.set(xlim=(-1.1, 5.5), ylim=(-1.1, 1.1))
    axes.set_axis_off()
    return scale


def draw_head(result: Inversion, scalp: Surface | None, shape: Array) -> Figure:
    """The source space, the `scalp`, the digitised `shape` (mm) and the sensors, in head coordinates."""
    head, places = result.observation.head, sensor_places(result)
    cortex = 1000 * apply_trans(head.forward["mri_head_t"], head.sources.mesh.positions_mm / 1000)
    is_eeg = result.observation.reduced.white.types == "eeg"
    layers = {
        "Digitised head shape": (shape[:: len(shape) // 300 + 1], ".", "#009e73", 3.5),
        "MEG sensors": (np.unique(places[~is_eeg].round(), axis=0), "s", "#0072b2", 2.2),
        "Electrodes": (places[is_eeg], "o", "#d55e00", 2.8),
    }
    everything = np.vstack([cortex, places, shape])
    low, high = everything.min(axis=0) - 15, everything.max(axis=0) + 15  # the neck is left out
    views = {"From the right": (1, 2), "From behind": (0, 2), "From above": (0, 1)}
    starts = np.cumsum([0] + [high[across] - low[across] + 10 for across, _ in views.values()])

    def spread(points: Array) -> list[Array]:
        middle = (low + high) / 2
        return [
            points[:, [a, u]] - [low[a] - x, middle[u]]
            for (a, u), x in zip(views.values(), starts, strict=False)
        ]

    figure = new_figure(2.7, layout=None)
    axes = figure.add_axes((0.01, 0.1, 0.98, 0.83), aspect="equal")
    triangles = scalp.triangles if scalp else None
    for i, points in enumerate(spread(1000 * scalp.points) if scalp else []):
        corners = points[triangles]
        (ax, ay), (bx, by) = (corners[:, 1:] - corners[:, :1]).transpose(1, 2, 0)
        front = mpl.path.Path.make_compound_path_from_polys(corners[ax * by > ay * bx])
        axes.add_artist(PathPatch(front, color="#f1e6da", linewidth=0, label="Scalp" * (i == 0)))
    for i, points in enumerate(spread(cortex) if len(cortex) > 3 else []):
        hull = points[ConvexHull(points, qhull_options="QJ").vertices]
        axes.fill(*hull.T, color="0.75", linewidth=0, label="Source space" * (i == 0))
    for name, (points, marker, colour, size) in layers.items():
        if len(points):
            x, y = np.vstack(spread(points)).T
            axes.plot(x, y, marker, color=colour, markersize=size, markeredgewidth=0, label=name)
    top = (high - low)[1:].max() / 2
    for name, x in zip(views, (starts[1:] + starts[:-1] - 10) / 2, strict=True):
        axes.text(x, top + 2, name, ha="center")
    axes.plot([starts[2] - 30, starts[2] + 20], [2 - top] * 2, color="0.1")
    axes.text(starts[2] - 5, 6 - top, "50 mm", ha="center", size=6)
    axes.set(xlim=(-10, starts[-1]), ylim=(-top, top))
    axes.set_axis_off()
    figure.legend(loc="lower center", ncols=5, markerscale=2, handletextpad=0.3)
    return figure
