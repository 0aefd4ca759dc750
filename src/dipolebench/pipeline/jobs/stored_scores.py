"""The study's cube, as statistics and figures take it."""

import json
from pathlib import Path

from dipolebench.analysis.cube.format import read_cube
from dipolebench.analysis.statistics.scores import Scores


def load_scores(path: Path) -> Scores:
    cube = read_cube(path)
    return Scores(cube, json.loads(cube.attrs["settings"]))
