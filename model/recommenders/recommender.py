"""What a load keeps to answer queries: for each concept, the terms to recommend and their weights."""

import gzip
from collections import Counter
from collections.abc import Iterable

import msgspec

from trialsift.model.concepts import Concept
from trialsift.model.errors import InputError
from trialsift.model.vocabulary.table import Vocabulary

FORMAT = 1


class Recommender(msgspec.Struct):
    name: str
    rows: dict[str, dict[str, float]]
    format: int = FORMAT

    def to_bytes(self) -> bytes:
        return gzip.compress(msgspec.json.encode(self), mtime=0)

    def recommend(
        self, concept_ids: Iterable[str], vocabulary: Vocabulary, size: int = 5
    ) -> list[tuple[str, float]]:
        """MeSH descriptors with weights from 0 to 1, the best first. The first disease is the diagnosis."""
        concepts = [vocabulary[concept_id] for concept_id in dict.fromkeys(concept_ids)]
        rows = [row for concept in concepts if (row := self._row(concept, vocabulary))]
        totals: Counter[str] = Counter()
        for row in rows:
            totals.update(row)
        # EGFR goes with gefitinib in the lung and cetuximab in the bowel, so the diagnosis has a veto.
        diagnosis = next((concept for concept in concepts if concept.kind == "disease"), None)
        allowed = self._row(diagnosis, vocabulary) if diagnosis else totals
        typed = {known for concept in concepts for known in (concept.id, *vocabulary.ancestors(concept.id))}
        ranked = [
            (term, total) for term, total in totals.most_common() if term in allowed and term not in typed
        ]
        return [(term, total / len(rows)) for term, total in ranked[:size]]

    def _row(self, concept: Concept, vocabulary: Vocabulary) -> dict[str, float]:
        """A rare variant can borrow from its gene. What suits a rare disease's supertype may not suit it."""
        broader = vocabulary.ancestors(concept.id) if concept.kind == "variant" else ()
        return next((self.rows[known] for known in (concept.id, *broader) if known in self.rows), {})


def load_recommender(data: bytes) -> Recommender:
    recommender = msgspec.json.decode(gzip.decompress(data), type=Recommender)
    if recommender.format != FORMAT:
        raise InputError(
            f"The recommender has format {recommender.format}, not {FORMAT}; run `trialsift retag`."
        )
    return recommender
