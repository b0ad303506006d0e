import pytest

from trialsift.model.tagger import Tagger


@pytest.fixture(scope="module")
def mention(vocabulary):
    """The mention that starts where `name` first stands in `text`."""
    tagger = Tagger(vocabulary)

    def find(text, name, typed=False):
        return next(m for m in tagger.tag(text, typed=typed) if m.start <= text.index(name) < m.end)

    return find


@pytest.mark.parametrize(
    ("text", "name", "is_over"),
    [
        ("She had breast cancer in 1998, treated with doxorubicin, in remission since", "breast", True),
        ("Prostate cancer in 2005", "Prostate", True),
        ("Melanoma, NED", "Melanoma", True),
        ("Melanoma excised in 2012 and ovarian cancer", "Melanoma", True),
        ("Melanoma excised in 2012 and ovarian cancer", "ovarian", False),
        ("Remote history of lymphoma", "lymphoma", True),
        ("AML, not in remission", "AML", False),
        ("AML in remission until May, now relapsed", "AML", False),
        ("Diagnosed with CLL in 2005", "CLL", False),
        ("Colon cancer resected in 2010, now metastatic", "Colon", False),
    ],
)
def test_a_disease_that_is_over(mention, text, name, is_over):
    assert ("resolved" in mention(text, name).context) == is_over
