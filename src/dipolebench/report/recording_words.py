"""What is said of one inverted recording, on its page and in the terminal."""

import inspect
import math
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from dipolebench.head import template
from dipolebench.head.atlas import place
from dipolebench.methods.interface.registry import load
from dipolebench.recordings.inputs import OWN_BASELINE
from dipolebench.recordings.result import Inversion
from dipolebench.recordings.sensor_fit import left_out
from dipolebench.reduction.temporal import EVERY_FREQUENCY
from dipolebench.report.figures.sensors import TYPES
from dipolebench.solvers.response import SIGNIFICANT

NAMED_SOURCES = 3
Row = Mapping[str, Any]


def rows_of(result: Inversion) -> list[dict[str, Any]]:
    lists = (values.tolist() for values in result.columns.values())
    return [dict(zip(result.columns, row, strict=True)) for row in zip(*lists, strict=True)]


def is_widespread(result: Inversion) -> bool:
    """Whether a method that fits dipoles has added a map for what they leave."""
    in_use = int(result.stc.data.any(axis=1).sum())
    return result.estimate.dipoles is not None and in_use > len(result.courses)


def region(row: Row) -> str:
    share = row.get("region_share", math.nan)
    return row["region"] + (f" ({share:.0%})" if math.isfinite(share) else "")


def source_line(row: Row) -> str:
    parts = [place(row) + f" ± {row['radius95_mm']:.0f} mm" * math.isfinite(row["radius95_mm"]), region(row)]
    parts.append(f"{row['amplitude_nam']:.3g} nA m" * math.isfinite(row["amplitude_nam"]))
    parts.append(f"at {1000 * row['latency_s']:.0f} ms" * math.isfinite(row["latency_s"]))
    return ", ".join(filter(None, [*parts, f"power {row['power']}" if "power" in row else ""]))


def answer(result: Inversion, settings: Row, peaks: list[dict[str, Any]]) -> str:
    """The finding. `peaks` are those of the map, largest first."""
    p, rows, induced = result.p_value, rows_of(result), result.observation.signs is not None
    what = "change in power" if induced else "response"
    if settings.get("contrast"):
        what = f"difference{' in power' * induced} from {settings['contrast']}"
    when = f"{_window(result)}{f', {_band(result, settings)}' * bool(_band(result, settings))}"
    chance = "p < 0.001" if p < 0.001 else f"p = {p:.2g}"
    if p >= SIGNIFICANT:
        return f"No {what} in this window ({when}; {chance})." + " The map may show only noise." * bool(peaks)
    start = f"A {what} at {when} ({chance})"
    if math.isnan(p):
        start = f"Without a noise covariance or a baseline, a {what} at {when} cannot be told from noise"
    if not peaks:
        return f"{start}, but {result.method} finds no source."
    named = all(row["region"] for row in (rows or peaks)[:NAMED_SOURCES])
    places = list(
        dict.fromkeys(row["region"] if named else place(row) for row in (rows or peaks)[:NAMED_SOURCES])
    )
    where = f"in the {_joined(places)} region{'s' * (len(places) > 1)}" if named else f"at {_joined(places)}"
    if not rows:
        found = f"widespread activity with no focal source, strongest {where}"
    elif result.estimate.dipoles is None:
        found = f"a map whose largest {'peaks lie' if len(rows) > 1 else 'peak lies'} {where}"
    else:
        count = f"{len(rows)} source{'s' * (len(rows) > 1)}"
        found = f"{count}, {'the largest ' * (len(rows) > NAMED_SOURCES)}most likely {where}"
        found += ", and widespread activity" * is_widespread(result)
    if result.explained_variance < 0:
        return f"{start}: {found}. Its field is further from the data than zero is, so its size means little."
    return f"{start}: {found}. The estimate explains {result.explained_variance:.0%} of the whitened data."


