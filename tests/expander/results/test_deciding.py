from trialsift.expander.results.deciding import deciding_items
from trialsift.indexer.generations.generation import packaged_vocabulary
from trialsift.model.eligibility.checklist import Checklist, Item


def deciding(*items):
    return [
        item.text for item in deciding_items(Checklist(None, 0, 0, 0, list(items)), packaged_vocabulary())
    ]


def test_failures_come_first_and_routine_criteria_are_left_out():
    assert deciding(
        Item("EGFR mutation", "inclusion", "passes", "", id="gene:EGFR"),
        Item("Consent", "inclusion", "unknown", ""),
        Item("Platelets", "inclusion", "unknown", "", id="platelets"),
        Item("MET amplification", "inclusion", "unknown", "", id="gene:MET"),
        Item("ECOG 0", "inclusion", "fails", "", id="ecog"),
    ) == ["ECOG 0", "MET amplification", "EGFR mutation"]


def test_a_line_comes_with_those_that_give_it_its_meaning():
    assert deciding(
        Item("Prior treatment with:", "exclusion", "unknown", "", kind="heading"),
        Item("either of", "exclusion", "fails", "", parent=0),
        Item("osimertinib", "exclusion", "unknown", "", kind="detail", parent=1),
        Item("afatinib", "exclusion", "unknown", "", kind="detail", parent=1),
    ) == ["Prior treatment with: … either of osimertinib; afatinib"]
