"""What names a head."""

from dataclasses import dataclass
from pathlib import Path

# Our name: MNE's name and the number of channels.
MEG_SYSTEMS = {"ctf275": ("ctf275", 274), "ctf151": ("ctf151", 151), "neuromag306": ("neuromag", 306)}
SPACINGS = {"oct4": 516, "ico3": 1284, "oct5": 2052, "ico4": 5124, "oct6": 8196, "ico5": 20484}


@dataclass(frozen=True)
class HeadSettings:
    """Either a `forward` file, a `recording`, or a `meg` system and/or `eeg` electrodes."""

    meg: str | None = None
    eeg: str | None = None
    recording: str | None = None
    forward: str | None = None
    bem: str | None = None
    trans: str | None = None
    spacing: str = "oct6"

    @property
    def one_type(self) -> bool:
        """Whether all sensors are known to be of one type without opening a file."""
        return self.meg is None if self.eeg else self.meg in ("ctf275", "ctf151")

    @property
    def files(self) -> list[Path]:
        names = (self.eeg, self.recording, self.forward, self.bem, self.trans)
        paths = [path for name in names if name and (path := Path(name).expanduser()).is_file()]
        return [*paths, *filter(None, map(coordinate_file, paths))]


def coordinate_file(electrodes: Path) -> Path | None:
    """The coordsystem.json that BIDS keeps beside an electrodes.tsv. Its name may have fewer entities."""
    if not electrodes.stem.endswith("electrodes"):
        return None
    entities = set(electrodes.stem.split("_")[:-1])
    files = sorted(electrodes.parent.glob("*coordsystem.json"), key=lambda file: -len(file.name))
    return next((file for file in files if set(file.stem.split("_")[:-1]) <= entities), None)
