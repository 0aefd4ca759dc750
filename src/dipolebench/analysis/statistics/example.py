"""The paper's Table 1: the SAI of the data sets that the example figures show."""

from collections.abc import Iterator, Sequence
from typing import Any

from dipolebench.analysis.statistics.scores import Scores

COLUMNS = ("method", "told_n_sources", "configuration", "snr_db", "location", "search_size_mm", "sai")


def example_rows(scores: Scores, configuration: str, snrs: Sequence[float]) -> Iterator[dict[str, Any]]:
    for snr in snrs:
        for method in scores.methods:
            for size in scores.sizes_mm.tolist():
                sai = float(scores.data_sets("sai", method, [configuration], [snr], size)[0, 0])
                yield dict(
                    zip(COLUMNS, (method, scores.told[method], configuration, snr, 0, size, sai), strict=True)
                )
