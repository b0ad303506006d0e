"""How an engine scales BM25, which matters wherever its scores are added to fixed weights."""

from typing import Any

from trialsift.indexer.engine.client import SEARCH_TIMEOUT_SECONDS, Engine

USUAL_K1 = 1.2
WORDING_K1 = 4.0


def inflates_bm25(engine: Engine, index: str) -> bool:
    """Elasticsearch multiplies each score by k1 + 1, as OpenSearch did before version 3.

    This asks for one score's explanation, since a reader may lack the right to ask for the version.
    """

    def hits(body: dict[str, Any]) -> Any:
        body |= {"size": 1, "_source": False, "track_total_hits": False}
        reply = engine.request("POST", f"/{index}/_search", body, timeout=SEARCH_TIMEOUT_SECONDS)
        return reply["hits"]["hits"]

    return any(
        _has_a_boost(scored["_explanation"])
        for first in hits({})
        for scored in hits({"query": {"term": {"nct_id": first["_id"]}}, "explain": True})
    )


def _has_a_boost(explanation: dict[str, Any]) -> bool:
    return explanation["description"] == "boost" or any(map(_has_a_boost, explanation["details"]))
