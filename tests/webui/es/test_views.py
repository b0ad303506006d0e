"""The endpoint, as the official client and curl use it."""

import json
import subprocess

import pytest
from elasticsearch import BadRequestError, Elasticsearch, NotFoundError

from trialsift.indexer.generations.generation import Generation
from trialsift.model.recommenders import Recommender
from trialsift.model.trial import Trial
from trialsift.webui.application import WebSettings, create_app

ONLY_AZD9291, ONLY_MESYLATE = "EXAMPLE-003", "EXAMPLE-004"
FIELDS = ["title^2", "conditions", "summary", "interventions.name", "inclusion"]


@pytest.fixture(scope="module")
def find(es, examples_alias):
    def find(query, arm="expanded"):
        reply = es.options(headers={"X-Trialsift-Arm": arm}).search(
            index=examples_alias, query=query, size=100
        )
        return {hit["_id"]: hit["_score"] for hit in reply["hits"]["hits"]}

    return find


def three_ways(text, field, operator="or", **options):
    return [
        {"match": {field: {"query": text, "operator": operator, **options}}},
        {"multi_match": {"query": text, "fields": [field], "operator": operator, **options}},
        {"simple_query_string": {"query": text, "fields": [field], "default_operator": operator, **options}},
    ]


def words(text, operator="or"):
    return {"simple_query_string": {"query": text, "fields": FIELDS, "default_operator": operator}}


def test_tagrisso_finds_osimertinib_trials_with_a_filter_and_an_aggregation(es, examples_alias):
    reply = es.search(
        index=examples_alias,
        query={
            "bool": {
                "must": {"multi_match": {"query": "Tagrisso"}},
                "filter": {"term": {"status": "RECRUITING"}},
            }
        },
        aggs={"statuses": {"terms": {"field": "status"}}},
    )
    assert {ONLY_AZD9291, ONLY_MESYLATE} <= {hit["_id"] for hit in reply["hits"]["hits"]}
    total = reply["hits"]["total"]["value"]
    assert reply["aggregations"]["statuses"]["buckets"] == [{"key": "RECRUITING", "doc_count": total}]


@pytest.mark.parametrize("operator", ["or", "and"])
@pytest.mark.parametrize("text", ["Tagrisso", "Tagrisso NSCLC", "lung cancer after Tagrisso"])
def test_the_three_clauses_are_expanded_alike(find, text, operator):
    first, *others = [set(find(query)) for query in three_ways(text, "official_title", operator)]
    assert others == [first, first]
    assert first >= set(find(three_ways(text, "official_title", operator)[0], "raw"))


def test_synonyms_widen_and_recommended_terms_only_reorder(find, searcher, monkeypatch):
    # Sixty trials are too few to fit a recommender to.
    lung, drug = (searcher.expand(name).query.concepts[0].id for name in ("NSCLC", "pembrolizumab"))
    monkeypatch.setattr(Generation, "recommender", lambda *_: Recommender("given", {lung: {drug: 1.0}}))
    raw, synonyms, expanded = (find(words("NSCLC"), arm) for arm in ("raw", "synonyms", "expanded"))
    assert set(raw) < set(synonyms) == set(expanded)
    with_drug = set(find({"match": {"interventions.name": "pembrolizumab"}}))
    assert (
        {trial for trial in expanded if expanded[trial] > synonyms[trial]}
        >= with_drug & set(expanded)
        != set()
    )
    assert with_drug - set(expanded)


def test_only_the_named_fields_are_widened(find):
    assert ONLY_AZD9291 in find({"match": {"interventions.name": "Tagrisso"}})
    assert find({"match": {"conditions": "Tagrisso"}}) == {}


def test_a_marker_that_is_only_ruled_out_is_not_added(find):
    assert "EXAMPLE-028" not in find({"multi_match": {"query": "MSIH"}})
    assert "EXAMPLE-028" in find({"match": {"exclusion": "MSIH"}})


