"""Find out how a set of electrode positions lies on a head: its unit, its axes and its size.

Standard names settle the frame. Without them the fiducials do, and without those the documented axes.
"""

import re
import warnings
from dataclasses import dataclass

import numpy as np

from dipolebench.arrays import Array
from dipolebench.errors import InputError
from dipolebench.head import template
from dipolebench.head.channels import plain_name
from dipolebench.head.digitised import (
    CLEARLY_NEARER,
    MISFIT_M,
    NO_POINTS,
    OTHER_AXES,
    TURNED,
    Digitised,
    misfit,
    size_about_origin,
    to_metres,
)
from dipolebench.head.placement import (
    NAMED_COUNT,
    NAMED_SD,
    TILT_SD,
    Landmarks,
    Placement,
    fit,
    on_sphere,
    similarity,
)
from dipolebench.head.surfaces import fit_sphere, unit

# Fewer electrodes show neither a frame nor a sphere.
MIN_NAMED, MIN_ROUND = 4, 8
# On the template, an electrode lies nearer than this to the place that its name stands for.
MISNAMED_M = 0.03
# A head departs from a sphere by about 4% of its radius. Under a tenth of that, positions are schematic.
SCHEMATIC = 0.004
# Without fiducials, positions are taken for head coordinates if these put the brain within this of its place.
OFF_CENTRE_M = 0.03
# A whole cap is centred on the crown or behind it. These are sines of its lean to a side or to the front.
SCHEMATIC_LEAN, DIGITISED_LEAN = 0.15, 0.5
# Electrodes whose mean direction is shorter than this lean nowhere.
ALL_AROUND = 0.08
# In no wrong axes do electrodes lie as close to the fitted scalp as this on average.
CLOSE_M = 0.002
# Radians. The shape of a cap says little about its tilt, so the documented axes are trusted.
AXES_SD = 0.03
AXES = (
    "x must point to the right ear, y to the nose and z up. Give the nasion, lpa and rpa with the positions, "
    "or name the electrodes as in the 10-05 system"
)


@dataclass(frozen=True, eq=False)
class Cap:
    points: Array  # (electrodes, 3) in metres
    placement: Placement  # of the template under `points`
    in_head_frame: bool  # whether `points` are head coordinates as they stand

    def on(self, placement: Placement) -> Array:
        """The electrodes on the same places of a template that lies elsewhere."""
        return placement(self.placement.inverse(self.points))


def settle_cap(names: list[str], points: Array, digitised: Digitised) -> Cap:
    """Fit the template to electrodes in any unit, or say why they are on no head."""
    if len(points) >= 2 * MIN_ROUND and _extents(points)[2] <= 1e-3 * _extents(points)[1]:
        raise InputError("the electrode positions lie in a plane, as in a 2D layout; set a montage in 3D")
    named, places = standard_places(names)
    centre, radius, spread = _sphere(points)
    schematic = spread < (SCHEMATIC if len(points) >= MIN_ROUND else 1e-5) and not digitised.has_shape
    if len(named) >= MIN_NAMED and _extents(places)[1] > 0.01:
        start, points, agree = _by_names(points, named, places)
        if schematic and _extents(places[agree])[2] > 0.005:
            return _schematic(points, named[agree], places[agree])
        return _named(points, start, Landmarks(places, points[named], NAMED_SD, NAMED_COUNT), digitised)
    if schematic and len(points) >= MIN_ROUND:
        directions = (
            (points - centre) @ digitised.start.mri_to_head[:3, :3] @ template.mri_to_head()[:3, :3].T
        )
        _check_upright(unit(directions), 1 if digitised.landmarks else SCHEMATIC_LEAN)
        return _schematic(points, named[:0], directions @ template.mri_to_head()[:3, :3])
    if digitised.fiducials is not None or len(points) < MIN_ROUND:
        cap = _by_fiducials(points * to_metres(size_about_origin(points)), digitised)
        problem = _no_cap(cap, digitised.rivals, TILT_SD)
        if not problem:
            return cap
        if len(points) < MIN_ROUND and not digitised.landmarks:
            raise InputError(f"so few electrodes must be in head coordinates, and {problem}; give fiducials")
        # Some readers turn the electrodes to MNE's axes, and leave the fiducials in the file's.
        if len(points) < MIN_ROUND or digitised.start.departure(Placement())[0] < TURNED:
            raise InputError(
                f"with these fiducials the electrodes fit no head: {problem}. Check that the nasion, lpa and "
                "rpa are not swapped, that no axis is mirrored, and that they share the electrodes' frame"
            )
    return _by_axes(points, centre, radius)


