"""The trials index's fields and settings, in features that every engine has without modules."""

from typing import Any

from msgspec import Struct

from trialsift.indexer.generations.bm25 import WORDING_K1

TEXT_FIELDS = (
    "title",
    "official_title",
    "conditions",
    "keywords",
    "summary",
    "description",
    "interventions.name",
    "interventions.other_names",
    "inclusion",
    "exclusion",
    "primary_outcomes",
    "secondary_outcomes",
)
# What a trial is about, searched as the one field `wording`, so that a word of a note is one clause.
_WORDING_FIELDS = ("title", "official_title", "conditions", "keywords", "summary", "description", "inclusion")
KEYWORD_FIELDS = (
    "nct_id",
    "former_ids",
    "status",
    "phases",
    "study_type",
    "sex",
    "subjects",
    "countries",
    "sponsor",
)
# Searched by their words, and also kept whole as `NAME.keyword`, for filters, sorting and aggregations.
NAME_FIELDS = (
    "acronym",
    "conditions",
    "keywords",
    "interventions.name",
    "sites.facility",
    "sites.city",
    "sites.state",
    "sites.country",
)
_CODE_FIELDS = ("primary_purpose", "interventions.type", "arms.type", "sites.status")
_DATE_FIELDS = ("start_date", "completion_date", "first_posted", "last_update")
_KEYWORD = {"type": "keyword", "ignore_above": 500}


class IndexSettings(Struct, frozen=True):
    analyzer: str = "english"
    shards: int = 1
    # None gives one replica wherever there is a second node to hold it.
    replicas: int | None = None


def trial_fields(layout: IndexSettings) -> dict[str, Any]:
    prose = {"type": "text", "analyzer": layout.analyzer}
    # The name of a place is not stemmed.
    name_text = {name: prose if name in TEXT_FIELDS else {"type": "text"} for name in NAME_FIELDS}
    fields: dict[str, Any] = {
        **dict.fromkeys(TEXT_FIELDS, prose),
        **{name: {**text, "fields": {"keyword": _KEYWORD}} for name, text in name_text.items()},
        **dict.fromkeys(KEYWORD_FIELDS + _CODE_FIELDS, _KEYWORD),
        **{name: {"type": "date", "ignore_malformed": True} for name in _DATE_FIELDS},
        "enrollment": {"type": "integer", "ignore_malformed": True},
        "tags": {"type": "text", "analyzer": "whitespace", "index_options": "docs", "norms": False},
        "wording": {**prose, "index_options": "freqs", "similarity": "wording"},
        "diseases": {"type": "text", "analyzer": "whitespace", "index_options": "docs"},
        "merged_tags": {"type": "text", "index": False, "copy_to": "tags"},
        **{name: {"type": "binary", "doc_values": True} for name in ("digest", "packed_terms")},
        "scope_size": {"type": "integer", "index": False},
        "demands": {"type": "integer", "index": False},
        "min_age_years": {"type": "float"},
        "max_age_years": {"type": "float"},
        "updated": {"type": "date"},
        "locations": {"type": "geo_point"},
        "open_locations": {"type": "geo_point"},
        "unplaced_regions": _KEYWORD,
        "open_facilities": {"type": "text", "analyzer": "whitespace", "norms": False},
        "seen_open": {"type": "date"},
        "fingerprint": {"type": "long", "index": False},
    }
    return fields | {name: {**fields[name], "copy_to": "wording"} for name in _WORDING_FIELDS}


def replica_settings(layout: IndexSettings) -> dict[str, Any]:
    if layout.replicas is None:
        return {"index.auto_expand_replicas": "0-1"}
    return {"index.auto_expand_replicas": "false", "index.number_of_replicas": layout.replicas}


def trial_settings(layout: IndexSettings) -> dict[str, Any]:
    return {
        **replica_settings(layout),
        "index.number_of_shards": layout.shards,
        # Each word is a clause in each field, so over all fields a sentence would pass the engine's limit.
        "index.query.default_field": [*TEXT_FIELDS, *KEYWORD_FIELDS],
        # Repeats and length count for more than in the usual BM25, which brings it near a cosine.
        "index.similarity.wording": {"type": "BM25", "k1": WORDING_K1, "b": 0.9},
        # Nobody searches a draft, and nobody writes to a live index.
        "index.refresh_interval": "-1",
        # Each flush cuts a segment that would have to be merged.
        "index.translog.flush_threshold_size": "2gb",
    }