@pytest.mark.parametrize("options", [{"operator": "and"}, {"minimum_should_match": 2}])
def test_the_other_words_are_still_required(find, options):
    for query in three_ways("Tagrisso zeppelin", "interventions.name", **options):
        assert find(query) == {}
    for query in three_ways("Tagrisso mesylate", "interventions.name", **options):
        assert set(find(query)) == {ONLY_MESYLATE}


def test_the_operators_of_a_query_string_keep_their_meaning(find):
    drug, salt = set(find(words("Tagrisso|zeppelin"))), set(find(words("mesylate"), "raw"))
    assert {ONLY_AZD9291, ONLY_MESYLATE} <= drug
    assert set(find(words("Tagrisso +mesylate"))) == drug & salt
    assert set(find(words("Tagrisso -mesylate", "and"))) == drug - salt
    for literal in ('"Tagrisso"', "Tagrisso*", "-Tagrisso", "-(Tagrisso zeppelin)"):
        assert find(words(literal)) == find(words(literal), "raw")


@pytest.mark.parametrize(
    "body",
    [
        {"query": {"bool": {"filter": words("Tagrisso")}}},
        {"query": {"bool": {"must_not": [{"bool": {"must": words("Tagrisso")}}]}}},
        {"query": {"constant_score": {"filter": words("NSCLC")}}},
        {"query": {"function_score": {"functions": [{"filter": words("NSCLC"), "weight": 2}]}}},
        {"query": {"match": {"status": "RECRUITING"}}, "sort": [{"nct_id": "desc"}], "from": 3, "size": 4},
        {"query": {"match_phrase": {"title": "lung cancer"}}, "highlight": {"fields": {"title": {}}}},
        {
            "post_filter": words("NSCLC"),
            "sort": ["nct_id"],
            "search_after": ["EXAMPLE-002"],
            "_source": ["title"],
        },
        {
            "size": 0,
            "aggs": {"lung": {"filter": words("NSCLC"), "aggs": {"n": {"terms": {"field": "phases"}}}}},
        },
        {"size": 0, "aggs": {"each": {"filters": {"filters": {"lung": words("NSCLC")}}}}},
    ],
)
def test_all_else_gets_the_engines_own_reply(es, engine, examples_alias, body):
    direct = engine.request("POST", f"/{examples_alias}/_search", body)
    assert es.search(index=examples_alias, body=body).body | {"took": 0} == direct | {"took": 0}


def test_boost_and_name_apply_to_the_whole_expanded_clause(es, find):
    plain = find({"multi_match": {"query": "Tagrisso"}})
    hits = es.search(query={"multi_match": {"query": "Tagrisso", "boost": 3, "_name": "drug"}})["hits"][
        "hits"
    ]
    assert {hit["_id"]: hit["_score"] / 3 for hit in hits} == pytest.approx(plain, rel=1e-4)
    assert all(hit["matched_queries"] == ["drug"] for hit in hits)


@pytest.mark.parametrize(
    "query", [{"multi_match": {"query": "Tagrisso"}}, {"trialsift": {"query": "Tagrisso"}}]
)
def test_other_names_are_highlighted(es, query):
    hits = es.search(query=query, highlight={"fields": {"interventions.name": {}}})["hits"]["hits"]
    marked = {hit["_id"]: hit.get("highlight") for hit in hits}
    assert marked[ONLY_AZD9291] == {"interventions.name": ["<em>AZD9291</em>"]}


