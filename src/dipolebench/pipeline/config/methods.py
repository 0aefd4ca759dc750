"""An entry of `methods`."""

import itertools
import math
import re
from collections import Counter
from typing import Annotated, Any

from pydantic import AfterValidator, Field, JsonValue, model_validator

from dipolebench.errors import unknown
from dipolebench.methods.interface import registry
from dipolebench.pipeline.config.base import NAMES, Number, Settings, one_of
from dipolebench.pipeline.robustness_methods import VARIANTS

# A name goes into file names, CSV cells and the report, and must be plain text in all of them.
NAME = re.compile(r"[^\W\d_][\w-]{0,39}")
SCIENTIFIC = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)[eE][-+]?\d+")
MOST = 50

TrialHandling = Annotated[str, one_of("trial_handling", registry.TRIAL_HANDLINGS)]
Loose = Annotated[Number, Field(ge=0, le=1)]


def check_name(name: str) -> str:
    if not NAME.fullmatch(name):
        raise ValueError(f"the name {name!r} must be a letter, then at most 39 letters, digits, '_' or '-'")
    return name


def _numbers(value: Any) -> Any:
    """YAML reads 1e-6 as text."""
    if isinstance(value, list):
        return list(map(_numbers, value))
    return float(value) if isinstance(value, str) and SCIENTIFIC.fullmatch(value) else value


class MethodSettings(Settings):
    name: Annotated[str, AfterValidator(check_name)] = Field(
        description="What the results call it. By default, the function's name."
    )
    function: str = Field(
        description="A built-in method, `file.py:function` or `package.module:function`. By default, `name`."
    )
    options: dict[str, JsonValue] = Field(
        {}, description="Keyword arguments of the function. A list of values gives one method for each."
    )
    loose: Loose | Annotated[list[Loose], Field(min_length=1)] | None = Field(
        None, description="As in MNE: 0 fixes the orientations and 1 frees them. A list is a sweep."
    )
    sweep: bool = Field(True, description="False passes the lists in `options` to the function as they are.")
    trial_handling: TrialHandling | None = Field(None, description="Overrides the study's, for this method.")

    @model_validator(mode="before")
    @classmethod
    def _fill_in(cls, entry: Any) -> Any:
        entry = {"function": entry} if isinstance(entry, str) else entry
        if not isinstance(entry, dict) or not isinstance(
            function := entry.get("function", entry.get("name")), str
        ):
            return entry
        if variant := VARIANTS.get(function):
            own = entry.get("options") or {}
            merged = variant.get("options", {}) | own if isinstance(own, dict) else own
            entry = {"name": function, **variant, **entry, "function": variant["function"], "options": merged}
            function = variant["function"]
        registry.source_of(function.strip())
        options = entry.get("options") or {}
        if isinstance(options, dict):
            options = {key: _numbers(value) for key, value in options.items()}
        return {"name": function.rpartition(":")[2], "function": function, **entry, "options": options}

    @model_validator(mode="after")
    def _known_options(self) -> "MethodSettings":
        valid = registry.options_of(self.function)
        for option in self.options:
            if valid is not None and option not in valid:
                raise ValueError(f"method {self.name!r}: {unknown('option', option, valid)}")
        return self

    def entry(self, trial_handling: str) -> dict[str, Any]:
        """The arguments of its `Entry`, given the default handling of trials."""
        return self.model_dump(exclude={"sweep"}) | {"trial_handling": self.trial_handling or trial_handling}

    def swept(self) -> list["MethodSettings"]:
        """One method for each combination of listed values. An option that takes a list needs two levels."""
        lists = {key: value for key, value in self.options.items() if self.sweep and isinstance(value, list)}
        whole = registry.list_options(self.function) if lists else set()
        axes: dict[str, Any] = {
            key: values
            for key, values in lists.items()
            if values and (key not in whole or all(isinstance(value, list) for value in values))
        }
        if isinstance(self.loose, list):
            if "loose" in self.options:
                raise ValueError(f"method {self.name!r} has `loose` both beside and in its options; keep one")
            axes["loose"] = self.loose
        if math.prod(map(len, axes.values())) > MOST:
            raise ValueError(f"method {self.name!r}: its lists make more than {MOST} combinations")
        combinations = list(itertools.product(*axes.values()))
        names = [self.name + "".join(map(_suffix, axes, values)) for values in combinations]
        if len({name.lower() for name in names}) < len(names) or not all(map(NAME.fullmatch, names)):
            names = [f"{self.name[:37]}-{i + 1}" for i in range(len(names))]
        methods = []
        for name, values in zip(names, combinations, strict=True):
            chosen = dict(zip(axes, values, strict=True))
            # A list that is now one value must not be swept when the stored settings are read again.
            sweep = self.sweep and not any(isinstance(value, list) for value in values)
            loose = chosen.pop("loose") if isinstance(self.loose, list) else self.loose
            update = {"name": name, "loose": loose, "sweep": sweep}
            methods.append(self.model_copy(update=update | {"options": self.options | chosen}))
        return methods


def _suffix(key: str, value: Any) -> str:
    text = f"{value:g}" if isinstance(value, float) else str(value)
    return f"-{key}_{text.replace('.', 'p').replace('+', '')}"


def _distinct(entries: list[MethodSettings]) -> list[MethodSettings]:
    methods = [method for entry in entries for method in entry.swept()]
    if len(methods) > MOST:
        raise ValueError(f"with their sweeps these are {len(methods)} methods; the most is {MOST}")
    unique = [method for i, method in enumerate(methods) if method not in methods[:i]]
    # Some file systems take 'Mine' and 'mine' for one name.
    name, count = Counter(method.name.lower() for method in unique).most_common(1)[0]
    if count > 1:
        raise ValueError(f"{count} different methods are called {name!r}; give each its own `name`")
    order = {name: i for i, name in enumerate(registry.PAPER_METHODS)}
    return sorted(unique, key=lambda method: (order.get(method.name, len(order)), method.name))


Methods = Annotated[
    list[MethodSettings], NAMES, Field(min_length=1, max_length=MOST), AfterValidator(_distinct)
]
