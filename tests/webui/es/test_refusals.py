"""The endpoint only reads, only the trials, without scripts, and within its limits."""

import gzip
import json

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from trialsift.expander.rewrite.clauses import COMPOUNDS, LEAVES
from trialsift.webui.es.body import BODY_KEYS

LOOKUP = {"terms": {"nct_id": {"index": "other", "id": "1", "path": "ids"}}}
SCRIPT = {"source": "1"}


def nested(depth):
    return {"bool": {"must": nested(depth - 1)}} if depth else {"match_all": {}}


def reason_for(reply, status=400):
    assert (reply.status_code, reply.json["status"]) == (status, status)
    assert reply.headers["X-Elastic-Product"] == "Elasticsearch"
    return reply.json["error"]["root_cause"][0]["reason"]


@pytest.mark.parametrize(
    "body",
    [
        {"query": LOOKUP},
        {"query": {"bool": {"must_not": [LOOKUP]}}},
        {"query": {"boosting": {"positive": {"match_all": {}}, "negative": LOOKUP}}},
        {"query": {"function_score": {"functions": [{"filter": LOOKUP, "weight": 2}]}}},
        {"post_filter": LOOKUP},
        {"rescore": [{"query": {"rescore_query": LOOKUP}}]},
        {"highlight": {"fields": [{"title": {"highlight_query": LOOKUP}}]}},
        {"aggs": {"a": {"global": {}, "aggregations": {"b": {"filter": LOOKUP}}}}},
        {"aggs": {"a": {"filters": {"filters": [LOOKUP]}}}},
        {"aggs": {"a": {"significant_terms": {"field": "sex", "background_filter": LOOKUP}}}},
        {"aggs": {"a": {"top_hits": {"highlight": {"highlight_query": LOOKUP}}}}},
    ],
)
def test_a_terms_lookup_is_refused_wherever_a_query_can_stand(client, body):
    assert "terms lookup" in reason_for(client.post("/es/_search", json=body))
    assert "terms lookup" in reason_for(client.post("/es/_msearch", data=f"{{}}\n{json.dumps(body)}\n"))


@pytest.mark.parametrize(
    "body",
    [
        {"query": {"script": {"script": SCRIPT}}},
        {"query": {"function_score": {"functions": [{"script_score": {"script": SCRIPT}}]}}},
        {"query": {"wrapper": {"query": "e30="}}},
        {"query": {"more_like_this": {"like": [{"_index": "other", "_id": "1"}]}}},
        {"query": {"geo_shape": {"locations": {"indexed_shape": {"index": "other", "id": "1"}}}}},
        {"query": {"bool": {"mustNot": LOOKUP}}},
        {"sort": [{"_script": {"type": "number", "script": SCRIPT}}]},
        {"sort": [{"sex": {"nested": {"path": "sites", "filter": LOOKUP}}}]},
        {"aggs": {"a": {"terms": {"script": SCRIPT}}}},
        {"aggs": {"a": {"scripted_metric": {"map_script": "1"}}}},
        {"aggs": {"a": {"top_hits": {"script_fields": {}}}}},
        {"collapse": {"field": "sex", "inner_hits": {}}},
        {"script_fields": {"a": {"script": SCRIPT}}},
        {"runtime_mappings": {"a": {"type": "lookup", "target_index": "other"}}},
        {"query": {"more_like_this": {"like": "lung", "unlike": {"_index": "other", "_id": "1"}}}},
        {"query": {"more_like_this": {"docs": [{"_index": "other", "_id": "1"}]}}},
        {"suggest": {}},
    ],
)
def test_scripts_and_unlisted_features_are_refused(client, body):
    assert "accept" in reason_for(client.post("/es/_search", json=body))


@pytest.mark.parametrize("parameter", ["source={}", "index=other", "search_pipeline=p"])
def test_unlisted_parameters_are_refused(client, parameter):
    assert "not accepted" in reason_for(client.get(f"/es/_search?{parameter}"))


@pytest.mark.parametrize("index", ["other", "{0},other", "{0}.companion", "{0}.*", "remote:{0}"])
def test_no_other_index_is_read(client, examples_alias, index):
    name = index.format(examples_alias)
    assert "no such index" in reason_for(client.get(f"/es/{name}/_search"), 404)
    for call in ("", "/_doc/info", "/_source/info", "/_explain/1", "/_mget", "/_mapping", "/_field_caps"):
        assert "no such index" in reason_for(client.get(f"/es/{name}{call}"), 404)
    assert "no such index" in reason_for(client.post(f"/es/{name}/_pit"), 404)
    wanted = {"docs": [{"_index": name, "_id": "info"}]}
    assert "no such index" in reason_for(client.post("/es/_mget", json=wanted), 404)
    [reply] = client.post("/es/_msearch", data=f'{{"index": "{name}"}}\n{{}}\n').json["responses"]
    assert reply["status"] == 404
    assert "not accepted" in reason_for(client.post("/es/_msearch", data=f'{{"indices": "{name}"}}\n{{}}\n'))


