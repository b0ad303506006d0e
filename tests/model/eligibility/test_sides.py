import pytest
from hypothesis import given
from hypothesis import strategies as st

from trialsift.model.eligibility.sides import outline_criteria, sides_of


def split_criteria(text):
    return sides_of(outline_criteria(text), text)


@pytest.mark.parametrize(
    ("inclusion", "exclusion"),
    [
        ("Inclusion Criteria:", "Exclusion Criteria:"),
        ("- INCLUSION CRITERIA:", "- EXCLUSION CRITERIA:"),
        ("Key inclusion criteria", "Key exclusion criteria"),
        ("[Inclusion Criteria]", "[Exclusion Criteria]"),
        ("**Inclusion Criteria**", "<Exclusion Criteria>"),
        ("Inclusion", "Exclusions"),
    ],
)
def test_plain_headings_divide_the_criteria(inclusion, exclusion):
    assert split_criteria(f"{inclusion}\n\n- adult\n\n{exclusion}\n\n- pregnant") == ("- adult", "- pregnant")


@pytest.mark.parametrize(
    "heading",
    [
        "Non-inclusion criteria:",
        "Criteria for exclusion",
        "5.3 Exclusion Criteria (Part A)",
        "Additional exclusion criteria for the MRI study:",
        "The main exclusion criteria include but are not limited to the following:",
        "Participants are excluded from the study if any of the following criteria apply:",
    ],
)
def test_other_headings_open_the_exclusions(heading):
    inclusion, exclusion = split_criteria(f"- adult\n{heading}\n- pregnant")
    assert inclusion == "- adult"
    assert exclusion.endswith("- pregnant")


def test_text_without_headings_is_all_inclusion():
    assert split_criteria("- adult\n- no prior therapy") == ("- adult\n- no prior therapy", "")


def test_each_cohort_keeps_its_sides_and_its_name():
    text = (
        "Cohort A Inclusion Criteria:\n- melanoma\nCohort A Exclusion Criteria:\n- uveal\n"
        "Inclusion Criteria for Cohort B:\n- glioma\nExclusion Criteria for Cohort B:\n- seizures"
    )
    assert split_criteria(text) == (
        "Cohort A Inclusion Criteria:\n- melanoma\nInclusion Criteria for Cohort B:\n- glioma",
        "Cohort A Exclusion Criteria:\n- uveal\nExclusion Criteria for Cohort B:\n- seizures",
    )


@pytest.mark.parametrize(
    "criterion",
    [
        "- Does not meet the inclusion criteria",
        "- Other protocol-defined inclusion criteria may apply",
        "- Surgery within 4 weeks before inclusion",
        "- Retinal vein occlusion",
        "Note: other inclusion/exclusion criteria apply.",
    ],
)
def test_a_criterion_that_speaks_of_criteria_stays_on_its_side(criterion):
    text = f"Inclusion Criteria:\n- adult\nExclusion Criteria:\n{criterion}\n- pregnant"
    assert split_criteria(text) == ("- adult", f"{criterion}\n- pregnant")


def test_headings_are_found_in_text_that_lost_its_line_breaks():
    inclusion, exclusion = split_criteria(
        "Inclusion Criteria: adults with asthma. Exclusion Criteria: smokers"
    )
    assert inclusion.endswith("adults with asthma.")
    assert exclusion.endswith("smokers")


def test_a_nested_list_of_exclusions_keeps_its_side_and_still_bars(conflicts):
    text = "- adult\n- Patients with any of the following are excluded:\n  - uveal melanoma\n- ECOG 0-1"
    assert split_criteria(text) == (text, "")
    assert [one.sentence for one in conflicts("uveal melanoma, ECOG 1", criteria=text)] == ["uveal melanoma"]


LINES = st.sampled_from(["Inclusion Criteria:", "Exclusion criteria", "Part 2 Exclusion Criteria:", "", "  "])


@given(st.lists(LINES | st.integers(0, 99).map("- item{}".format)))
def test_no_criterion_is_lost_or_doubled(lines):
    kept = "\n".join(split_criteria("\n".join(lines))).splitlines()
    assert sorted(line for line in kept if "item" in line) == sorted(line for line in lines if "item" in line)


@pytest.mark.parametrize(
    "exclusions",
    [
        "Exclusion Criteria:\n- Exclusion criteria include pregnancy",
        "The exclusion criteria were pregnancy, sepsis and dementia.",
        "Exclusion criteria: (i) pregnancy, (ii) sepsis",
        "General Exclusion Criteria highlights:\n- pregnancy",
    ],
)
def test_criteria_on_a_headings_line_are_criteria(exclusions):
    text = f"- adult\n{exclusions}"
    [line] = [line for line in outline_criteria(text) if "pregnancy" in text[line.start : line.end]]
    assert (line.side, line.is_heading) == ("exclusion", False)
