"""Recommended conditions, over a registry just large enough to have neighbours."""

import pytest
from conftest import fresh_alias

from trialsift.commands.job_options import default_options
from trialsift.expander.expansion.arms import ARMS
from trialsift.expander.expansion.conditions import LEAST_TRIALS
from trialsift.expander.experiments.attribution import added_by
from trialsift.expander.request import SearchRequest
from trialsift.expander.search import Searcher
from trialsift.indexer.loading.jobs import rebuild
from trialsift.model.query import Edits
from trialsift.model.trial import Trial
from trialsift.webui.application import WebSettings, create_app

NOTE = (
    "A 43-year-old woman comes to the clinic with hair loss over the last four months. "
    "She also reports fatigue, constipation, weight gain, a hoarse voice and cold intolerance. "
    "On examination she is slow to answer and has dry skin."
)
SUMMARIES = {
    "Hypothyroidism": "Fatigue, weight gain, constipation, cold intolerance, dry skin and a hoarse voice.",
    "Alopecia": "Minoxidil is applied to the scalp against hair loss.",
    "Asthma": "An inhaler is tested against wheezing.",
    "Gout": "A tablet is tested against swollen joints.",
}
TRIALS = [
    *(
        Trial(f"{name}-{n}", f"A study of {name}", conditions=[name], summary=summary + " Visit." * n)
        for name, summary in SUMMARIES.items()
        for n in range(12 if name == "Hypothyroidism" else LEAST_TRIALS // 3)
    ),
    Trial("THIN", "Levothyroxine in hypothyroidism"),
    Trial("RARE", "Pendred syndrome and hypothyroidism", conditions=["Pendred syndrome", "Hypothyroidism"]),
    Trial("WORDS", "Zorbulimod for a numb chin", summary="Zorbulimod may help a numb chin in a beekeeper."),
]


@pytest.fixture(scope="module")
def registry(engine):
    with fresh_alias(engine) as alias:
        rebuild(engine, alias, TRIALS, default_options())
        yield Searcher(engine, alias)


def hits(searcher, q, **options):
    return {hit.nct_id: hit for hit in searcher.search(SearchRequest(q, size=300, **options)).hits}


def test_all_findings_point_to_the_likely_condition_which_is_no_diagnosis(registry):
    client = create_app(registry, WebSettings()).test_client()
    reply = client.post("/api/search", json={"q": NOTE}).json
    likeliest = reply["expansion"]["conditions"][0]
    assert (likeliest["name"], likeliest["source"]) == ("Hypothyroidism", "collaborative filtering")
    assert reply["expansion"]["diagnosis"] != likeliest["id"]
    assert reply["expansion"]["recommended"] == []
    assert reply["hits"][0]["nct_id"].startswith("Hypothyroidism")


def test_a_trial_that_only_the_condition_brings_is_a_hit_and_marked(registry):
    found = hits(registry, NOTE)
    assert found["THIN"].recommended_for == ["Hypothyroidism"]
    assert found["Alopecia-0"].recommended_for == []
    assert "THIN" not in hits(registry, NOTE, arm=ARMS["synonyms"])


def test_a_recommended_condition_can_be_removed(registry):
    removed = frozenset(one.id for one in registry.expand(NOTE).added("conditions"))
    assert "THIN" not in hits(registry, NOTE, edits=Edits(removed))


def test_a_query_with_few_hits_finds_the_neighbouring_trials(registry):
    assert list(hits(registry, "Pendred syndrome", arm=ARMS["synonyms"])) == ["RARE"]
    first, *others = hits(registry, "Pendred syndrome").values()
    assert first.nct_id == "RARE"
    assert {tuple(hit.recommended_for) for hit in others} == {("Hypothyroidism",)}


def test_a_plain_diagnosis_with_many_trials_is_offered_no_other(registry):
    assert registry.expand("asthma").added("conditions") == []


def test_the_words_find_a_trial_however_the_note_was_read(registry):
    note = (
        "This beekeeper has melanoma, and was sent to us because of a numb chin that began in the spring "
        "and has not gone away since. He asks whether zorbulimod could be had anywhere near his home."
    )
    assert "WORDS" in list(hits(registry, note))[:3]


def test_a_trial_in_the_notes_own_words_was_not_found_by_expansion(registry):
    found = hits(registry, NOTE)
    assert not found["Hypothyroidism-0"].only_by_expansion
    assert not found["Alopecia-0"].only_by_expansion
    assert found["THIN"].only_by_expansion


def test_an_addition_is_credited_only_if_it_made_the_difference(registry):
    request = SearchRequest(NOTE, size=300)
    results = registry.search(request)
    credits = dict(zip(hits(registry, NOTE), added_by(registry, request, results), strict=True))
    assert credits["THIN"] == ["Hypothyroidism (collaborative filtering)"]
    without = list(
        hits(registry, NOTE, edits=Edits(frozenset(one.id for one in results.expansion.added("conditions"))))
    )
    unmoved = [one for rank, one in enumerate(credits, 1) if one in without[:rank]]
    assert unmoved
    assert not any(credits[one] for one in unmoved)
