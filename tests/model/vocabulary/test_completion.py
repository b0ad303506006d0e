import pytest
from hypothesis import given
from hypothesis import strategies as st

from trialsift.model.vocabulary.completion import complete


@pytest.mark.parametrize(
    ("prefix", "text", "name"),
    [
        ("Tagri", "Tagrisso", "Osimertinib"),
        ("azd92", "AZD9291", "Osimertinib"),
        ("pem", "Pembrolizumab", "Pembrolizumab"),
        ("nsc", "NSCLC", "Non-small cell lung cancer"),
        ("non sm", "Non-small cell lung cancer", "Non-small cell lung cancer"),
        ("kras g", "KRAS G12C", "KRAS G12C"),
        ("met", "MET", "MET"),
        ("myxofibrosa", "Myxofibrosarcoma", "Myxofibrosarcoma"),
    ],
)
def test_the_most_wanted_comes_first(vocabulary, prefix, text, name):
    first = complete(prefix, vocabulary)[0]
    assert (first.text, first.name) == (text, name)


def test_a_word_inside_a_well_known_name_counts(vocabulary):
    assert "Non-small cell lung cancer" in [one.name for one in complete("lung", vocabulary)]


@pytest.mark.parametrize("prefix", ["", "b", " - ", "zzzzqq", "informed cons"])
def test_nothing_worth_offering(vocabulary, prefix):
    assert complete(prefix, vocabulary) == []


@given(prefix=st.text("abcelmrs 12-é", max_size=4), size=st.integers(0, 10))
def test_each_concept_is_offered_once(vocabulary, prefix, size):
    ids = [one.id for one in complete(prefix, vocabulary, size)]
    assert len(set(ids)) == len(ids) <= size
