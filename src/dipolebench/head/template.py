"""The fsaverage anatomy that ships inside nilearn and MNE, so that nothing is downloaded."""

import importlib.util
from functools import cache
from pathlib import Path
from typing import Any

import mne
import nibabel
import numpy as np
from mne.io.constants import FIFF
from scipy.spatial import KDTree

from dipolebench.arrays import Array
from dipolebench.errors import InputError, unknown
from dipolebench.head.surfaces import OCTAHEDRON, Surface, sphere, unit

SUBJECT = "fsaverage"
FOLDER = Path(mne.__file__).parent / "data" / SUBJECT
HEMISPHERES = {"lh": "left", "rh": "right"}
VERTICES = 10242  # in a hemisphere of fsaverage5
GRIDS = [*(f"oct{grade}" for grade in range(2, 7)), *(f"ico{grade}" for grade in range(1, 6))]
# Some points of an octahedral grid lie midway between two vertices. MNE takes these, else the lower number.
TIE_WINNERS = (2596, 6776, 7198, 7218, 8032, 8584, 8737, 9380, 9390, 9416, 9429, 10201)
# No cortex is thinner.
WALL_THICKNESS_MM = 1.0


def package_folder(name: str) -> Path:
    """Found without importing the package, which may take a second."""
    spec = importlib.util.find_spec(name)
    assert spec
    assert spec.origin
    return Path(spec.origin).parent


@cache
def _arrays(kind: str, hemisphere: str) -> list[Array]:
    folder = package_folder("nilearn") / "datasets" / "data" / "fsaverage5"
    gifti = nibabel.GiftiImage.from_filename(folder / f"{kind}_{HEMISPHERES[hemisphere]}.gii.gz")
    return [array.data for array in gifti.darrays]


def surface(kind: str, hemisphere: str) -> tuple[Array, Array]:
    """Positions in mm and triangles of fsaverage5's "white", "sphere" or "infl" surface."""
    points, triangles = _arrays(kind, hemisphere)
    return points.astype(float), triangles


def medial_wall(hemisphere: str) -> Array:
    """Which vertices are no cortex: those without thickness, and the hole in FreeSurfer's flat map."""
    triangles = surface("white", hemisphere)[1]
    mapped = np.isin(np.arange(VERTICES), _arrays("flat", hemisphere)[1])
    # The map also has narrow cuts through the cortex, which hold no whole triangle.
    hole = np.isin(np.arange(VERTICES), triangles[~mapped[triangles].any(axis=1)])
    return hole | (_arrays("thick", hemisphere)[0] < WALL_THICKNESS_MM)


def source_space(spacing: str, *, wall: bool = True) -> mne.SourceSpaces:
    """What mne.setup_source_space makes of the white surface. Vertex numbers hold on the full fsaverage."""
    if spacing not in GRIDS:
        raise InputError(unknown("spacing", spacing, GRIDS))
    grade = int(spacing[3:])
    icosahedron = surface("sphere", "lh")[0][:12]
    grid = sphere(icosahedron, grade) if spacing.startswith("ico") else sphere(OCTAHEDRON, grade - 1)
    ids = (FIFF.FIFFV_MNE_SURF_LEFT_HEMI, FIFF.FIFFV_MNE_SURF_RIGHT_HEMI)
    spaces = []
    for hemisphere, number in zip(HEMISPHERES, ids, strict=True):
        points, triangles = surface("white", hemisphere)
        distances, nearest = KDTree(unit(surface("sphere", hemisphere)[0])).query(grid.points, 2)
        tied = np.where(np.isin(nearest.max(axis=1), TIE_WINNERS), nearest.max(axis=1), nearest.min(axis=1))
        chosen = np.where(np.ptp(distances, axis=1) < 1e-12, tied, nearest[:, 0])
        coarse = chosen[grid.triangles].astype(np.int32)
        if not wall:
            coarse = coarse[~medial_wall(hemisphere)[coarse].any(axis=1)]
        in_use = np.isin(np.arange(VERTICES), coarse)
        space: dict[str, Any] = dict.fromkeys(
            ("dist", "dist_limit", "nearest", "nearest_dist", "pinfo", "patch_inds")
        )
        space.update(type="surf", id=number, subject_his_id=SUBJECT, coord_frame=FIFF.FIFFV_COORD_MRI)
        space.update(rr=points / 1000, nn=Surface(points, triangles).normals, np=VERTICES)
        space.update(tris=triangles.copy(), ntri=len(triangles), use_tris=coarse, nuse_tri=len(coarse))
        space.update(inuse=in_use.astype(int), vertno=np.flatnonzero(in_use), nuse=int(in_use.sum()))
        spaces.append(space)
    return mne.SourceSpaces(spaces)


@cache
def mri_to_head() -> Array:
    matrix = np.linalg.inv(mne.read_trans(FOLDER / "fsaverage-trans.fif")["trans"])
    matrix.flags.writeable = False
    return matrix


@cache
def boundary(name: str) -> dict[str, Any]:
    """The scalp ("head") or "inner_skull-bem" as MNE reads them, in MRI coordinates."""
    return mne.read_bem_surfaces(FOLDER / f"fsaverage-{name}.fif", verbose="error")[0]


@cache
def scalp() -> Surface:
    return Surface(boundary("head")["rr"], boundary("head")["tris"])


@cache
def inner_skull() -> Surface:
    return Surface(boundary("inner_skull-bem")["rr"], boundary("inner_skull-bem")["tris"])


@cache
def fiducials() -> Array:
    """The left preauricular point, the nasion and the right preauricular point, in MRI coordinates."""
    points = mne.io.read_fiducials(FOLDER / "fsaverage-fiducials.fif", verbose="error")[0]
    return np.array([point["r"] for point in sorted(points, key=lambda point: point["ident"])], float)


@cache
def electrodes() -> dict[str, Array]:
    """The places of the 10-05 system on the scalp, in MRI coordinates, by their names in lower case."""
    places = mne.channels.make_standard_montage("fsaverage_1005").get_positions()["ch_pos"]
    older = {"t3": "T7", "t4": "T8", "t5": "P7", "t6": "P8"}
    return {name.lower(): point for name, point in places.items()} | {k: places[v] for k, v in older.items()}
