"""Give each file of the workflow a key: a digest of all that it is made from.

Snakemake alone would miss an edit to an imported module, and any change at all once `.snakemake/` is gone.
So each file records its key, and one whose key is not that of today's rules, config and code is made again.
"""

import json
import time
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from snakemake.exceptions import WorkflowError
from snakemake.iocontainers import Wildcards

from dipolebench.digests import PACKAGE, content_digest, digest, with_imports
from dipolebench.pipeline.grids import numerical_versions
from dipolebench.pipeline.receipts import Receipts
from dipolebench.pipeline.watch import Watched, source_of_job


class Recipe(NamedTuple):
    """How one file is made."""

    rule: str
    key: str
    inputs: list[Path]


@dataclass
class Keys:
    """The keys of the files that Snakemake's `rules` make."""

    rules: Collection[Any]
    functions: dict[str, str]  # by the name of a rule, the job that it runs
    receipts: Receipts

    def __post_init__(self) -> None:
        self._started_ns, self._versions = time.time_ns(), numerical_versions()
        self._recipes: dict[Path, Recipe] = {}
        self._jobs: dict[Path, dict[str, Any]] = {}

    def recipe(self, path: Path) -> Recipe | None:
        """None for a file that no rule makes under this config."""
        if path not in self._recipes:
            for rule in self.rules:
                if any(output.match(str(path)) for output in rule.output):
                    try:
                        self._add(rule, rule.get_wildcards(str(path)))
                    except (LookupError, WorkflowError):  # its method or recording has left the config
                        continue
                    break
        return self._recipes.get(path)

    def is_tracked(self, path: Path) -> bool:
        """Whether a job of this package makes it, and so records its key."""
        recipe = self.recipe(path)
        return recipe is not None and recipe.rule in self.functions

    def is_current(self, path: Path) -> bool:
        key = self.receipts.key_of(path)
        recipe = self.recipe(path) if key else None
        return recipe is not None and recipe.key == key

    def job(self, output: Path) -> str:
        """What `jobs.main` is told by the rule that makes `output`."""
        self.recipe(output)
        return json.dumps(self._jobs[output])

    def _add(self, rule: Any, wildcards: dict[str, str]) -> None:
        named = rule.expand_input(wildcards)[0]
        inputs, outputs = list(map(Path, named)), list(map(Path, rule.expand_output(wildcards)[0]))
        keys = {path: recipe.key for path in inputs if (recipe := self.recipe(path))}
        external = Watched([path for path in inputs if path not in keys and path.is_file()])
        function, params, watched = self.functions.get(rule.name), {}, [external]
        if function:
            watched.append(Watched([source_of_job(function)]))
            for name, value in rule.params.items():
                if name not in ("job", "python", "echo"):
                    params[name] = value(Wildcards(fromdict=wildcards)) if callable(value) else value
            watched += [params.pop(name) for name in list(params) if isinstance(params[name], Watched)]
        files = [file for each in watched for file in each.files()]
        own_files = {str(f) for file in files for f in with_imports(file) if not f.is_relative_to(PACKAGE)}

        # A job may make several cells, each in a folder with its own inputs. No cell depends on another.
        folders = {path.parent for path in outputs}
        for path in outputs:
            own = [i for i in keys if i.parent == path.parent or i.parent not in folders]
            code = [content_digest(each.files(path.stem.partition("-")[0])) for each in watched]
            made_from = [path.parts[-3:] if path.suffix == ".npz" else path.name, wildcards, params, code]
            key = digest([*made_from, function or rule.shellcmd, [keys[i] for i in own], self._versions])
            self._recipes[path] = Recipe(rule.name, key, own)
        self._jobs[outputs[0]] = {
            "wildcards": wildcards,
            "params": params,
            "inputs": {name: _as_list(paths) for name, paths in named.items()},
            "outputs": {str(path): self._recipes[path].key for path in outputs},
            "expected": {str(path): key for path, key in keys.items() if self.is_tracked(path)},
            "output_folder": str(self.receipts.output),
            "watched": {
                "files": list(map(str, files)),
                "digest": content_digest(files),
                "outside": sorted(own_files),
                "read_at_ns": self._started_ns,
            },
        }


def _as_list(paths: str | Iterable[str]) -> list[str]:
    return [str(paths)] if isinstance(paths, str) else list(map(str, paths))
