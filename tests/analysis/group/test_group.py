import itertools

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from dipolebench.analysis.group import accuracy, outcomes
from dipolebench.analysis.group.truth import true_positions
from dipolebench.errors import InputError
from dipolebench.report.group import _regions

ORIGIN = [0.0, 0.0, 50.0]


def source(position, region="a", latency_s=0.1, radius=5.0):
    place = {
        f"{frame}_{axis}_mm": v for frame in ("head", "mni") for axis, v in zip("xyz", position, strict=True)
    }
    return place | {"radius95_mm": radius, "region": region, "latency_s": latency_s}


def outcome(recording, sources, method="sbl", condition="c", tmin=None, **others):
    return {
        "recording": recording,
        "condition": condition,
        "method": {"name": method, "sensors": "all"},
        "arguments": {"tmin": tmin, "tmax": None, "band": None, "activity": "evoked"},
        "sources": sources,
        "p_value": 0.001,
    } | others


def joined(found, truth=(ORIGIN,), **wildcards):
    design = {"entry": "e", "truth": truth, "frame": "head"}
    return outcomes.joined(
        found, {e["recording"]: design | {"wildcards": wildcards.get(e["recording"], {})} for e in found}
    )


points = st.lists(st.lists(st.integers(-80, 80), min_size=3, max_size=3), min_size=1, max_size=4)


@settings(max_examples=40, derandomize=True, deadline=None)
@given(points, points)
def test_errors_are_the_best_pairing_with_as_many_of_the_largest_sources(truth, found):
    errors = accuracy.errors_mm(joined([outcome("r", list(map(source, found)))], truth)[0])
    used = np.array(found[: len(truth)])
    pairings = (
        np.linalg.norm(np.array(p) - used, axis=1).sum() for p in itertools.permutations(truth, len(used))
    )
    assert np.nansum(errors) == pytest.approx(min(pairings))
    assert np.isnan(errors).sum() == len(truth) - len(used)


def test_methods_are_ranked_with_the_intervals_of_a_t_test_over_subjects():
    gaps = {"far": np.array([[9, 11], [14, 18], [20, 30]]), "near": np.array([[2, 4], [5, 5], [9, 7]])}
    found = [
        outcome(f"s{i}", [source([gaps[method][i, j], 0, 50])], method, f"c{j}")
        for i, j, method in itertools.product(range(3), range(2), gaps)
    ]
    near, far = accuracy.ranking(joined(found))
    assert (near["method"], near["n"], near["unit"]) == ("near", 3, "subject")
    means = {method: values.mean(axis=1) for method, values in gaps.items()}
    assert far["ci_high"] == pytest.approx(stats.ttest_1samp(means["far"], 0).confidence_interval().high)
    paired = stats.ttest_rel(means["far"], means["near"]).confidence_interval()
    assert (far["behind_ci_low"], far["behind_ci_high"]) == pytest.approx(tuple(paired))


def test_a_method_gains_nothing_by_failing_and_a_bad_file_counts_against_none():
    found = [
        outcome("easy", [source(ORIGIN)], "shy"),
        outcome("easy", [source([10, 0, 50])], "steady"),
        outcome("hard", [], "shy", error="no"),
        outcome("hard", [source([30, 0, 50])], "steady"),
        *(outcome("bad", [], method, error="unreadable") for method in ("shy", "steady")),
    ]
    group = joined(found)
    ranked = [(row["method"], row["mean_error_mm"], row["missed"]) for row in accuracy.ranking(group)]
    assert ranked == [("steady", 20, 0), ("shy", 50, 1)]
    assert outcomes.failures(group) == [("hard (shy)", "no"), ("bad", "unreadable")]


def test_a_region_counts_a_subject_once_and_only_with_a_response():
    wildcards = {name: {"subject": name[0], "run": name[1]} for name in ("a1", "a2", "b1", "c1")}
    found = [
        outcome("a1", [source(ORIGIN, "x"), source(ORIGIN, "y", 0.3)]),
        outcome("a2", [source(ORIGIN, "y", 0.2)]),
        outcome("b1", [source(ORIGIN, region, radius=np.nan) for region in "yyyz"]),
        outcome("c1", [source(ORIGIN, "x")], p_value=0.4),
    ]
    group = joined(found, None, **wildcards)
    assert {each["label"] for each in group} == {"c"}
    latencies = [(region, sorted(s["latency_s"] for s in own)) for region, own in _regions(group)]
    assert latencies == [("y", [0.1, 0.2]), ("x", [0.1])]


def test_sessions_and_windows_are_not_pooled():
    wildcards = {name: {"subject": "1", "session": name} for name in ("pre", "post")}
    sessions = joined([outcome(name, []) for name in wildcards], None, **wildcards)
    assert [each["label"] for each in sessions] == ["c, session pre", "c, session post"]
    windows = joined([outcome("a", []), outcome("b", [], tmin=0.3)], None)
    assert [each["label"] for each in windows] == ["c, start to end ms", "c, 300 to end ms"]


@pytest.mark.parametrize(
    "text",
    [
        "subject,x,y,z\n01,-1.5,2,30\n02,4,5,6\n",
        "\ufeffsep=;\r\nSubject;Z (mm);Y (mm);X (mm)\r\n1;30;2;\N{MINUS SIGN}1,5\r\n;;;\r\n2;6;5;4\r\n",
        "Sites, by MRI\n\nsubject\thead_x_mm\thead_y_mm\thead_z_mm\tmni_x_mm\nsub-01\t-1.5\t2\t30\t9\n",
        "x  y  z\n-1.5  2  30\n",
    ],
)
def test_a_table_of_true_positions_is_read_as_it_was_saved(tmp_path, text):
    (tmp_path / "t.csv").write_text(text, encoding="utf-8")
    assert true_positions(str(tmp_path / "t.csv"), "head", {"subject": ["01"]}) == [[-1.5, 2, 30]]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("x,y,z\n0.06,0,0.02\n", "metres"),
        ("x,y,z\n1,,3\n", "not a number"),
        ("x,y,z\n1,5,2,5,3,5\n", "more cells"),
        ("x (cm),y (cm),z (cm)\n1,2,3\n", "head_x_mm"),
        ("mni_x_mm,mni_y_mm,mni_z_mm\n1,2,3\n", "head_x_mm"),
        ("subject,x,y,z\n01,1,2,3\n,4,5,6\n", "needs a value"),
        ("x,y,z\n", "no row"),
        ("", "header"),
    ],
)
def test_a_doubtful_table_of_true_positions_is_refused(tmp_path, text, message):
    (tmp_path / "t.csv").write_text(text, encoding="utf-8")
    with pytest.raises(InputError, match=message):
        true_positions(str(tmp_path / "t.csv"), "head", {"subject": ["01"]})
