import re

from dipolebench.head import atlas
from dipolebench.methods.interface import registry
from dipolebench.report.references import cited


def test_each_work_is_told_from_the_same_authors_others():
    assert [
        work[:30] for work in cited("as Pascual-Marqui (2007) and Dale et al. 2000, but not Wipf 1990")
    ] == [
        "Dale AM, Liu AK, Fischl BR, Bu",
        "Pascual-Marqui RD (2007). Disc",
    ]


def test_every_method_and_atlas_names_a_work_that_is_listed():
    for name in registry.built_in():
        assert cited(registry.load(name).__doc__), name
    for text in (*map(registry.meaning_of, registry.built_in()), atlas.AAL, atlas.OWN):
        assert len(cited(text)) == len(re.findall(r"\b(?:19|20)\d\d\b", text)), text
