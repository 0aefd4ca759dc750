"""The error for mistakes that the user can mend."""

import difflib
from collections.abc import Iterable


class InputError(ValueError):
    """Bad input. The message names the cause and is shown without a traceback."""


def unknown(kind: str, name: object, valid: Iterable[str]) -> str:
    """Say that `name` is no valid `kind`, and which valid name is nearest."""
    names = {choice.lower(): choice for choice in valid}
    nearest = difflib.get_close_matches(str(name).lower(), names, n=1, cutoff=0.5)
    if nearest:
        return f"unknown {kind} {name!r}; did you mean {names[nearest[0]]!r}?"
    return f"unknown {kind} {name!r}; choose from: {', '.join(names.values()) or '(there is none)'}"