def test_the_explicit_clause_takes_options(find, searcher):
    [drug] = searcher.expand("Tagrisso").query.concepts
    assert ONLY_AZD9291 in find({"trialsift": {"query": "Tagrisso"}})
    assert ONLY_AZD9291 not in find({"trialsift": {"query": "Tagrisso", "arm": "raw"}})
    assert ONLY_AZD9291 not in find({"trialsift": {"query": "Tagrisso", "remove": [drug.id]}})
    everyone = set(find({"trialsift": {"query": "58F NSCLC EGFR"}}))
    assert everyone - set(find({"trialsift": {"query": "58F NSCLC EGFR", "patient": True}})) >= {
        "EXAMPLE-010"
    }
    assert set() < set(find({"trialsift": {"query": "58F NSCLC EGFR", "human_pm": True}})) < everyone


def test_count_and_msearch_agree_with_search(es, find, examples_alias):
    query = words("Tagrisso")
    expected = len(find(query))
    assert es.count(index=examples_alias, query=query)["count"] == expected
    searches = [{}, {"query": query}, {"index": "other"}, {}, {"index": [examples_alias]}, {"size": 0}]
    first, missing, last = es.msearch(index=examples_alias, searches=searches)["responses"]
    assert (first["hits"]["total"]["value"], last["hits"]["total"]["value"]) == (expected, 60)
    assert (missing["status"], missing["error"]["type"]) == (404, "index_not_found_exception")


def test_the_rewritten_query_is_shown_and_runs_on_the_engine(es, engine, find, examples_alias):
    showing = es.options(headers={"X-Trialsift-Show-Query": "true"})
    shown = showing.search(query=words("Tagrisso"))["trialsift"]
    direct = engine.request("POST", f"/{examples_alias}/_search", shown)
    assert {hit["_id"]: hit["_score"] for hit in direct["hits"]["hits"]} == find(words("Tagrisso"))
    assert showing.msearch(searches=[{}, {"query": words("Tagrisso")}])["responses"][0]["trialsift"] == shown


def test_the_client_raises_its_usual_errors(es):
    with pytest.raises(NotFoundError, match="index_not_found_exception"):
        es.search(index="other")
    with pytest.raises(BadRequestError, match="no_such_option"):
        es.search(query={"match": {"title": {"query": "Tagrisso", "no_such_option": 1}}})
    with pytest.raises(BadRequestError, match="raw, synonyms, expanded"):
        es.options(headers={"X-Trialsift-Arm": "best"}).search()


def test_ping_and_compressed_requests_work(live_server):
    with Elasticsearch(f"{live_server}/es", http_compress=True) as client:
        assert client.ping()
        assert client.count(query={"ids": {"values": [ONLY_AZD9291]}})["count"] == 1


def test_a_sentence_over_all_fields_stays_within_the_engines_limit(es):
    text = "Tagrisso NSCLC EGFR Keytruda " + " ".join(f"word{number}" for number in range(20))
    query = {"multi_match": {"query": text}}
    assert es.search(query=query, highlight={"fields": {"title": {}}})["hits"]["hits"]


def test_curl_picks_its_arm_in_the_address(live_server, examples_alias, find):
    for arm in ("raw", "expanded"):
        address = f"{live_server}/es/{examples_alias}/_count?arm={arm}&pretty"
        command = ["curl", "-sf", "-XGET", address, "-HContent-Type:application/json", "-d@-"]
        reply = subprocess.check_output(command, input=json.dumps({"query": words("Tagrisso")}), text=True)
        assert json.loads(reply)["count"] == len(find(words("Tagrisso"), arm))


def test_a_title_that_names_a_drug_as_prior_therapy_is_found_by_its_other_names(load_trials):
    searcher = load_trials(
        [
            Trial("AFTER", title="Chemotherapy for NSCLC After Progression on Osimertinib"),
            Trial("CRITERIA", title="Chemotherapy for NSCLC", inclusion="Progressed on osimertinib"),
        ]
    )
    client = create_app(searcher, WebSettings()).test_client()
    for query in three_ways("Tagrisso", "title"):
        reply = client.post(f"/es/{searcher.alias}/_search", json={"query": query})
        assert [hit["_id"] for hit in reply.json["hits"]["hits"]] == ["AFTER"]
