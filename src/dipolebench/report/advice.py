"""Which method to use, in the words that every section shares."""

from collections.abc import Sequence

from dipolebench.analysis.labels import TOLD_NOTE, method_label
from dipolebench.analysis.statistics.advice import advise
from dipolebench.arrays import Array

TOLD = f"{TOLD_NOTE}: such a method is the best only if all were told."


def advice_cell(methods: Sequence[str], told_n_sources: Sequence[bool], sai: Array, recall: Array) -> str:
    """The scores are (methods, data sets)."""
    advice, labels = advise(sai, recall, told_n_sources), list(map(method_label, methods, told_n_sources))
    best, numbers = labels[advice.best], f"SAI {advice.sai:.2f}, recall\xa0{advice.recall:.2f}"
    lines = [best, numbers] if advice.is_good else ["none is good", f"best: {best}", numbers]
    if advice.level:
        lines.append(f"level: {', '.join(labels[i] for i in advice.level)}")
    return "\n".join(lines)
