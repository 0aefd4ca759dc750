"""What every stored result has in common."""

import json
from collections.abc import Mapping
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path
from typing import Any

import xarray as xr

from dipolebench.errors import InputError
from dipolebench.files import read_with, written_aside

FORMAT_VERSION = 1
PACKAGES = ("dipolebench", "mne", "netcdf4", "nilearn", "numba", "numpy", "scipy", "snakemake", "xarray")


def write_cube(cube: xr.Dataset, path: Path, settings: Mapping[str, Any], key: str) -> None:
    """Store `cube` with what it was made from. A reader that has the old file open keeps it."""
    cube = cube.assign_attrs(
        format_version=FORMAT_VERSION,
        seed=settings["seed"],
        settings=json.dumps(settings, sort_keys=True),
        versions=json.dumps({package: _version(package) for package in PACKAGES}),
        key=key,
    )
    encoding = {
        name: {"zlib": True, "complevel": 1} for name, v in cube.data_vars.items() if v.dtype.kind in "fi"
    }
    with written_aside(path) as partial:
        cube.to_netcdf(partial, engine="netcdf4", encoding=encoding)


def read_cube(path: str | Path) -> xr.Dataset:
    """Load a stored result whole, and close its file."""
    cube = read_with(lambda file: xr.load_dataset(file, engine="netcdf4"), path, "a NetCDF cube")
    if cube.attrs.get("format_version") != FORMAT_VERSION:
        raise InputError(
            f"{path} has format_version {cube.attrs.get('format_version')}, "
            f"and this dipolebench reads {FORMAT_VERSION}"
        )
    return cube


def _version(package: str) -> str:
    try:
        return version(package)
    except PackageNotFoundError:  # a conda environment holds only what jobs import
        return "not installed"
