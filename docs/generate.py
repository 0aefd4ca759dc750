"""Write config.yaml and docs/configuration.md from the config model, and docs/api.md from docstrings."""

import inspect
import re
import textwrap
from functools import cached_property
from pathlib import Path
from types import FunctionType

import dipolebench
from dipolebench.methods.interface import registry
from dipolebench.pipeline.config.reference import commented_yaml, markdown_tables
from dipolebench.recordings.modes import Mode

ROOT = Path(__file__).parents[1]
TABLES = re.compile(r"(?<=<!-- docs/generate.py writes the rest -->\n).*", re.DOTALL)
OPAQUE = {"PreparedHead"}  # users only pass it on
API = """# Python API

`python docs/generate.py` writes this page from the docstrings.
"""


def signature(name, thing):
    """Without annotations, which the docstrings put in words."""
    own = [p.replace(annotation=p.empty) for p in inspect.signature(thing).parameters.values()]
    text = str(inspect.Signature([p for p in own if p.name != "self"]))
    return name + re.sub(r"<function (\w+) at \w+>", r"\1", text)


def entry(name, thing):
    lines = [f"### `{name}`"]
    if inspect.isfunction(thing):
        call = textwrap.fill(signature(name, thing), 100, subsequent_indent="    ", break_on_hyphens=False)
        lines.append(f"```python\n{call}\n```")
    text = inspect.getdoc(thing)
    if not text or text.startswith(f"{name}("):  # a dataclass makes up a docstring
        text = inspect.getdoc(inspect.getmodule(thing))
    lines.append(markdown(text))
    if inspect.isclass(thing) and name not in OPAQUE:
        own = [each for each in thing.__mro__[::-1] if each.__module__.startswith("dipolebench")]
        lines.append("\n".join(dict(member for each in own for member in members(each)).values()))
    return "\n\n".join(filter(None, lines))


def markdown(docstring):
    """Each section of a NumPy-style docstring as a list."""
    text, *sections = re.split(r"^(\w[\w ]*)\n-{3,}\n", docstring, flags=re.MULTILINE)
    for title, body in zip(sections[::2], sections[1::2], strict=True):
        text += f"**{title}**\n\n" + re.sub(r"^(\S.*)\n {4}", r"- `\1`: ", body, flags=re.MULTILINE)
    return text


def members(cls):
    """By name, a line for each field with a comment, and each property and method with a docstring."""
    field = r"^(?:    # (.*)\n)?    ([a-z]\w*): .*?(?:  # (.*))?$"
    for above, name, beside in re.findall(field, inspect.getsource(cls), re.MULTILINE):
        if name in inspect.get_annotations(cls) and (above or beside):
            yield name, f"- `{name}`: {beside or above}"
    for name, member in vars(cls).items():
        is_code = isinstance(member, property | cached_property | FunctionType)
        if is_code and member.__doc__ and not name.startswith("_"):
            shown = signature(name, member) if callable(member) else name
            yield name, f"- `{shown}`: {' '.join(member.__doc__.split())}"


def api():
    public = {name: getattr(dipolebench, name) for name in dipolebench.__all__}
    functions = {name: thing for name, thing in public.items() if inspect.isfunction(thing)}
    returned = [inspect.signature(thing).return_annotation for thing in functions.values()]
    classes = {
        thing.__name__: thing
        for thing in (*public.values(), *returned)
        if inspect.isclass(thing) and thing.__module__.startswith("dipolebench")
    }
    methods = {name: registry.load(name) for name in registry.built_in()}
    classes["Mode"] = Mode
    lines = [API]
    for title, things in ("Functions", functions), ("Classes", classes), ("Methods", methods):
        lines += [f"## {title}\n", *(entry(name, things[name]) + "\n" for name in sorted(things))]
    return "\n".join(lines)


def generated():
    page = ROOT / "docs" / "configuration.md"
    tables = TABLES.sub(lambda _: "\n" + markdown_tables(), page.read_text(encoding="utf-8"))
    return {ROOT / "config.yaml": commented_yaml(), page: tables}


if __name__ == "__main__":
    for path, text in (generated() | {ROOT / "docs" / "api.md": api()}).items():
        path.write_text(text, encoding="utf-8")
