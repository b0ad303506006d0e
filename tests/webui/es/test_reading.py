"""All that a program reads besides a page of hits, through the official Python client."""

from collections import Counter

import pytest
from elasticsearch import BadRequestError, Elasticsearch, NotFoundError, dsl, helpers

from trialsift.indexer.generations import generation
from trialsift.model.trial import Trial
from trialsift.webui.application import WebSettings, create_app

TAGRISSO = {"match": {"interventions.name": "Tagrisso"}}


@pytest.fixture(scope="module")
def trials(engine, examples_alias):
    hits = engine.request("POST", f"/{examples_alias}/_search", {"size": 100})["hits"]["hits"]
    return {hit["_id"]: hit["_source"] for hit in hits}


def ids(reply):
    return [hit["_id"] for hit in reply["hits"]["hits"]]


def cities(trial):
    return {site["city"] for site in trial.get("sites", []) if "city" in site}


def test_trials_are_fetched_by_id(es, examples_alias, trials):
    wanted = {"index": examples_alias, "id": "EXAMPLE-003"}
    assert es.get(**wanted)["_source"] == es.get_source(**wanted).body == trials["EXAMPLE-003"]
    assert list(es.get(**wanted, source_includes="title")["_source"]) == ["title"]
    assert es.exists(**wanted)
    assert es.explain(**wanted, query=TAGRISSO)["matched"]
    for missing in ("NCT00000000", "../_mapping", "..", "a?b#c"):
        assert not es.exists(index=examples_alias, id=missing)
    with pytest.raises(NotFoundError):
        es.get(index=examples_alias, id="NCT00000000")

    by_ids = es.mget(index=examples_alias, ids=["EXAMPLE-003", "none"])["docs"]
    assert [found["found"] for found in by_ids] == [True, False]
    assert es.mget(docs=[{"_index": examples_alias, "_id": "EXAMPLE-003"}])["docs"] == by_ids[:1]


def test_the_index_describes_itself_and_no_other(es, searcher, examples_alias):
    index = searcher.generation().index
    assert es.indices.exists(index=examples_alias)
    assert not es.indices.exists(index=f"{examples_alias}.companion")
    for reply in (
        es.indices.get(index="*"),
        es.indices.get_mapping(),
        es.indices.get_settings(index=examples_alias),
        es.indices.get_alias(name=examples_alias),
        es.indices.get_field_mapping(fields="title"),
    ):
        assert list(reply.body) == [index]
    fields = es.indices.get_mapping(index=examples_alias)[index]["mappings"]["properties"]
    assert fields["start_date"]["type"] == "date"
    able = es.field_caps(index=examples_alias, fields=["enrollment", "sites.*"], index_filter=TAGRISSO)
    assert able["fields"]["sites.city.keyword"]["keyword"]["aggregatable"]


def test_filters_on_dates_numbers_and_sites(es, trials):
    [(city, _)] = Counter(city for trial in trials.values() for city in cities(trial)).most_common(1)
    since = sorted(trial["start_date"] for trial in trials.values() if "start_date" in trial)[20][:4]
    for query, holds in [
        ({"range": {"start_date": {"gte": f"{since}-01-01"}}}, lambda t: t.get("start_date", "") >= since),
        ({"range": {"enrollment": {"gt": 100}}}, lambda t: t.get("enrollment", 0) > 100),
        ({"term": {"sites.city": city}}, lambda t: city in cities(t)),
        ({"terms": {"sites.city.keyword": [city]}}, lambda t: city in cities(t)),
        ({"match_phrase": {"sites.city": city.lower()}}, lambda t: city in cities(t)),
        ({"term": {"status.keyword": "COMPLETED"}}, lambda t: t.get("status") == "COMPLETED"),
    ]:
        expected = {nct_id for nct_id, trial in trials.items() if holds(trial)}
        assert set() < expected < set(trials)
        assert set(ids(es.search(query={"bool": {"filter": query}}, size=100))) == expected


def test_an_exact_match_on_a_name_takes_the_whole_name_or_one_word_and_keeps_its_label(es, trials):
    whole = trials["EXAMPLE-003"]["conditions"][0]
    for value in (whole, "lung"):
        query = {"term": {"conditions": {"value": value, "_name": "mine"}}}
        hits = es.search(query=query, size=100)["hits"]["hits"]
        assert {tuple(hit["matched_queries"]) for hit in hits} == {("mine",)}


@pytest.mark.parametrize("field", ["conditions", "conditions.keyword"])
def test_names_are_counted_and_sorted_whole(es, trials, field):
    expected = Counter(name for trial in trials.values() for name in set(trial.get("conditions", [])))
    aggs = {
        "terms": {"terms": {"field": field, "size": 500}},
        "paged": {"composite": {"size": 500, "sources": [{"name": {"terms": {"field": field}}}]}},
    }
    reply = es.search(aggs=aggs, sort=[field], size=1)
    terms, paged = (reply["aggregations"][name]["buckets"] for name in aggs)
    assert {bucket["key"]: bucket["doc_count"] for bucket in terms} == expected
    assert {bucket["key"]["name"]: bucket["doc_count"] for bucket in paged} == expected
    assert reply["hits"]["hits"][0]["sort"] == [min(expected)]


