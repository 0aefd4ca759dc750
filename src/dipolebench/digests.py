"""Which source files a piece of code runs, found without importing it, and a digest of what they say."""

import ast
import hashlib
import json
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

PACKAGE = Path(__file__).parent


class _Source(NamedTuple):
    digest: str
    imports: list[tuple[int, str]]  # the number of leading dots, and the dotted name


def digest(value: Any) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:16]


def file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def content_digest(paths: Iterable[Path]) -> str:
    """Of files and all that they import. Comments, docstrings and the layout of code do not count."""
    return digest([sorted(_source(file).digest for file in with_imports(path)) for path in paths])


def module_file(name: str, root: Path = PACKAGE.parent) -> Path | None:
    """The file of the dotted module `name` under `root`."""
    base = root.joinpath(*name.split("."))
    return next((path for path in (base / "__init__.py", base.with_suffix(".py")) if path.is_file()), None)


@cache
def with_imports(path: Path) -> frozenset[Path]:
    """`path` and all that it imports from dipolebench, its own package or the user's folders."""
    folders = _own_folders(path)
    seen, pending = {path}, [path]
    while pending:
        new = _imports(pending.pop(), folders) - seen
        seen |= new
        pending.extend(new)
    return frozenset(seen)


def _own_folders(path: Path) -> tuple[tuple[Path, str | None], ...]:
    """Where the imports of `path` are looked for, each with the one package to follow there, if not all."""
    if path.is_relative_to(PACKAGE):
        return ()
    for folder in path.parents:
        if folder.name in ("site-packages", "dist-packages"):  # an installed method: stay in its package
            return ((folder, path.relative_to(folder).parts[0].removesuffix(".py")),)
    above = next(folder for folder in path.parents if not (folder / "__init__.py").is_file())
    return tuple((folder, None) for folder in dict.fromkeys([path.parent, above, above.parent, Path.cwd()]))


@cache
def _imports(path: Path, folders: tuple[tuple[Path, str | None], ...]) -> frozenset[Path]:
    found: set[Path | None] = set()
    if not path.is_relative_to(PACKAGE) and path.suffix == ".py":
        found.add(module_file("__init__", path.parent))
    for dots, name in _source(path).imports:
        parts = name.split(".")
        if parts[0] == PACKAGE.name and not dots:
            found.add(module_file(name))
            continue
        roots = (
            path.parents[dots - 1 : dots] if dots else [f for f, only in folders if only in (None, parts[0])]
        )
        found.update(module_file(".".join(parts[: i + 1]), root) for root in roots for i in range(len(parts)))
    return frozenset(file for file in found if file)


@cache
def _source(path: Path) -> _Source:
    try:
        tree = ast.parse(path.read_bytes()) if path.suffix == ".py" else None
    except (SyntaxError, ValueError):  # importing it will say where
        tree = None
    if tree is None:
        return _Source(file_digest(path), [])
    imports: list[tuple[int, str]] = []
    for node in ast.walk(tree):
        imports.extend(_imported(node))
        if isinstance(node, ast.Module | ast.ClassDef | ast.FunctionDef) and ast.get_docstring(node, False):
            del node.body[0]
    return _Source(digest(ast.dump(tree)), imports)


def _imported(node: ast.AST) -> Iterator[tuple[int, str]]:
    match node:
        case ast.Import(names):
            yield from ((0, alias.name) for alias in names)
        case ast.ImportFrom(module, names, dots):
            yield from ((dots, f"{module}.{alias.name}" if module else alias.name) for alias in names)
            yield dots, module or "__init__"
        case ast.Call(
            ast.Attribute(attr="import_module") | ast.Name("import_module" | "__import__"),
            [ast.Constant(str(name)), *_],
        ):
            yield 0, name