def standard_places(names: list[str]) -> tuple[Array, Array]:
    """Which electrodes have 10-05 names, and where those are on the template."""
    known = template.electrodes()
    plain = list(map(plain_name, names))
    named = [i for i, name in enumerate(plain) if name in known]
    # Some caps number their electrodes A1, A2, ... C3, C4, ... in an order of their own.
    numbered = {name for name in plain if re.fullmatch(r"[a-z]\d+", name)}
    if len(numbered - set(known)) > len(numbered & set(known)):
        named = [i for i in named if plain[i] not in numbered]
    return np.array(named, int), np.array([known[plain[i]] for i in named]).reshape(-1, 3)


def _by_names(points: Array, named: Array, places: Array) -> tuple[Placement, Array, Array]:
    """The template under the named electrodes, the points in metres, and which names agree with it."""

    def attempt(measured: Array) -> tuple[Placement, Array]:
        agree = _central(measured)
        for _ in range(2):
            start = similarity(places[agree], measured[agree])
            misses = np.linalg.norm(start.inverse(measured) - places, axis=1)
            agree = misses < max(MISNAMED_M, 3 * np.median(misses))
        return start, misses

    if not _extents(points[named])[1] > 0:
        raise InputError("the electrodes all have the same position, or lie on a line; set a montage")
    mirror = np.array([-1, 1, 1])
    (start, misses), (other, mirrored) = attempt(points[named]), attempt(mirror * points[named])
    # Electrodes that are nearly in a plane fit both ways.
    flipped = np.median(mirrored) < min(MISNAMED_M, np.median(misses) / 2) and np.median(misses) > NAMED_SD
    if flipped:
        warnings.warn(
            "by their names the electrodes are mirrored; they are flipped", RuntimeWarning, stacklevel=2
        )
        points, start, misses = mirror * points, other, mirrored
    if not np.median(misses) < MISNAMED_M:
        raise InputError(
            "the electrode positions do not match their 10-05 names in any axes; check that both are in "
            "the same order, or rename the electrodes that are not at the standard places"
        )
    factor = to_metres(start.size)
    return start.resized(factor), factor * points, misses < 1.5 * MISNAMED_M


def _named(points: Array, start: Placement, names: Landmarks, digitised: Digitised) -> Cap:
    angle, distance = start.departure(digitised.start)
    together = angle < TURNED and distance < (2 if digitised.landmarks else 1) * OFF_CENTRE_M
    if together:
        shape = np.vstack([points, digitised.shape])
        cap = Cap(points, fit(start, template.scalp(), shape, names, *digitised.landmarks), True)
        if not misfit(cap.placement, points):
            return cap
    cap = Cap(points, fit(start, template.scalp(), points, names), False)
    if problem := misfit(cap.placement, points):
        raise InputError(
            f"the electrode positions fit no head: {problem}. Check them, or set a standard montage"
        )
    return cap


def _by_fiducials(points: Array, digitised: Digitised) -> Cap:
    shape = np.vstack([points, digitised.shape])
    if digitised.fiducials is None and not digitised.has_shape:
        return Cap(points, Placement(), True)
    return Cap(points, fit(digitised.start, template.scalp(), shape, *digitised.landmarks), True)


