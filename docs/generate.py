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

ROOT = Path(__file__).parents[1]
TABLES = re.compile(r"(?<=<!-- docs/generate.py writes the rest -->\n).*", re.DOTALL)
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
    if inspect.isclass(thing):
        lines.append("\n".join(members(thing, with_bare_fields="Attributes\n" not in text)))
    return "\n\n".join(filter(None, lines))


def markdown(docstring):
    """Each section of a NumPy-style docstring as a list."""
    text, *sections = re.split(r"^(\w[\w ]*)\n-{3,}\n", docstring, flags=re.MULTILINE)
    for title, body in zip(sections[::2], sections[1::2], strict=True):
        text += f"**{title}**\n\n" + re.sub(r"^(\S.*)\n {4}", r"- `\1`: ", body, flags=re.MULTILINE)
    return text


def members(cls, with_bare_fields):
    """Fields with their comments, then properties and methods."""
    field = r"^(?:    # (.*)\n)?    ([a-z]\w*): .*?(?:  # (.*))?$"
    for above, name, beside in re.findall(field, inspect.getsource(cls), re.MULTILINE):
        if name in inspect.get_annotations(cls) and (above or beside or with_bare_fields):
            yield f"- `{name}`: {above or beside}".removesuffix(": ")
    for name, member in vars(cls).items():
        is_code = isinstance(member, property | cached_property | FunctionType)
        if is_code and member.__doc__ and not name.startswith("_"):
            yield f"- `{signature(name, member) if callable(member) else name}`: " + " ".join(
                member.__doc__.split()
            )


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
