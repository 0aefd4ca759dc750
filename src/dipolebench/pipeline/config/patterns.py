"""Paths with wildcards, written as in Snakemake: `sub-{subject}/ave.fif`, or `{subject,0[1-9]}` for some."""

import glob
import os
import re
from collections.abc import Iterator, Mapping
from pathlib import Path

WILDCARD = re.compile(r"\{\s*([^\W\d]\w*)\s*(?:,\s*((?:[^{}]|\{[\d,]+\})*))?\}")
# BIDS names the first part of a large FIF file `..._split-01_epo.fif`, and MNE finds the others from it.
BIDS_SUFFIX = re.compile(r"_[a-z]+\.fif$")
# Folders `sub-average` and `sub-emptyroom` lie among those of the subjects.
NO_SUBJECTS = ("average", "emptyroom")


def wildcards(pattern: str) -> list[str]:
    return [wildcard[1] for wildcard in WILDCARD.finditer(pattern, _literal_length(pattern))]


def filled(pattern: str, values: Mapping[str, str]) -> str:
    """The path for these values. It need not exist."""
    n = _literal_length(pattern)
    path = pattern[:n] + WILDCARD.sub(lambda wildcard: values.get(wildcard[1], wildcard[0]), pattern[n:])
    return next((each for each in _spellings(path) if os.path.lexists(os.path.expanduser(each))), path)


def matches(pattern: str, known: Mapping[str, str]) -> list[dict[str, str]]:
    """The values of the wildcards for each path that exists, and agrees with those that are `known`."""
    found = [
        values
        for spelling in _spellings(os.path.normpath(os.path.expanduser(pattern)))
        for values in _matches(spelling, known)
    ]
    return [values for i, values in enumerate(found) if values not in found[:i]]


def _matches(pattern: str, known: Mapping[str, str]) -> Iterator[dict[str, str]]:
    end, wide, exact, seen = 0, "", "", set()
    for wildcard in WILDCARD.finditer(pattern, _literal_length(pattern)):
        text, name, end = pattern[end : wildcard.start()], wildcard[1], wildcard.end()
        if name in known:
            allowed = re.escape(known[name])
        elif text.endswith("sub-"):
            allowed = rf"(?!(?:{'|'.join(NO_SUBJECTS)})(?![^\W_]))(?:{wildcard[2] or '[^/]+'})"
        else:
            allowed = wildcard[2] or "[^/]+"
        wide += glob.escape(text) + (glob.escape(known[name]) if name in known else "*")
        exact += re.escape(text) + (f"(?P={name})" if name in seen else f"(?P<{name}>{allowed})")
        seen.add(name)
    try:
        expression = re.compile(exact + re.escape(pattern[end:]))
    except re.error as error:
        raise ValueError(
            f"{pattern!r} has a wildcard with a faulty regular expression: {error.msg}"
        ) from None
    for path in sorted(glob.glob(wide + glob.escape(pattern[end:]))):
        if (match := expression.fullmatch(path)) and not any(
            "_split-" in v for v in match.groupdict().values()
        ):
            yield {**known, **match.groupdict()}


def _spellings(path: str) -> tuple[str, str]:
    return path, BIDS_SUFFIX.sub(r"_split-01\g<0>", path)


def _literal_length(pattern: str) -> int:
    """Braces in the part of a path that exists are part of its name."""
    ends = [len(pattern), *(slash.start() for slash in reversed(list(re.finditer("/", pattern))))]
    return next((end for end in ends if os.path.lexists(Path(pattern[:end]).expanduser())), 0)
