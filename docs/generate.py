"""Write config.yaml and the table in docs/configuration.md from the config model."""

import re
from pathlib import Path

from dipolebench.pipeline.config.reference import commented_yaml, markdown_tables

ROOT = Path(__file__).parents[1]
TABLES = re.compile(r"(?<=<!-- docs/generate.py writes the rest -->\n).*", re.DOTALL)


def generated():
    page = ROOT / "docs" / "configuration.md"
    tables = TABLES.sub(lambda _: "\n" + markdown_tables(), page.read_text(encoding="utf-8"))
    return {ROOT / "config.yaml": commented_yaml(), page: tables}


if __name__ == "__main__":
    for path, text in generated().items():
        path.write_text(text, encoding="utf-8")
