import json

import pytest
import xarray as xr

from dipolebench.analysis.cube.format import read_cube


@pytest.mark.parametrize("name", ["scores.nc", "robustness.nc", "modes-simulated-meg102.nc"])
def test_a_cube_of_version_0_1_opens_whole(shared, name):
    cube = read_cube(shared / "released" / name)
    xr.testing.assert_identical(cube, xr.load_dataset(shared / "released" / name))
    assert json.loads(cube.attrs["settings"])["seed"] == cube.attrs["seed"]
    assert all(variable.notnull().any() for variable in cube.data_vars.values())
