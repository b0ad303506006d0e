import pytest

from trialsift.model.errors import InputError
from trialsift.model.vocabulary.build.rows import read_rows


def synonyms(cell):
    [row] = read_rows(["kind\tname\tsynonyms", f"term\tGraft\t{cell}"], "ours.tsv")
    return row.synonyms


def test_a_synonym_can_offer_choices():
    assert synonyms("{renal;kidney} {;donor} graft|x{1}") == [
        *("renal graft", "renal donor graft", "kidney graft", "kidney donor graft"),
        "x{1}",
    ]


def test_too_many_choices_are_refused():
    with pytest.raises(InputError, match=r"line 2: .* over 200 wordings"):
        synonyms("{a;b}" * 50)