@pytest.mark.parametrize(
    "call",
    [
        "DELETE /",
        "DELETE /{}",
        "PUT /{}/_doc/1",
        "POST /_bulk",
        "POST /{}/_delete_by_query",
        "DELETE /{}/_search",
        "GET /_cat/indices",
        "GET /_nodes",
        "POST /{}/_doc/1",
        "DELETE /{}/_doc/1",
        "PUT /{}/_mapping",
        "PUT /{}/_settings",
        "POST /{}/_close",
    ],
)
def test_nothing_but_reads_is_relayed(client, examples_alias, call):
    method, path = call.format(examples_alias).split()
    assert "only reads" in reason_for(client.open(f"/es{path}", method=method, json={}), 403)


@pytest.mark.parametrize(
    ("body", "limit"),
    [
        ({"query": nested(25)}, "40 deep"),
        ({"size": 10_001}, "10,000 hits"),
        ({"query": {"terms": {"sex": [0] * 100_001}}}, "100,000 values"),
        ({"query": {"bool": {"should": [{"match_all": {}}] * 1_001}}}, "1,000 clauses"),
        ({"query": {"match": {"title": "lung " * 5_000}}}, "20,000"),
        ({"aggs": {str(number): {"max": {"field": "updated"}} for number in range(101)}}, "100 aggregations"),
    ],
)
def test_a_request_past_a_limit_is_told_which(client, body, limit):
    assert limit in reason_for(client.post("/es/_search", json=body))


def test_scrolls_and_fetches_have_limits_too(client):
    assert "60m" in reason_for(client.get("/es/_search?scroll=2h"))
    assert "60m" in reason_for(client.post("/es/_search/scroll", json={"scroll_id": "x", "scroll": "1d"}))
    assert "10,000 trials" in reason_for(client.post("/es/_mget", json={"ids": ["x"] * 10_001}))
    assert "terms lookup" in reason_for(client.post("/es/_field_caps", json={"index_filter": LOOKUP}))


def test_the_searches_of_one_request_share_the_limits(client):
    assert "50 searches" in reason_for(client.post("/es/_msearch", data="{}\n{}\n" * 51))
    assert "10,000 hits" in reason_for(client.post("/es/_msearch", data='{}\n{"size": 6000}\n' * 2))


def test_a_large_body_is_refused_even_when_compressed(client):
    large = b" " * 2_000_000
    assert "1,000,000 bytes" in reason_for(client.post("/es/_search", data=large), 413)
    compressed = client.post("/es/_search", data=gzip.compress(large), headers={"Content-Encoding": "gzip"})
    assert "1,000,000 bytes" in reason_for(compressed, 413)


@pytest.mark.parametrize("data", [b"{", b"[]", b'{"query": "\xff"}', b'{"query":' + b"[" * 100_000])
def test_a_body_that_is_no_json_object_is_refused(client, data):
    assert "body" in reason_for(client.post("/es/_search", data=data))


OPTIONS = [
    "query",
    "fields",
    "filter",
    "filters",
    "functions",
    "must",
    "should",
    "title",
    "operator",
    "type",
    "minimum_should_match",
]
KEYS = st.sampled_from(sorted({*BODY_KEYS, *LEAVES, *COMPOUNDS}) + OPTIONS * 6)
VALUES = st.recursive(
    st.sampled_from([None, True, 1, "", "NSCLC", "-EGFR (", "title^x", "and"]),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(KEYS, inner, max_size=3),
    max_leaves=8,
)
CLAUSES = st.dictionaries(
    st.sampled_from(["match", "multi_match", "simple_query_string", "trialsift", "bool", "function_score"]),
    st.dictionaries(st.sampled_from(OPTIONS), VALUES, max_size=3),
    min_size=1,
    max_size=1,
)


@settings(max_examples=200, suppress_health_check=[HealthCheck.too_slow])
@given(body=st.dictionaries(st.sampled_from(sorted(BODY_KEYS)), VALUES, max_size=1), query=CLAUSES)
def test_any_body_gets_a_reply_in_the_engines_form(app, body, query):
    reply = app.test_client().post("/es/_search", json={"query": query} | body)
    assert "hits" in reply.json or "Internal" not in str(reply.json["error"])
    assert "server encountered" not in reply.text
