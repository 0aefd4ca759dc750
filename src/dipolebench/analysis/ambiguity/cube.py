"""The modes of one data set as a labelled cube."""

import numpy as np
import xarray as xr

from dipolebench.analysis.ambiguity.case import Case
from dipolebench.analysis.ambiguity.distance import spread_mm
from dipolebench.sparse.modes import ModeAnalysis


def modes_cube(case: Case, analysis: ModeAnalysis) -> xr.Dataset:
    """`active` lists the locations that are in any mode, or in irMxNE's own solution."""
    analysis = analysis.merged(case.positions_mm, case.merge_mm)
    solutions = {"commonest": analysis.modes[0], "best": analysis.best, "uniform": analysis.uniform}
    active = np.union1d(np.flatnonzero(analysis.support_frequency), analysis.uniform.support)
    currents = np.zeros((len(solutions), len(active), case.problem.n_orient, len(case.times)))
    for row, solution in zip(currents, solutions.values(), strict=True):
        row[np.searchsorted(active, solution.support)] = case.currents(solution)
    support = np.zeros((len(analysis.modes), len(active)), bool)
    for row, mode in zip(support, analysis.modes, strict=True):
        row[np.searchsorted(active, mode.support)] = True
    return xr.Dataset(
        {
            "frequency": ("mode", analysis.frequencies),
            "objective": ("mode", [mode.objective for mode in analysis.modes]),
            "support": (("mode", "active"), support),
            "support_frequency": ("location", analysis.support_frequency),
            "chain_support_frequency": (("chain", "active"), analysis.chain_support_frequency[:, active]),
            "coactivation": (("active", "partner"), analysis.coactivation[active][:, active].toarray()),
            "visit": (("chain", "sample"), np.array(analysis.visits)),
            "sample_objective": (("chain", "sample"), [chain.objectives for chain in analysis.chains]),
            "currents": (("solution", "active", "orientation", "time"), currents, {"units": "A m"}),
            "solution_objective": ("solution", [solution.objective for solution in solutions.values()]),
            "position_mm": (("location", "axis"), case.positions_mm),
            "spread_mm": spread_mm(case.positions_mm, analysis.exact or analysis),
            "switch_steps": analysis.switch_steps,
            "disagreement": analysis.disagreement,
            "tolerance": analysis.tolerance,
            "converged": analysis.converged,
            "rank": int(case.rank) or len(case.problem.data),
        },
        {
            "active": active,
            "partner": active,
            "solution": list(solutions),
            "time": ("time", case.times, {"units": "s"}),
            "axis": ["x", "y", "z"],
        },
    )