@pytest.mark.parametrize(
    "body",
    [
        {"query": {"match": {"contacts.name": "Ada"}}},
        {"query": {"term": {"title.keyword": "Asthma"}}},
        {"query": {"exists": {"field": "arms.description"}}},
        {"aggs": {"a": {"terms": {"field": "sites.contacts.email"}}}},
    ],
)
def test_a_field_that_is_only_stored_is_an_error_and_not_an_empty_result(es, body):
    with pytest.raises(BadRequestError, match="not indexed"):
        es.search(body=body)


def test_more_like_this_takes_trials_and_texts(es, engine, examples_alias):
    def like(example):
        return {"more_like_this": {"fields": ["summary"], "like": [example, "lung"], "min_term_freq": 1}}

    direct = engine.request("POST", f"/{examples_alias}/_search", {"query": like({"_id": "EXAMPLE-003"})})
    assert ids(es.search(query=like({"_index": examples_alias, "_id": "EXAMPLE-003"}))) == ids(direct) != []


def test_the_dsl_gives_documents(live_server, examples_alias, trials):
    class Study(dsl.Document):
        title = dsl.Text()
        start_date = dsl.Date()

        class Index:
            name = examples_alias

    with Elasticsearch(f"{live_server}/es") as es:
        found = Study.search(using=es).query(TAGRISSO).execute()
        assert {type(study) for study in found} == {Study}
        assert Study.get("EXAMPLE-003", using=es).title == trials["EXAMPLE-003"]["title"]
        assert Study.mget(["EXAMPLE-003", "none"], using=es)[1] is None
        for walk in (dsl.Search.scan, dsl.Search.iterate):
            assert sorted(study.meta.id for study in walk(Study.search(using=es))) == sorted(trials)


def test_scan_gives_each_match_once_and_leaves_nothing_open(es, engine, searcher, examples_alias, trials):
    assert sorted(hit["_id"] for hit in helpers.scan(es, index=examples_alias, size=7)) == sorted(trials)
    scanned = helpers.scan(es, {"query": TAGRISSO}, index=examples_alias, size=1, preserve_order=True)
    assert [hit["_id"] for hit in scanned] == ids(es.search(query=TAGRISSO, size=100)) != []
    stats = engine.request("GET", f"/{searcher.generation().index}/_stats/search")
    assert stats["_all"]["total"]["search"]["scroll_current"] == 0


def test_a_scroll_of_another_index_can_be_neither_read_nor_cleared(es, engine, alias, examples_alias):
    for number in range(2):
        engine.request("PUT", f"/{alias}/_doc/{number}?refresh", {})
    foreign = engine.request("POST", f"/{alias}/_search?scroll=1m", {"size": 1})["_scroll_id"]
    own = es.search(index=examples_alias, scroll="1m", size=1)["_scroll_id"]
    index, _, signature = own.split("~")
    for forged in (foreign, f"{index}~{foreign}~{signature}", f"{alias}~{foreign}~{signature}", "_all"):
        for call in (es.scroll, es.clear_scroll):
            with pytest.raises(NotFoundError, match="search_context_missing_exception"):
                call(scroll_id=forged)
    assert ids(engine.request("POST", "/_search/scroll", {"scroll_id": foreign})) == ["1"]
    assert es.clear_scroll(scroll_id=own)["num_freed"] == 1


def test_a_point_in_time_pages_through_ties_and_outlasts_one_load(load_trials, serve, monkeypatch):
    monkeypatch.setattr(generation, "RECHECK_SECONDS", 0)
    first, second, third = ([Trial(f"{load}{n}", title="Asthma") for n in range(5)] for load in "ABC")
    searcher = load_trials(first)
    with Elasticsearch(f"{serve(create_app(searcher, WebSettings()))}/es") as es:
        point = {"id": es.open_point_in_time(index=searcher.alias, keep_alive="1m")["id"]}
        scroll = es.search(scroll="1m", size=3, sort="nct_id")["_scroll_id"]
        load_trials(second)

        search, seen = {"pit": point, "query": {"match": {"title": "asthma"}}, "sort": "_score"}, []
        while hits := (reply := es.search(**search, size=2))["hits"]["hits"]:
            seen += ids(reply)
            search["search_after"] = hits[-1]["sort"]
        assert (seen, reply["pit_id"]) == ([trial.nct_id for trial in first], point["id"])
        assert sorted(ids(es.msearch(searches=[{}, {"pit": point}])["responses"][0])) == seen
        assert ids(es.scroll(scroll_id=scroll)) == ["A3", "A4"]
        assert es.close_point_in_time(**point)["succeeded"]

        load_trials(third)
        for gone in (point, {"id": f"{searcher.generation().index}.companion"}):
            with pytest.raises(NotFoundError, match="search_context_missing_exception"):
                es.search(pit=gone)
