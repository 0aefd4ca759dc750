"""Proof of what a file for users was made from, which outlives Snakemake's own records."""

import json
from collections.abc import Sequence
from pathlib import Path

from dipolebench.digests import file_digest
from dipolebench.files import written_aside


def write_receipt(receipt: Path, key: str, outputs: Sequence[Path]) -> None:
    with written_aside(receipt) as partial:
        partial.write_text(_text(key, outputs))


def is_current(receipt: Path, key: str, outputs: Sequence[Path]) -> bool:
    """Whether a job with this `key` wrote exactly the bytes that `outputs` hold now."""
    return (
        all(path.is_file() for path in (receipt, *outputs))
        and receipt.read_bytes() == _text(key, outputs).encode()
    )


def _text(key: str, outputs: Sequence[Path]) -> str:
    return json.dumps({"key": key, "sha256": [file_digest(path) for path in outputs]})
