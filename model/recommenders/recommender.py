"""What a load keeps to answer queries: for each concept, the terms to recommend and their weights."""

import gzip
from collections import Counter
from collections.abc import Iterable

import msgspec

from trialsift.model.errors import InputError
from trialsift.model.vocabulary import Vocabulary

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
        lineages = [(concept_id, *vocabulary.ancestors(concept_id)) for concept_id in concept_ids]
        scores: Counter[str] = Counter()
        for lineage in lineages:
            scores.update(next((self.rows[known] for known in lineage if known in self.rows), {}))
        typed = {concept_id for lineage in lineages for concept_id in lineage}
        return [(term, score / len(lineages)) for term, score in scores.most_common() if term not in typed][
            :size
        ]


def load_recommender(data: bytes) -> Recommender:
    recommender = msgspec.json.decode(gzip.decompress(data), type=Recommender)
    if recommender.format != FORMAT:
        raise InputError(
            f"The recommender has format {recommender.format}, not {FORMAT}; run `trialsift retag`."
        )
    return recommender
