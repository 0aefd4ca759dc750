"""Which source files a piece of code runs, found without importing it."""

import ast
import hashlib
from collections.abc import Iterator
from functools import cache
from pathlib import Path

PACKAGE = Path(__file__).parent


def module_file(name: str, root: Path = PACKAGE.parent) -> Path | None:
    """The file of the dotted module `name` under `root`."""
    base = root.joinpath(*name.split("."))
    return next((path for path in (base / "__init__.py", base.with_suffix(".py")) if path.is_file()), None)


def file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


@cache
def code_digest(path: Path) -> str:
    """A digest of `path` and of all that it imports from dipolebench, its own package or its own folder."""
    seen, pending = {path}, [path]
    while pending:
        new = _imports(pending.pop()) - seen
        seen |= new
        pending.extend(new)
    return hashlib.sha256("".join(sorted(map(_source_digest, seen))).encode()).hexdigest()


@cache
def _source_digest(path: Path) -> str:
    return file_digest(path)


@cache
def _imports(path: Path) -> frozenset[Path]:
    root = path.parent
    while (root / "__init__.py").is_file():
        root = root.parent
    # A script's folder is on the import path. A package's parent may be site-packages: stay in the package.
    package = path.relative_to(root).parts[0] if root != path.parent else None
    found: set[Path | None] = set()
    for name in _imported_names(
        ast.parse(path.read_bytes(), str(path)).body, path.relative_to(root).parts[:-1]
    ):
        top = name.partition(".")[0]
        if top == PACKAGE.name:
            found.add(module_file(name))
        elif package in (None, top):
            parts = name.split(".")
            found.update(module_file(".".join(parts[: i + 1]), root) for i in range(len(parts)))
    return frozenset(file for file in found if file)


def _imported_names(statements: list[ast.stmt], package: tuple[str, ...]) -> Iterator[str]:
    for node in statements:
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            parents = package[: len(package) - node.level + 1] if node.level else ()
            module = ".".join([*parents, *filter(None, [node.module])])
            yield from filter(None, [module, *(f"{module}.{alias.name}".lstrip(".") for alias in node.names)])
        else:
            for block in ("body", "orelse", "handlers", "finalbody", "cases"):
                yield from _imported_names(getattr(node, block, []), package)
