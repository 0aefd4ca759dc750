"""The jobs of the `recordings` target: one for each recording, condition and method.

Every job on a cluster reads the Snakefile again, so a recording is opened only once a rule asks about it.
"""

import os
import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from dipolebench.digests import digest
from dipolebench.errors import InputError
from dipolebench.methods.interface.registry import files_of
from dipolebench.pipeline.config.recordings import INPUTS, Recording, RecordingSettings, find_recordings

READ = ("noise_cov", "forward", "bem", "trans", "baseline", "events", "epoch", "montage", "bads")
ARGUMENTS = ("tmin", "tmax", "band", "activity", "baseline_window", "loose", "subjects_dir")
# MNE names the average of several kinds of trial with their shares, which differ between subjects.
SHARE = re.compile(r"\b[01]\.\d\d \N{MULTIPLICATION SIGN} ")
LONGEST_NAME = 48


def folder_name(text: str, *, marked: bool = False) -> str:
    """Any text as a name that every file system and shell takes. A digest keeps altered ones apart."""
    plain = re.sub(r"[^\w-]+", "_", text).strip("_-")[:LONGEST_NAME]
    return plain if plain and plain == text and not marked else f"{plain or 'unnamed'}-{digest(text)[:6]}"


def files_to_read(settings: RecordingSettings, condition: str | None, sensors: str) -> dict[str, Any]:
    """The fields of `RecordingFiles`."""
    chosen = {"recording": settings.evoked, "condition": condition, "channels": sensors}
    return chosen | settings.model_dump(mode="json", include=set(READ))


def watched_files(settings: RecordingSettings) -> list[Path]:
    """All files whose content counts. One that is missing counts once it is there."""
    from dipolebench.recordings.contents import anatomy_of, parts_of  # imports MNE

    paths = [Path(name).expanduser() for key in INPUTS if (name := getattr(settings, key))]
    files = [part for path in paths if os.path.exists(path) for part in parts_of(path)]
    if settings.forward and settings.subjects_dir:
        files += anatomy_of(Path(settings.forward).expanduser(), Path(settings.subjects_dir).expanduser())
    return _readable(files)


def _readable(paths: list[Path]) -> list[Path]:
    return [path for path in paths if os.path.isfile(path) and os.access(path, os.R_OK)]


class Condition(NamedTuple):
    name: str  # in the results
    in_file: str | None
    contrast: str | None


@dataclass
class Group:
    """Recordings, conditions and methods are known by the names of their folders: the rule's wildcards."""

    recordings: dict[str, Recording]
    entries: dict[str, Any]  # by name, the settings that were given
    _conditions: dict[str, dict[str, Condition]] = field(default_factory=dict)
    _files: dict[str, list[Path]] = field(default_factory=dict)

    @classmethod
    def of(cls, entries: list[RecordingSettings]) -> "Group":
        try:
            found = {folder_name(each.settings.name): each for each in find_recordings(entries)}
        except ValueError as error:
            raise InputError(f"invalid config: recordings: {error}") from None
        given = {
            each.name: each.model_dump(mode="json", exclude_unset=True, exclude={"name"}) for each in entries
        }
        return cls(found, dict(sorted(given.items())))

    def jobs(self) -> list[dict[str, str]]:
        if not self.recordings:
            raise InputError("the config has no `recordings`; add entries with a `name` and an `evoked` file")
        return [
            {"recording": recording, "condition": condition, "method": method}
            for recording in self.recordings
            for condition in self.conditions(recording)
            for method in self.methods(recording)
        ]

    def conditions(self, recording: str) -> dict[str, Condition]:
        """A file that cannot be read has one, unnamed."""
        from dipolebench.recordings.contents import conditions_of

        if recording not in self._conditions:
            settings = self.recordings[recording].settings
            names = conditions_of(Path(settings.evoked).expanduser(), settings.events)
            own = {SHARE.sub("", name): name for name in names}
            own = own if len(own) == len(names) else {name: name for name in names}
            contrast = settings.contrast and own.get(settings.contrast, settings.contrast)
            chosen = settings.condition or [name for name in own if own[name] != contrast]
            minus = f" minus {settings.contrast}" * bool(contrast)
            found = [Condition(name + minus, own.get(name, name), contrast) for name in chosen]
            alike = Counter(each.name.lower() for each in found)
            self._conditions[recording] = {
                folder_name(each.name, marked=alike[each.name.lower()] > 1): each
                for each in found or [Condition("", None, contrast)]
            }
        return self._conditions[recording]

    def methods(self, recording: str) -> dict[str, dict[str, Any]]:
        settings = self.recordings[recording].settings
        return {
            method.name + f".{sensors}" * (sensors != "all"): method.model_dump() | {"sensors": sensors}
            for method in settings.methods
            for sensors in settings.sensors
        }

    @property
    def every_method(self) -> dict[str, dict[str, Any]]:
        return {each["name"]: each for name in self.recordings for each in self.methods(name).values()}

    def inversion(self, job: Mapping[str, str]) -> dict[str, Any]:
        """All that decides a job's result, but for the content of its `files`."""
        settings, method = self.recordings[job["recording"]].settings, self._method(job)
        condition = self.conditions(job["recording"])[job["condition"]]
        return {
            "recording": settings.name,
            "condition": condition.name,
            "contrast": condition.contrast,
            "method": method,
            "files": files_to_read(settings, condition.in_file, method["sensors"]),
            "arguments": settings.model_dump(mode="json", include=set(ARGUMENTS)),
        }

    def files(self, job: Mapping[str, str]) -> list[Path]:
        recording, method = job["recording"], self._method(job)
        if recording not in self._files:
            self._files[recording] = watched_files(self.recordings[recording].settings)
        return [*self._files[recording], *files_of(method["function"], method["options"])]

    @property
    def design(self) -> dict[str, dict[str, Any]]:
        """By a recording's name, what matters only once the results are joined."""
        return {
            each.settings.name: {
                "entry": each.entry,
                "wildcards": each.wildcards,
                "truth": each.settings.true_head_mm or each.settings.true_mni_mm,
                "frame": "head" if each.settings.true_head_mm else "mni",
            }
            for each in self.recordings.values()
        }

    @property
    def truths(self) -> list[Any]:
        return [each["truth"] for each in self.design.values() if each["truth"]]

    @property
    def truth_files(self) -> list[Path]:
        return _readable([Path(truth).expanduser() for truth in self.truths if isinstance(truth, str)])

    def _method(self, job: Mapping[str, str]) -> dict[str, Any]:
        return self.methods(job["recording"])[job["method"]]
