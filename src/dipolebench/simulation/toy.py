"""A small made-up problem on which any method runs in a moment."""

import numpy as np

from dipolebench.arrays import Array
from dipolebench.head.mesh import Mesh
from dipolebench.reduction.model import Model, reduce_head
from dipolebench.reduction.problem import Problem
from dipolebench.reduction.reduce import reduce_trials
from dipolebench.reduction.temporal import Timing

SIDE = 8
STEP_MM = 8.0
SENSOR_HEIGHT_MM = 20.0


def toy_head() -> tuple[Array, Mesh]:
    """Two square sheets of 64 vertices, one each side of x = 0, under 60 sensors: lead field and mesh."""
    row, column = np.divmod(np.arange(SIDE**2), SIDE)
    sheet = STEP_MM * np.column_stack([row + 1, column, np.zeros(SIDE**2)])
    corner = np.flatnonzero((row < SIDE - 1) & (column < SIDE - 1))[:, None]
    triangles = np.vstack([corner + np.array([0, 1, SIDE]), corner + np.array([1, SIDE + 1, SIDE])])
    mesh = Mesh(np.vstack([sheet * [-1, 1, 1], sheet]), np.vstack([triangles, triangles + SIDE**2]))
    x, y = np.meshgrid(np.linspace(-70, 70, 10), np.linspace(-5, 60, 6))
    sensors = np.column_stack([x.ravel(), y.ravel(), np.full(x.size, SENSOR_HEIGHT_MM)])
    return 1e-5 * (SENSOR_HEIGHT_MM / mesh.distances_mm(sensors)) ** 3, mesh


def toy_data_set(vertex: int = 27, amplitude: float = 1e-8) -> Problem:
    """40 trials with a 10 Hz source of `amplitude` A m, in noise as strong as a source of 1 nA m."""
    return sine_problem(reduce_head(*toy_head()), vertex, amplitude, noise=1e-14)


def sine_problem(model: Model, vertex: int, amplitude: float, *, noise: float) -> Problem:
    rng = np.random.default_rng(0)
    signal = np.outer(model.lead_field[:, vertex], amplitude * np.sin(2 * np.pi * 10 * np.arange(64) / 200))
    return reduce_trials(model, signal + noise * rng.standard_normal((40, *signal.shape)), Timing(200.0))
