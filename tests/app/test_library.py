import doctest
import re
from pathlib import Path

import pytest

import trialsift
from trialsift.indexer.engine.client import NDJSON
from trialsift.settings import Settings

NOTES = {
    "brand": "Tagrisso once daily",
    "generic": "osimertinib in non-small cell lung cancer",
    "code": "AZD9291 for brain metastases",
    "small": "lurbinectedin in small cell lung cancer",
    "words": "all criteria were met with the test kit",
    "other": "metformin for type 2 diabetes",
}


@pytest.fixture
def foreign(engine, alias):
    """Builds an index that trialsift knows nothing of, and returns a function that searches it."""

    def build(settings=None, **field):
        mappings = {"properties": {"note": {"type": "text", **field}}}
        engine.request("PUT", f"/{alias}", {"settings": settings or {}, "mappings": mappings}, timeout=300)
        lines = "".join(
            f'{{"index": {{"_id": "{key}"}}}}\n{{"note": "{note}"}}\n' for key, note in NOTES.items()
        )
        engine.request("POST", f"/{alias}/_bulk?refresh", lines.encode(), content_type=NDJSON)
        return lambda query: [
            hit["_id"]
            for hit in engine.request("POST", f"/{alias}/_search", {"query": query})["hits"]["hits"]
        ]

    return build


def test_the_examples_in_the_docs_run(engine, examples_alias, live_server, monkeypatch):
    monkeypatch.setenv("TRIALSIFT_URL", engine.url)
    monkeypatch.setenv("TRIALSIFT_INDEX", examples_alias)
    text = (Path(__file__).parents[2] / "docs" / "integrating.md").read_text()
    text = text.replace("http://localhost:8000", live_server).replace('"trials"', f'"{examples_alias}"')
    examples = doctest.DocTestParser().get_doctest(text.replace("```", ""), {}, "integrating.md", None, 0)
    failed, attempted = doctest.DocTestRunner(optionflags=doctest.NORMALIZE_WHITESPACE).run(examples)
    assert (failed, attempted > 10) == (0, True)


def test_the_clients_query_ranks_as_its_search_does(engine, examples_alias):
    with trialsift.Client(engine.url, examples_alias) as client:
        shown = client.search("NSCLC EGFR L858R", filters=trialsift.Filters.any_status()).hits
        body = {"query": client.expand("NSCLC EGFR L858R"), "sort": ["_score", "nct_id"], "size": len(shown)}
    direct = engine.request("POST", f"/{examples_alias}/_search", body)["hits"]["hits"]
    assert [hit["_id"] for hit in direct] == [hit.nct_id for hit in shown] != []


def test_another_index_is_searched_under_every_name_with_the_typed_one_first(foreign):
    search = foreign()
    typed, *others = search(trialsift.expand("Tagrisso", ["note"]))
    assert (typed, set(others)) == ("brand", {"generic", "code"})
    assert search(trialsift.expand("Tagrisso", ["note"], arm="raw")) == ["brand"]
    assert search(trialsift.expand("Tagrisso NSCLC", ["note"], operator="and")) == ["generic"]
    assert search(trialsift.expand("SCLC", ["note"])) == ["small"]
    assert search(trialsift.expand("HGFR", ["note"])) == []


def test_many_concepts_in_many_fields_stay_within_the_engines_limit(foreign):
    text = (
        "NSCLC SCLC AML CLL melanoma EGFR HER2 KRAS Tagrisso Keytruda Opdivo cisplatin paclitaxel metformin"
    )
    assert "other" in foreign()(trialsift.expand(text, ["note", *(f"field{n}" for n in range(11))]))


def test_fields_must_be_a_list():
    with pytest.raises(trialsift.TrialsiftError, match="in a list"):
        trialsift.expand("asthma", "title")


def test_the_export_leaves_out_ambiguous_names(cli):
    rules = [re.split(r"(?<!\\), ", rule) for rule in cli("export", "synonyms").stdout.splitlines()]
    names = {name for rule in rules for name in rule}
    assert any({"osimertinib", "tagrisso", "azd9291"} <= set(rule) for rule in rules)
    assert names.isdisjoint({"met", "kit", "all", "was", "ar", "adult"})


def test_no_exported_rule_leads_to_a_name_that_stands_inside_its_opposite(cli):
    rules = cli("export", "synonyms", "--kind", "disease").stdout.splitlines()
    opposites = (
        " non-small cell lung carcinoma, non-small cell lung cancer, non-hodgkin lymphoma, non-squamous nsclc"
    )
    for rule in rules:
        typed, _, targets = rule.rpartition(" => ")
        added = set(targets.split(", ")) - {typed}
        assert not any(
            f"non {name.replace('-', ' ')}," in f"{opposites.replace('-', ' ')}," for name in added
        )
    assert any(rule.startswith("small cell lung cancer => ") and "sclc" in rule for rule in rules)


def test_the_engine_loads_the_export_and_matches_with_it(cli, foreign, tmp_path):
    if Settings.from_environment().analyzer != "english":
        pytest.skip("this engine runs without the analysis module, which has synonym_graph")
    assert cli("export", "synonyms", tmp_path / "synonyms.txt").exit_code == 0
    rules = (tmp_path / "synonyms.txt").read_text(encoding="utf-8").splitlines()
    analysis = {
        "filter": {"medical": {"type": "synonym_graph", "synonyms": rules}},
        "analyzer": {"medical": {"tokenizer": "standard", "filter": ["lowercase", "medical"]}},
    }
    search = foreign({"analysis": analysis}, analyzer="standard", search_analyzer="medical")
    assert set(search({"match": {"note": "Tagrisso"}})) == {"brand", "generic", "code"}
    assert search({"match": {"note": "NSCLC"}}) == ["generic"]
    assert search({"match": {"note": "HGFR"}}) == []
    assert "generic" not in search({"match": {"note": "SCLC"}})
