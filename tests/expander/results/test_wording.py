import pytest

from trialsift.expander.results import wording


@pytest.mark.parametrize(
    ("date", "words"), [("2026-03-05", "5 Mar 2026"), ("2026-03", "Mar 2026"), ("2026", "2026"), ("", "")]
)
def test_a_date_is_shown_as_exactly_as_it_was_given(date, words):
    assert wording.day(date) == words


@pytest.mark.parametrize(
    ("lowest", "highest", "words"),
    [
        (18, None, "18 years and older"),
        (1, 17, "1 year to 17 years"),
        (28 / 365.25, 1.5, "4 weeks to 18 months"),
        (None, 3 / 365.25, "Up to 3 days"),
        (0, 0.5, "Up to 6 months"),
        (None, None, "No age limit given"),
    ],
)
def test_age_limits_are_shown_in_their_own_unit(lowest, highest, words):
    assert wording.age_range(lowest, highest) == words


@pytest.mark.parametrize(
    ("codes", "words"),
    [(["PHASE1", "PHASE2"], "Phase 1/2"), (["EARLY_PHASE1"], "Early phase 1"), (["NA"], "")],
)
def test_phases(codes, words):
    assert wording.phases(codes) == words
