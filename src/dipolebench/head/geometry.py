"""The one path from a recording's sensors to sensors that sit on or around a placed template."""

import warnings
from dataclasses import dataclass

import mne
import numpy as np
from mne.io.constants import FIFF

from dipolebench.arrays import Array
from dipolebench.errors import InputError
from dipolebench.head import template
from dipolebench.head.bem import Shells
from dipolebench.head.cap import Cap, settle_cap
from dipolebench.head.channels import (
    GIVEN_POSITION,
    compensation_grade,
    has_position,
    is_measured,
    listed,
    locations,
    refuse_derived,
    sensor_type,
    sensors_in_metres,
    warn_unplaced,
)
from dipolebench.head.digitised import MISFIT_M, NO_POINTS, TURNED, Digitised, read_digitised
from dipolebench.head.helmet import check_axes, place_helmet
from dipolebench.head.placement import Placement
from dipolebench.head.subject import place_in, wrong_trans
from dipolebench.head.surfaces import Surface

# An electrode further than this from the scalp was digitised wrongly. Few of a cap's are.
STRAY_M, MAX_STRAY_SHARE = 0.03, 0.2
OPM_COILS = range(8000, 9000)


@dataclass(frozen=True, eq=False)
class Geometry:
    info: mne.Info  # the sensors that have a position, in metres and in head coordinates
    placement: Placement
    shells: Shells | None  # the subject's own
    on_scalp: Array  # (points, 3): the electrodes, and the head shape that shares their frame


def settle(info: mne.Info, shells: Shells | None = None, *, standard: bool = False) -> Geometry:
    """Read the geometry of `info` where that is plain, and refuse it where not. `info` is not changed.

    Head coordinates that are those of a digitised head stay as they are. `standard` sensors belong to no
    recording: the template then keeps its own size and place, and the electrodes go onto it.
    """
    if not isinstance(info, mne.Info):
        raise InputError(f"expected an mne.Info, such as evoked.info, not {type(info).__name__}")
    refuse_derived(info)
    info = _placed_sensors(info)
    meg = [channel for channel in info["chs"] if channel["kind"] == FIFF.FIFFV_MEG_CH]
    eeg = [channel for channel in info["chs"] if channel["kind"] == FIFF.FIFFV_EEG_CH]
    if eeg and shells and len(shells.surfaces) < 3:
        raise InputError("EEG needs a BEM with three layers, and this one has 1; leave out `bem` or the EEG")
    given = locations(eeg)[:, :3]
    digitised = read_digitised(info, given)
    cap = settle_cap([channel["ch_name"] for channel in eeg], given, digitised) if eeg else None
    own_scalp = shells.surfaces[-1] if shells and len(shells.surfaces) > 1 else None

    if shells:
        placement = place_in(shells)
        kept = own_scalp is not None and _on_own_scalp(cap, digitised, own_scalp)
    elif standard:
        placement, kept = Placement(), False
    else:
        placement, kept = _frame(cap, digitised, anchored=bool(meg) and is_measured(info["dev_head_t"]))

    if meg and standard and info["dev_head_t"]:
        pass  # made for the template, and in their place
    elif meg:
        sized = bool(shells or standard or digitised.has_shape or (cap and kept))
        placement = _settle_meg(info, placement, own_scalp, sized=sized)
    else:
        info["dev_head_t"] = mne.Transform("meg", "head")
    on_scalp = digitised.shape if kept or not cap else NO_POINTS
    if cap:
        scalp = own_scalp if kept and own_scalp else cap.placement.surface(template.scalp())
        _leave_out_strays(info, [channel["ch_name"] for channel in eeg], cap.points, scalp)
        points = cap.points if kept else cap.on(placement)
        if own_scalp and not kept:
            corners, shares = own_scalp.project(points)
            points = np.einsum("pc,pcx->px", shares, own_scalp.points[corners])
        for channel, point, original in zip(eeg, points, given, strict=True):
            channel["loc"][:] = [*point, *np.zeros(9)]
            channel["loc"][GIVEN_POSITION] = original
        on_scalp = np.vstack([on_scalp, points])
    return Geometry(info, placement, shells, on_scalp)


