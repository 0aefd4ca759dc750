import math

import pandas as pd

from dipolebench.analysis.csv_files import write_table


def test_text_stays_text_and_numbers_stay_numbers(tmp_path):
    texts = ["=1+1", "@sum", "-x", 'a, "b"\nc', "größe"]
    numbers = [-0.5, math.nan, 1.234567e-30, math.inf, -0.0]
    rows = ({"text": text, "number": number} for text, number in zip(texts, numbers, strict=True))
    write_table(tmp_path / "t.csv", ["text", "number"], rows)
    table = pd.read_csv(tmp_path / "t.csv")
    assert table["text"].tolist() == ["'=1+1", "'@sum", "'-x", 'a, "b"\nc', "größe"]
    pd.testing.assert_series_equal(table["number"], pd.Series(numbers, name="number"), atol=0)
