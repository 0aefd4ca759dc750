import re
from pathlib import Path

from dipolebench.digests import PACKAGE

PAGE = Path(__file__).parents[1] / "docs" / "architecture.md"


def test_a_package_imports_only_those_listed_before_it_in_the_docs():
    table = PAGE.read_text(encoding="utf-8").partition("## The workflow")[0]
    order = [
        name
        for cell in re.findall(r"^\| (`.*?) \|", table, re.MULTILINE)
        for name in cell.strip("`").split("`, `")
    ]
    backwards = []
    for path in PACKAGE.rglob("*.py"):
        own = path.relative_to(PACKAGE).parts[0].removesuffix(".py")
        for other in re.findall(r"from dipolebench\.(\w+)", path.read_text(encoding="utf-8")):
            if order.index(other) > order.index(own):
                backwards.append(f"{path.name} in {own} imports {other}")
    assert not backwards
