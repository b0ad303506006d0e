"""A pattern that first looks at how a word opens must find all that it would find without."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from trialsift.model.text import quantities
from trialsift.model.text.quantities import QUANTITY
from trialsift.model.text.staging import TNM

_COMPARATORS = (quantities._AT_LEAST, quantities._AT_MOST, quantities._LESS, quantities._MORE)


@pytest.mark.parametrize("comparator", [*_COMPARATORS, quantities._WITHIN, "between|grades?|class"])
@given(st.data())
def test_a_quantity_opens_with_any_comparator(comparator, data):
    words = data.draw(st.from_regex(comparator, fullmatch=True))
    assert re.fullmatch(QUANTITY, f"{words} 3")


@pytest.mark.parametrize("written", ["twelve", ".5", "g3", "nyha iii", "nyha iv", "nyha i"])
def test_a_quantity_opens_with_any_number(written):
    assert re.search(QUANTITY, written)[0] == written.removeprefix("nyha ")


@pytest.mark.parametrize("written", ["ypt1n0", "rtxnx", "tis n0", "tany n+", "n+ m0", "nany m1", "cm1", "m0"])
def test_tnm_opens_with_any_category(written):
    assert re.fullmatch(TNM, written)