def methods_paragraph(result: Inversion, settings: Row, versions: Row) -> str:
    observation, white = result.observation, result.observation.reduced.white
    problem, induced = observation.problem, observation.signs is not None
    counts = [f"{np.sum(white.types == kind)} {TYPES[kind][0]}" for kind in TYPES if kind in white.types]
    band, dropped = _band(result, settings), len(left_out(result))
    said = [f"Sources were estimated with dipolebench {versions['dipolebench']} from {_joined(counts)}"]
    said[0] += f" ({dropped} more left out)." if dropped else "."
    data = f"{_window(result)}{f' and {band}' * bool(band)}"
    other = settings.get("contrast")
    if induced:
        start, end = settings.get("baseline_window") or (observation.epoch_times[0], 0)
        against = (
            f"that of the condition {other}"
            if other
            else f"that at {1000 * start:z.0f} to {1000 * end:z.0f} ms"
        )
        said.append(
            f"After the mean of the trials was removed, their power at {data} was compared with {against}, "
            "and the spatial patterns of the change were localised."
        )
    elif other:
        said.append(f"The average of {other} was subtracted, and the difference was analysed at {data}.")
    else:
        said.append(
            f"The average of {problem.n_trials} trial{'s' * (problem.n_trials > 1)} was analysed at {data}."
        )
    if observation.epoch_times[0] < 0 and not (observation.keep_baseline or induced):
        said.append("It was baseline-corrected.")
    if "eeg" in white.types:
        said.append("The EEG was average-referenced.")
    projectors = sum("eeg reference" not in p["desc"].lower() for p in observation.info["projs"])
    if projectors:
        said.append(
            f"The recording's {projectors} SSP projectors were applied to the data and the lead field."
        )
    said.append(
        f"{_noise(result)}; they had rank {len(white.rows)}, and {len(problem.mean)} spatial modes were kept."
    )
    said.append(_head(result, settings))
    loose = problem.model.loose if problem.model.n_orient > 1 else 0
    kind = "fixed" if loose == 0 else "free" if loose == 1 else f"loose ({loose:g})"
    orientation = f"{kind} orientations"
    options = "".join(f", {name} = {value}" for name, value in (settings.get("options") or {}).items())
    said.append(
        f"The method was {result.method}{_summary(result.method, settings)}, with {orientation}{options}."
    )
    if induced or problem.parts is not None:
        test = "relabelling the trials" if induced else "flipping the signs of the trials"
        said.append(f"The p-value came from {test} at random.")
    if settings.get("priors"):
        said.append(f"Spatial priors came from {_joined([Path(path).name for path in settings['priors']])}.")
    if np.isfinite(result.focal.radii_mm).any():
        said.append(
            "Positions are posterior means. Each 95% radius includes an error of the head model of "
            f"{problem.model.head_error.sd_mm:g} mm (standard deviation along each axis)."
        )
    elif len(result.courses):
        said.append("Sources are the peaks of the map, merged within 20 mm.")
    if result.anatomy.atlas:
        said.append(f"Coordinates are MNI305, and regions are those of {result.anatomy.atlas}.")
    return " ".join(said)


def _joined(words: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(words[:-1]), words[-1]]))


def _window(result: Inversion) -> str:
    start, end = 1000 * result.observation.times[[0, -1]]
    return f"{start:z.0f} to {end:z.0f} ms" if end > start else f"{start:z.0f} ms"


def _band(result: Inversion, settings: Row) -> str:
    low, high = band = tuple(settings.get("band") or result.observation.problem.timing.band_hz)
    return "" if band == EVERY_FREQUENCY else f"{low or 0:g} to {high or math.inf:g} Hz"


def _noise(result: Inversion) -> str:
    noise_cov, problem = result.observation.head.noise_cov, result.observation.problem
    if noise_cov is None:
        source = "the scatter of the trials" if problem.noise_is_known else "the average itself"
        return f"The noise of the data was estimated from {source}"
    if noise_cov.get("method") == OWN_BASELINE:
        return (
            "The data were whitened with the trials' covariance before time 0, shrunk (Ledoit and Wolf 2004)"
        )
    return "The data were whitened with the given noise covariance"


def _head(result: Inversion, settings: Row) -> str:
    head, types = result.observation.head, set(result.observation.reduced.white.types)
    spaces, n = head.forward["src"], len(head.sources.axes)
    if settings.get("forward") or spaces[0].get("subject_his_id") != template.SUBJECT:
        kind = {"surface": "on the cortex", "mixed": "on the cortex and in a volume"}.get(
            spaces.kind, "in a volume"
        )
        subject = spaces[0].get("subject_his_id")
        return f"The given forward model had {n:,} locations {kind}{f' of {subject}' * bool(subject)}."
    cortex = f"The fsaverage cortex (Fischl et al. 1999; {n:,} locations, without the medial wall) was"
    if settings.get("bem"):
        return f"{cortex} fitted into the subject's own boundary element model, which gave the lead field."
    layers = ["one layer for MEG"] * bool(types - {"eeg"}) + ["three layers for EEG"] * ("eeg" in types)
    return (
        f"{cortex} placed and scaled by the recording's sensor positions and any digitised points. The lead "
        f"field came from a boundary element model of that head, with {_joined(layers)}."
    )


def _summary(name: str, settings: Row) -> str:
    """The first line of the method's docstring."""
    try:
        line = (inspect.getdoc(load(settings.get("method") or name)) or "").partition("\n")[0]
    except ValueError:  # a function that was passed by itself
        return ""
    line = line.replace("`", "").partition(" Options")[0].rstrip(".")
    return f' ("{line}")' * bool(line)