def _by_axes(points: Array, centre: Array, radius: float) -> Cap:
    start = on_sphere(_template_cap(), centre, radius, Placement())
    factor = to_metres(start.size)
    _check_upright(unit(points - centre), DIGITISED_LEAN)
    placement = fit(start.resized(factor), template.scalp(), factor * points, tilt_sd=AXES_SD)
    distance = placement.departure(Placement().resized(placement.size))[1]
    cap = Cap(factor * points, placement, distance < OFF_CENTRE_M)
    if problem := _no_cap(cap, [Placement().turned(turn) for turn in OTHER_AXES], AXES_SD):
        raise InputError(f"in the documented axes the electrodes fit no head: {problem}. {AXES}")
    return cap


def _schematic(points: Array, named: Array, places: Array) -> Cap:
    """Positions on a sphere say where electrodes belong, and at most the size of the head.

    The `named` ones go to their `places` and carry the others along. With none, `places` holds directions.
    """
    centre, radius, _ = _sphere(points)
    own_centre, own_radius = fit_sphere(_template_cap())
    directions = unit(points - centre)
    if len(named):
        from scipy.interpolate import RBFInterpolator

        places = RBFInterpolator(directions[named], places - own_centre, smoothing=1e-6)(directions)
    heights = np.linalg.norm(points - centre, axis=1) / radius  # so that a stray electrode stays one
    on_template = own_centre + unit(places) * (heights * template.scalp().along(own_centre, places))[:, None]
    placement = Placement().resized(radius / own_radius * to_metres(radius / own_radius))
    if problem := misfit(placement, NO_POINTS):
        raise InputError(f"the electrode positions fit no head: {problem}. Give them in one of those units")
    return Cap(placement(on_template), placement, False)


def _no_cap(cap: Cap, rivals: list[Placement], tilt_sd: float) -> str | None:
    """Why the electrodes are on no head, or fit one clearly better that is turned as one of the `rivals`."""
    if problem := misfit(cap.placement, cap.points):
        return problem

    def gap(placement: Placement) -> float:
        return float(
            np.minimum(np.abs(template.scalp().heights(placement.inverse(cap.points))), MISFIT_M).mean()
        )

    own = gap(cap.placement)
    if own < CLOSE_M or len(cap.points) < 2 * MIN_ROUND:
        return None
    centre, radius, _ = _sphere(cap.points)
    for rival in rivals:
        start = on_sphere(_template_cap(), centre, radius, rival)
        if gap(fit(start, template.scalp(), cap.points, tilt_sd=tilt_sd)) < CLEARLY_NEARER * own:
            return "they fit far better when turned"
    return None


def _check_upright(directions: Array, max_lean: float) -> None:
    middle = directions.mean(axis=0)
    side, front, up = unit(middle)
    if np.linalg.norm(middle) > ALL_AROUND and (up < 0.3 or max(abs(side), front) > max_lean):
        raise InputError(
            f"the electrodes do not cover the top of the head: are axes or fiducials swapped? {AXES}"
        )


def _template_cap() -> Array:
    return np.array(list(template.electrodes().values()))


def _central(points: Array) -> Array:
    """Which points are not far from all others."""
    distances = np.linalg.norm(points - np.median(points, axis=0), axis=1)
    return distances <= 2.2 * np.median(distances)


def _sphere(points: Array) -> tuple[Array, float, float]:
    """The centre and radius without stray points, and the typical share of the radius that points are off."""
    if len(points) <= 4:  # any four lie on a sphere
        return np.zeros(3), 1.0, np.inf
    kept = _central(points)
    for _ in range(3):
        centre, radius = fit_sphere(points[kept])
        off = np.abs(np.linalg.norm(points - centre, axis=1) / radius - 1)
        kept = off <= max(5 * np.median(off), SCHEMATIC)
    return centre, radius, float(np.quantile(off, 0.75))


def _extents(points: Array) -> Array:
    """The standard deviations along the principal axes, largest first."""
    central = points[_central(points)]
    return np.sqrt(np.abs(np.linalg.eigvalsh(np.cov(central.T, bias=True))))[::-1]
