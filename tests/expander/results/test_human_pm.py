import pytest

from trialsift.expander.filters.structured import Filters
from trialsift.expander.request import SearchRequest


def hits(searcher, q, **filters):
    return searcher.search(SearchRequest(q, filters=Filters(status="any", **filters), size=100)).hits


@pytest.mark.parametrize(
    "q", ["NSCLC EGFR L858R", "cancer", "breast cancer HER2-", "cancer KRAS G12C BRAF MSI-H"]
)
def test_the_engine_filters_exactly_the_flagged_trials(searcher, q):
    every = hits(searcher, q)
    flagged = [hit.nct_id for hit in every if hit.human_pm.flag]
    assert 0 < len(flagged) < len(every)
    assert [hit.nct_id for hit in hits(searcher, q, human_pm=True)] == flagged


def test_the_flag_depends_on_the_gene_asked_for(searcher):
    def verdict(q):
        return next(hit.human_pm for hit in hits(searcher, q) if hit.nct_id == "EXAMPLE-008")

    own, other = verdict("NSCLC ALK fusion"), verdict("NSCLC KRAS G12C")
    assert (own.flag, other.flag) == (True, False)
    assert own.probability > other.probability
    assert [(aspect.name, aspect.holds) for aspect in own.aspects] == [
        (name, True) for name in ("human", "cancer", "treatment", "gene")
    ]


def test_without_a_gene_in_the_query_it_names_the_trials_own(searcher):
    verdict = next(hit.human_pm for hit in hits(searcher, "NSCLC") if hit.nct_id == "EXAMPLE-008")
    assert verdict.flag
    assert "ALK" in verdict.genes


@pytest.mark.parametrize("q", ["type 2 diabetes", "type 2 diabetes EGFR mutation"])
def test_a_trial_that_is_not_about_cancer_is_never_flagged(searcher, q):
    found = [hit for hit in hits(searcher, q) if not hit.human_pm.aspects[1].holds]
    assert found
    assert not any(hit.human_pm.flag for hit in found)
