"""Random streams that depend on the seed and on names and values, never on positions in a list."""

import hashlib

import numpy as np


def stream(seed: int, *coordinates: str | int | float) -> np.random.Generator:
    text = repr([c if isinstance(c, str) else float(c) + 0.0 for c in coordinates])
    entropy = int.from_bytes(hashlib.sha256(f"{seed}{text}".encode()).digest())
    return np.random.Generator(np.random.SFC64(entropy))
