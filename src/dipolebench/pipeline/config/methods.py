"""An entry of `methods`."""

import re
from collections import Counter
from typing import Annotated, Any

from pydantic import AfterValidator, Field, JsonValue, model_validator

from dipolebench.errors import unknown
from dipolebench.methods.interface import registry
from dipolebench.pipeline.config.base import NAMES, Settings, one_of

# A name goes into file names, CSV cells and the report, and must be plain text in all of them.
NAME = re.compile(r"[^\W\d_][\w-]{0,39}")
SCIENTIFIC = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)[eE][-+]?\d+")

TrialHandling = Annotated[str, one_of("trial_handling", registry.TRIAL_HANDLINGS)]


def check_name(name: str) -> str:
    if not NAME.fullmatch(name):
        raise ValueError(f"the name {name!r} must be a letter, then at most 39 letters, digits, '_' or '-'")
    return name


class MethodSettings(Settings):
    name: Annotated[str, AfterValidator(check_name)] = Field(
        description="What the results call it. By default, the function's name."
    )
    function: str = Field(
        description="A built-in method, `file.py:function` or `package.module:function`. By default, `name`."
    )
    options: dict[str, JsonValue] = Field({}, description="Keyword arguments of the function.")
    trial_handling: TrialHandling | None = Field(None, description="Overrides the study's, for this method.")

    @model_validator(mode="before")
    @classmethod
    def _fill_in(cls, entry: Any) -> Any:
        entry = {"function": entry} if isinstance(entry, str) else entry
        if not isinstance(entry, dict) or not isinstance(
            function := entry.get("function", entry.get("name")), str
        ):
            return entry
        registry.source_of(function.strip())
        options = entry.get("options") or {}
        if isinstance(options, dict):  # YAML reads 1e-6 as text
            options = {
                k: float(v) if isinstance(v, str) and SCIENTIFIC.fullmatch(v) else v
                for k, v in options.items()
            }
        return {"name": function.rpartition(":")[2], "function": function, **entry, "options": options}

    @model_validator(mode="after")
    def _known_options(self) -> "MethodSettings":
        valid = registry.options_of(self.function)
        for option in self.options:
            if valid is not None and option not in valid:
                raise ValueError(f"method {self.name!r}: {unknown('option', option, valid)}")
        return self


def _distinct(methods: list[MethodSettings]) -> list[MethodSettings]:
    unique = [method for i, method in enumerate(methods) if method not in methods[:i]]
    # Some file systems take 'Mine' and 'mine' for one name.
    name, count = Counter(method.name.lower() for method in unique).most_common(1)[0]
    if count > 1:
        raise ValueError(f"{count} different methods are called {name!r}; give each its own `name`")
    order = {name: i for i, name in enumerate(registry.PAPER_METHODS)}
    return sorted(unique, key=lambda method: (order.get(method.name, len(order)), method.name))


Methods = Annotated[
    list[MethodSettings], NAMES, Field(min_length=1, max_length=50), AfterValidator(_distinct)
]
