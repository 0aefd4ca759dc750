"""How tables and figures name things."""

from collections.abc import Iterable

TOLD_MARK = "†"
TOLD_NOTE = f"{TOLD_MARK} told the number of sources"


def method_label(name: str, told_n_sources: bool = False) -> str:
    return name + TOLD_MARK * bool(told_n_sources)


def number(value: float, spec: str = "g") -> str:
    """With a true minus sign, and none before a rounded zero."""
    return format(value, f"z{spec}").replace("-", "\N{MINUS SIGN}")


def place(position_mm: Iterable[float]) -> str:
    return f"({', '.join(number(value, '.0f') for value in position_mm)})"


def decibels(snr_db: float) -> str:
    return f"{number(snr_db)} dB"
