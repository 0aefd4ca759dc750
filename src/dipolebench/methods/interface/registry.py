"""Find a method by its name, or by `file.py:function` or `package.module:function`."""

import ast
import importlib
import importlib.util
import os
import re
import sys
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path
from typing import Any

from dipolebench.digests import PACKAGE, module_file
from dipolebench.errors import InputError, unknown

FOLDER = PACKAGE / "methods"
PAPER_METHODS = ("mnm", "ebb", "ard_uni", "ard_bi", "gs_uni", "gs_bi")
# These end in the ReML of white sensor noise.
REML = (*PAPER_METHODS, "ebb_z", "gs_ebb", "all_priors", "bma", "transient")
# These fit the trial mean alone, so `invert` spares them the cost of pooling.
MEAN_ONLY = (
    *("mnm", "sbl", "transient", "mxne", "irmxne"),
    *("mne", "dspm", "sloreta", "eloreta", "gamma_map", "rap_music"),
)
TRIAL_HANDLINGS = ("pooled", "averaged")
LIST_TYPE = re.compile("list|tuple|sequence|iterable|collection|array", re.IGNORECASE)


@cache
def built_in() -> list[str]:
    return sorted(path.stem for path in FOLDER.glob("[!_]*.py"))


def source_of(reference: str) -> Path:
    """The file that holds the method. Nothing is imported."""
    where, colon, _ = reference.rpartition(":")
    if not colon:
        if reference.endswith(".py"):
            raise InputError(f"name the function too, as in '{reference}:my_method'")
        if reference not in built_in():
            raise InputError(unknown("method", reference, built_in()))
        return FOLDER / f"{reference}.py"
    if where.endswith(".py"):
        if not Path(where).expanduser().is_file():
            raise InputError(f"the file of method {reference!r} does not exist")
        return Path(where).expanduser().resolve()
    top = where.partition(".")[0]
    spec = importlib.util.find_spec(top) if top.isidentifier() else None
    roots = [Path(folder).parent for folder in spec.submodule_search_locations or []] if spec else []
    roots += [Path(spec.origin).parent] if spec and spec.origin else []
    for root in [Path.cwd(), *roots]:
        if file := module_file(where, root):
            return file
    raise InputError(f"the module of method {reference!r} is neither installed nor in this folder")


def options_of(reference: str) -> list[str] | None:
    """The names of the method's options, read from its source; None if any name may do."""
    node = _definition(reference)
    if node is None or node.args.kwarg or node.decorator_list:
        return None
    names = [arg.arg for arg in node.args.posonlyargs + node.args.args + node.args.kwonlyargs]
    return names[3 if names[:1] == ["evoked"] else 1 :]


def list_options(reference: str) -> set[str]:
    """The options whose default or annotation says that their value is a list."""
    if (node := _definition(reference)) is None:
        return set()
    args, positional = node.args, node.args.posonlyargs + node.args.args
    defaults = [None] * (len(positional) - len(args.defaults)) + args.defaults + args.kw_defaults
    return {
        arg.arg
        for arg, default in zip(positional + args.kwonlyargs, defaults, strict=True)
        if isinstance(default, ast.List | ast.Tuple)
        or (arg.annotation and LIST_TYPE.search(ast.unparse(arg.annotation)))
    }


def _definition(reference: str) -> ast.FunctionDef | None:
    path, name = source_of(reference), reference.rpartition(":")[2]
    try:
        tree = ast.parse(path.read_bytes(), str(path))
    except SyntaxError as error:
        raise InputError(f"method {reference!r}: {error}") from error
    return next((n for n in tree.body if isinstance(n, ast.FunctionDef) and n.name == name), None)


def meaning_of(reference: str) -> str:
    """What the method is: the first line of a built-in's module docstring, or of a user's function's."""
    path, (where, _, name) = source_of(reference), reference.rpartition(":")
    tree = ast.parse(path.read_bytes(), str(path))
    own = [node for node in tree.body if isinstance(node, ast.FunctionDef) and node.name == name]
    text = next(map(ast.get_docstring, own), None) if where else ast.get_docstring(tree)
    return (text or f"Defined in {path.name}.").partition("\n")[0].replace("`", "")


def files_of(reference: str, options: Any) -> list[Path]:
    """The file that holds the method, and the files that its options name."""
    return [source_of(reference), *_named_files(options)]


def _named_files(value: Any) -> Iterator[Path]:
    if isinstance(value, str) and os.path.isfile(path := os.path.expanduser(value)):
        yield Path(path).resolve()
    elif isinstance(value, dict | list):
        for item in value if isinstance(value, list) else map(value.get, sorted(value)):
            yield from _named_files(item)


def load(reference: str) -> Callable[..., Any]:
    path = source_of(reference)
    where, _, name = reference.rpartition(":")
    if where.endswith(".py"):
        sys.path.append(str(path.parent))  # so that it can import the files beside it
        spec = importlib.util.spec_from_file_location(f"user_method_{path.stem}", path)
        assert spec
        assert spec.loader
        module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(module)
    else:
        if where:
            sys.path.insert(0, str(Path.cwd()))
        module = importlib.import_module(where or f"dipolebench.methods.{name}")
    if not callable(getattr(module, name, None)):
        functions = [key for key, value in vars(module).items() if callable(value)]
        raise InputError(f"{where}: {unknown('function', name, functions)}")
    return getattr(module, name)
