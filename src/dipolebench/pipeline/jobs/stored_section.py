"""A section of the report, and claims, in an intermediate file."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np

from dipolebench.analysis.claims.claim import Claim
from dipolebench.arrays import Array
from dipolebench.report.section import Section
from dipolebench.store import Stored, save


def save_section(path: Path, section: Section | None = None, claims: Iterable[Claim] = ()) -> None:
    save(path, [("section", _encode(section)), ("claims", _encode(list(claims)))])


def load_section(path: Path) -> Section:
    return Section(*json.loads(Stored(path)["section"].tobytes()))


def load_claims(paths: Iterable[Path]) -> list[Claim]:
    return [Claim(*row) for path in paths for row in json.loads(Stored(path)["claims"].tobytes())]


def _encode(value: Any) -> Array:
    return np.frombuffer(json.dumps(value).encode(), np.uint8)