def _placed_sensors(info: mne.Info) -> mne.Info:
    """A copy with the MEG and EEG channels that have a position, and any references that they need."""
    sensors = [i for i, channel in enumerate(info["chs"]) if sensor_type(channel) in ("mag", "grad", "eeg")]
    if not sensors:
        raise InputError("the recording has no MEG or EEG channel; set their types with set_channel_types")
    placed = np.array(sensors)[has_position([info["chs"][i] for i in sensors])].tolist()
    missing = [name for i in np.setdiff1d(sensors, placed) if (name := info.ch_names[i]) not in info["bads"]]
    with_meg = any(info["chs"][i]["kind"] == FIFF.FIFFV_MEG_CH for i in placed)
    if not placed or (len(missing) > len(placed) and not with_meg):
        raise InputError(f"channels without a position: {listed(missing)}; set a montage, or mark them bad")
    if missing:
        warn_unplaced(missing)
    # Reference sensors matter only to compensated data.
    grade = compensation_grade([info["chs"][i] for i in placed])
    references = mne.pick_types(info, ref_meg=True, exclude=()).tolist() if grade else []
    if grade and not (references and info["comps"]):
        raise InputError(
            f"the MEG data have CTF compensation grade {grade}, and the reference channels that their lead "
            "field needs were dropped; use the info from before pick(), or pick(['mag', 'ref_meg'])"
        )
    return mne.pick_info(info, sorted(placed + references))


def _frame(cap: Cap | None, digitised: Digitised, *, anchored: bool) -> tuple[Placement, bool]:
    """The template's place, and whether the electrodes keep their coordinates.

    A measured head position is `anchored` to the recording's head coordinates, which then cannot change.
    """
    if cap is None:
        return digitised.placement(), False
    if cap.in_head_frame and (anchored or cap.placement.departure(Placement())[0] < TURNED):
        return cap.placement, True
    if anchored and (digitised.landmarks or digitised.has_shape):
        return digitised.placement(), False
    return Placement().resized(cap.placement.scale), False


def _on_own_scalp(cap: Cap | None, digitised: Digitised, scalp: Surface) -> bool:
    """Whether the electrodes were digitised on this scalp. Points that should have been must lie on it."""
    in_frame = cap is not None and cap.in_head_frame
    points = np.vstack([cap.points, digitised.shape]) if cap and in_frame else digitised.shape
    if not (in_frame or digitised.has_shape):
        return False
    gap = np.median(np.abs(scalp.heights(points)))
    if gap > MISFIT_M and digitised.has_shape:
        raise wrong_trans(f"half of the digitised points are over {1000 * gap:.0f} mm from the BEM's scalp")
    # Electrodes alone may be a standard montage, for a larger or smaller head than this one.
    return in_frame and gap <= (MISFIT_M if digitised.landmarks or digitised.has_shape else MISFIT_M / 2)


def _settle_meg(info: mne.Info, placement: Placement, scalp: Surface | None, *, sized: bool) -> Placement:
    coils = [channel for channel in info["chs"] if channel["kind"] != FIFF.FIFFV_EEG_CH]
    meg = [channel for channel in coils if channel["kind"] == FIFF.FIFFV_MEG_CH]
    factor = sensors_in_metres(locations(meg)[:, :3])
    for channel in coils:
        channel["loc"][:3] *= factor
    good = [channel for channel in meg if channel["ch_name"] not in info["bads"]] or meg
    names, sensors = [channel["ch_name"] for channel in good], locations(good)[:, :3]
    if int(good[0]["coil_type"]) in OPM_COILS and not is_measured(info["dev_head_t"]):
        check_axes(sensors, placement)
    matrix, placement = place_helmet(names, sensors, info["dev_head_t"], placement, scalp, sized=sized)
    info["dev_head_t"] = mne.Transform("meg", "head", matrix)
    return placement


def _leave_out_strays(info: mne.Info, names: list[str], points: Array, scalp: Surface) -> None:
    """The last check of the electrodes: all but a few are on the scalp. Those few are marked bad."""
    off = np.abs(scalp.heights(points)) > STRAY_M
    strays = [name for name, stray in zip(names, off, strict=True) if stray and name not in info["bads"]]
    problem = f"over {1000 * STRAY_M:.0f} mm from the scalp"
    if len(strays) > max(1, MAX_STRAY_SHARE * len(names)):
        raise InputError(
            f"these electrodes are {problem}: {listed(strays)}; correct their positions, or mark them bad"
        )
    if strays:
        warnings.warn(f"electrodes {problem} are left out: {', '.join(strays)}", RuntimeWarning, stacklevel=2)
        info["bads"] = [*info["bads"], *strays]
