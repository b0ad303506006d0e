"""No query within the limits is refused. OpenSearch allows 1,024 clauses, and Elasticsearch no fewer."""

from random import Random

import pytest

from trialsift.expander.expansion.arms import ARMS
from trialsift.expander.filters.structured import Filters
from trialsift.expander.ranking.compile import MOST_OPERATORS
from trialsift.expander.request import SearchRequest
from trialsift.model.query import MAX_QUERY_CHARACTERS

OPENINGS = ["", "61F with metastatic lung adenocarcinoma. ", "Boy of 9 with fever and a rash. ", "AML. "]
CHANGES = ["", " V600E", " G12C", " exon 19 deletion", " amplification", " fusion", " loss", " negative"]
FRAMES = ["{}.", "History of {}.", "No {}.", "Progressed on {}.", "We recommend {}.", "{},"]
EVERY_FILTER = Filters(phases=("PHASE2",), countries=("France",), human_pm=True)


@pytest.fixture(scope="module")
def names(vocabulary):
    by_kind = {}
    for concept in vocabulary:
        by_kind.setdefault(concept.kind, []).append(concept.name)
    by_kind["driver"] = ["EGFR", "KRAS", "BRAF", "ALK", "RET", "MET", "ERBB2", "PIK3CA", "FGFR2", "NTRK1"]
    return by_kind


def ask_in_every_way(searcher, text):
    text = text[:MAX_QUERY_CHARACTERS]
    raw, synonyms, expanded = (SearchRequest(text, arm, size=1) for arm in ARMS.values())
    found = searcher.search(expanded).total
    searcher.search(SearchRequest(text, filters=EVERY_FILTER, size=1, facets=True))
    # An interleaving counts what either of two arms finds, in one query.
    for other in (raw, synonyms):
        assert searcher.search(other, found_by=[other.arm, expanded.arm]).total >= found
    return found


@pytest.mark.parametrize("seed", range(4))
def test_a_panel_of_500_genes_is_searched(searcher, names, seed):
    random, opening = Random(seed), OPENINGS[seed % len(OPENINGS)]
    genes = random.sample(names["driver"], 8) + random.sample(names["gene"], 492)
    assert ask_in_every_way(searcher, opening + ", ".join(gene + random.choice(CHANGES) for gene in genes))


@pytest.mark.parametrize("length", [30, 120, 900])
@pytest.mark.parametrize("opening", OPENINGS)
def test_a_note_of_any_length_is_searched(searcher, names, opening, length):
    random = Random(f"{opening}{length}")
    kinds = random.choices(list(names), k=length)
    sentences = (random.choice(FRAMES).format(random.choice(names[kind])) for kind in kinds)
    ask_in_every_way(searcher, opening + " ".join(sentences))


@pytest.mark.parametrize(
    "text",
    [
        "肺癌" * 5000,
        "melanoma " + "a-b-c-d-e-f-" * 1500,
        "melanoma " + "/".join(f"w{n}" for n in range(3000)),
        "lung cancer EGFR L858R KRAS G12C BRAF V600E MET exon 14 ERBB2 V777L zzz "
        + " ".join(f"-word{n}" for n in range(MOST_OPERATORS)),
    ],
    ids=["another script", "hyphens", "slashes", "operators"],
)
def test_words_that_the_engine_splits_are_searched(searcher, text):
    ask_in_every_way(searcher, text)


def test_the_long_note_with_a_report_is_searched(searcher, shared):
    assert ask_in_every_way(searcher, (shared / "patients/notes/note-long-with-ngs.txt").read_text())
