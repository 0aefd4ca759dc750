"""Each source of a recording on three slices of the brain, with its region of doubt and its time course."""

from functools import cache
from typing import Any

import matplotlib as mpl
import nibabel
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Circle
from mne.io.constants import FIFF
from mne.transforms import apply_trans, invert_transform

from dipolebench.arrays import Array
from dipolebench.head import template
from dipolebench.head.atlas import MNI305_TO_152, place
from dipolebench.recordings.result import Inversion
from dipolebench.recordings.table import doubt
from dipolebench.report.figures.style import PAGE_WIDTH, new_figure, plain

MOST_SOURCES = 6
COLOURS = ("#d55e00", "#0072b2", "#009e73", "#cc79a7", "#e69f00", "#56b4e9")
# For the sagittal, coronal and axial slice: the axes that point to the right of the picture and to its top.
PLANES = ((1, 2), (0, 2), (0, 1))
# The mm that a slice shows along each axis, and the middle of the template's brain.
SPAN, MIDDLE = np.array([156, 192, 192]), np.array([0.0, -17, 8])
ROW_INCHES, BELOW_INCHES, SLICES_INCHES = 1.6, 0.2, 3.65


def draw_sources(result: Inversion, times: Array, courses: Array, label: str) -> Figure:
    """`courses` (conditions, sources, times) are in the unit that `label` names. A second is dashed."""
    n = min(courses.shape[1], MOST_SOURCES)
    height = n * ROW_INCHES + BELOW_INCHES
    figure = new_figure(height, layout=None)
    window = 1000 * result.observation.times[[0, -1]]
    for i in range(n):
        bottom = height - (i + 1) * ROW_INCHES
        box = np.array([PAGE_WIDTH, height] * 2)
        slices = figure.add_axes(tuple([0.05, bottom, SLICES_INCHES, ROW_INCHES - 0.2] / box))
        _draw_slices(slices, result, i)
        figure.text(0.05 / PAGE_WIDTH, (bottom + ROW_INCHES - 0.17) / height, _heading(result, i), size=7.5)
        left = SLICES_INCHES + 0.65
        axes = figure.add_axes(tuple([left, bottom + 0.2, PAGE_WIDTH - left - 0.15, ROW_INCHES - 0.5] / box))
        if len(result.observation.times) < len(times):
            axes.axvspan(*window, color="0.92", linewidth=0)
        axes.axhline(0, color="0.6", linewidth=0.5)
        for course, line in zip(courses[:, i], ("-", "--"), strict=False):
            axes.plot(1000 * times, course, line if len(times) > 1 else "o", color=COLOURS[i])
        axes.margins(x=0)
        axes.locator_params(nbins=4)
        axes.set(ylabel=label, xlabel="Time (ms)" * (i == n - 1))
    return figure


def _heading(result: Inversion, i: int) -> str:
    row = {name: values[i] for name, values in result.columns.items()}
    region = f"{row['region'][:1].upper()}{row['region'][1:]}, " * bool(row["region"])
    return plain(f"{i + 1}   {region}{place(row)}".replace("-", "\N{MINUS SIGN}"))


def _draw_slices(axes: Axes, result: Inversion, i: int) -> None:
    """Side by side in one picture, at a pixel a mm: in MNI152 if that is known, else in MRI coordinates."""
    in_mni = bool(result.anatomy.atlas)
    to_picture = MNI305_TO_152 @ result.anatomy.to_mni if in_mni else np.eye(4)
    scale = np.cbrt(abs(np.linalg.det(to_picture)))
    centre, radius = apply_trans(to_picture, result.focal.positions_mm[i]), scale * result.focal.radii_mm[i]
    cortex = None if in_mni else _cortex(result)
    low = (MIDDLE if cortex is None else (cortex.min(axis=0) + cortex.max(axis=0)) / 2) - SPAN / 2
    ticks = [low[axis] + np.arange(SPAN[axis]) for axis in range(3)]
    points, chances, sd = doubt(result.focal, i, result.observation)
    points = apply_trans(to_picture, points)
    along = [np.exp(-np.minimum(((ticks[a] - points[:, [a]]) / (scale * sd)) ** 2, 50) / 2) for a in range(3)]
    pictures, offset, colour = [], 0, np.array(mpl.colors.to_rgb(COLOURS[i]))
    for across, up in PLANES:
        grid = np.tile(centre, (SPAN[up], SPAN[across], 1))
        grid[..., across], grid[..., up] = ticks[across], ticks[up][:, None]
        grey = _mri(grid) if cortex is None else _outline(cortex, grid, across, up)
        density = along[up].T * chances @ along[across]
        cover = 0.85 * np.sqrt(density / (density.max() or 1))[..., None] * np.isfinite(radius)
        pictures.append((1 - cover) * grey[..., None] + cover * colour)
        x, y = offset + centre[across] - low[across], centre[up] - low[up]
        if np.isfinite(radius):
            axes.add_artist(
                Circle((x, y), radius, fill=False, clip_on=False, color=COLOURS[i], linewidth=0.9)
            )
        axes.plot(x, y, "o", color=COLOURS[i], markeredgecolor="white", markeredgewidth=0.5, markersize=3.5)
        for side, letter in zip((14, SPAN[across] - 14), "PA" if across else "LR", strict=True):
            axes.text(offset + side, 18, letter, ha="center", size=6, color="0.35")
        offset += SPAN[across]
    axes.imshow(np.rint(255 * np.hstack(pictures)).astype(np.uint8), origin="lower", interpolation="none")
    axes.set_axis_off()


@cache
def _template_mri() -> tuple[Array, Array]:
    folder = template.package_folder("nilearn") / "datasets" / "data"
    image: Any = nibabel.load(folder / "mni_icbm152_t1_tal_nlin_sym_09a_converted.nii.gz")
    return image.dataobj.get_unscaled(), np.linalg.inv(image.affine)


def _mri(grid: Array) -> Array:
    """From 0 to 1, and white around the brain."""
    values, to_voxels = _template_mri()
    voxels = np.rint(apply_trans(to_voxels, grid)).astype(int).clip(0, np.array(values.shape) - 1)
    found = values[voxels[..., 0], voxels[..., 1], voxels[..., 2]]
    return np.where(found > 0, 0.1 + 0.85 * found / 255, 1)


def _cortex(result: Inversion) -> Array:
    """The whole surfaces of the forward model and the grid points in use, in MRI coordinates and mm."""
    forward = result.observation.head.forward
    points = np.vstack([s["rr"] if s["type"] == "surf" else s["rr"][s["vertno"]] for s in forward["src"]])
    if forward["src"][0]["coord_frame"] == FIFF.FIFFV_COORD_HEAD:
        points = apply_trans(invert_transform(forward["mri_head_t"]), points)
    return 1000 * points


def _outline(cortex: Array, grid: Array, across: int, up: int) -> Array:
    """The points in the slice, over all others in a lighter grey."""
    grey, through = np.ones(grid.shape[:2]), 3 - across - up
    gaps = np.abs(cortex[:, through] - grid[0, 0, through])
    pixels = np.rint(cortex - grid[0, 0])[:, [up, across]].astype(int).clip(0, np.array(grey.shape) - 1)
    grey[*pixels.T] = 0.92
    grey[*pixels[gaps <= gaps.min() + 1].T] = 0.3
    return grey
