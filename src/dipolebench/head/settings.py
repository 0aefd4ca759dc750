"""What names a head."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

# Our name: MNE's name and the number of channels.
MEG_SYSTEMS = {"ctf275": ("ctf275", 274), "ctf151": ("ctf151", 151), "neuromag306": ("neuromag", 306)}
SPACINGS = {"oct4": 516, "ico3": 1284, "oct5": 2052, "ico4": 5124, "oct6": 8196, "ico5": 20484}
# From the scalp to the centre of a sensor's cell.
OPM_OFFSET_MM = 6.0


@dataclass(frozen=True)
class HeadSettings:
    """Either a `forward` file, a `recording`, or a `meg` system or `opm` array and/or `eeg` electrodes."""

    meg: str | None = None
    eeg: str | None = None
    recording: str | None = None
    forward: str | None = None
    bem: str | None = None
    trans: str | None = None
    spacing: str = "oct6"
    opm: int | None = None  # how many
    opm_offset_mm: float = OPM_OFFSET_MM
    sphere: bool = True  # as the template's conductor, in place of its shells
    left_out: Sequence[str] = ()  # channels
    noise: str | None = None  # a file of the background: the head is blind where that has none

    @property
    def one_type(self) -> bool:
        """Whether all sensors are known to be of one type without opening a file."""
        return not (self.meg or self.opm) if self.eeg else bool(self.opm) or self.meg in ("ctf275", "ctf151")

    @property
    def files(self) -> list[Path]:
        names = (self.eeg, self.recording, self.forward, self.bem, self.trans)
        paths = [path for name in names if name and (path := Path(name).expanduser()).is_file()]
        return [*paths, *filter(None, map(coordinate_file, paths)), *self._noise_files]

    @property
    def _noise_files(self) -> list[Path]:
        """Some formats are a folder, and some a header with its data beside it."""
        if not self.noise:
            return []
        path = Path(self.noise).expanduser()
        found = (
            path.rglob("*") if path.is_dir() else [path, *map(path.with_suffix, (".eeg", ".vmrk", ".fdt"))]
        )
        return sorted({file for file in found if file.is_file()})


def coordinate_file(electrodes: Path) -> Path | None:
    """The coordsystem.json that BIDS keeps beside an electrodes.tsv. Its name may have fewer entities."""
    if not electrodes.stem.endswith("electrodes"):
        return None
    entities = set(electrodes.stem.split("_")[:-1])
    files = sorted(electrodes.parent.glob("*coordsystem.json"), key=lambda file: -len(file.name))
    return next((file for file in files if set(file.stem.split("_")[:-1]) <= entities), None)


def montage_name(name: str) -> str:
    """MNE's own name for a montage that it called `standard_...` until 1.13, as most people still do."""
    return re.sub(r"^standard_(?=\w+$)", "colin27_", name)
