"""The paper's Figure 2: one patch at several values of the smoothness."""

import numpy as np
from matplotlib.figure import Figure

from dipolebench.arrays import Array
from dipolebench.head.head import Head
from dipolebench.head.mesh import Mesh
from dipolebench.head.patches import patch_patterns
from dipolebench.report.figures.cortex import Cortex, draw_cortex
from dipolebench.report.figures.style import add_numbers, new_figure

SMOOTHNESSES = (0.2, 0.4, 0.6, 0.8)
CORE = 0.6  # the paper counts the vertices over this share of the peak
SHOWN = 0.02
# No patch reaches this many edges from its centre, so the rest of the mesh need not be smoothed.
RINGS = 16
VIEW = "left lateral"


def draw(head: Head) -> Figure:
    cortex, figure = Cortex.of(head), new_figure(2.9)
    seen = cortex.project(VIEW)
    target = np.array(seen.covered.shape[::-1]) * (0.6, 0.72)
    centre = int(np.where(seen.facing > 0, np.linalg.norm(seen.points - target, axis=1), np.inf).argmin())
    distances = head.mesh.distances_mm(head.mesh.positions_mm[[centre]])[0]
    patterns = [patch(head.mesh, centre, smoothness) for smoothness in SMOOTHNESSES]
    reach = 1.3 * max(distances[patterns[-1] >= SHOWN].max(), 1)
    near, grid = distances <= reach, figure.subplots(2, len(SMOOTHNESSES))
    for (above, below), smoothness, pattern in zip(grid.T, SMOOTHNESSES, patterns, strict=True):
        scale = draw_cortex(above, cortex, VIEW, pattern, limits=(SHOWN, 1))
        above.set_title(f"s = {smoothness}\n{np.sum(pattern > CORE)} over {CORE:.0%} of the peak")
        add_numbers(figure, smoothness=smoothness, distance_mm=distances[near], weight=pattern[near])
        below.axhline(CORE, color="0.6", linewidth=0.6, linestyle="--")
        below.scatter(distances[near], pattern[near], s=5, color="0.15", linewidths=0)
        below.set(xlabel="Distance from centre (mm)", ylim=(-0.05, 1.05))
    grid[1, 0].set_ylabel("Weight of each vertex")
    figure.colorbar(scale, ax=grid[0], label="Weight", aspect=14, pad=0.01)
    return figure


def patch(mesh: Mesh, centre: int, smoothness: float) -> Array:
    """The patch at a vertex, with a peak of 1."""
    inside = np.arange(len(mesh.positions_mm)) == centre
    for _ in range(RINGS):
        inside[mesh.neighbours[:, inside]] = True
    index = inside.cumsum() - 1
    part = Mesh(mesh.positions_mm[inside], index[mesh.triangles[inside[mesh.triangles].all(axis=1)]])
    pattern = np.zeros(len(inside))
    pattern[inside] = patch_patterns(part, index[[centre]], smoothness).toarray()[:, 0]
    return pattern / pattern.max()
