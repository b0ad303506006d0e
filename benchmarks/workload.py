"""Seeded queries for the timing benchmarks. No two name the same disease and marker."""

import re
from collections.abc import Iterator
from itertools import chain, count
from random import Random

from common import SHARED
from peers import table_rows

from trialsift.expander.experiments.topics import read_topics
from trialsift.expander.experiments.trec import PMTopic
from trialsift.expander.search import Searcher

NOTE_CHARACTERS = 2000


class Workload:
    """The pairs that CIViC has evidence for, in random order; when they run out, their halves recombined."""

    def __init__(self, seed: int) -> None:
        self.random = Random(seed)
        rows = table_rows(SHARED / "vocabulary" / "civic-evidence.tsv.xz")
        pairs = {(row["disease"], row["molecular_profile"]) for row in rows if row["disease"]}
        self._pairs = sorted(pair for pair in pairs if not re.search(r"\b(AND|OR|NOT)\b", pair[1]))
        self.random.shuffle(self._pairs)
        notes = read_topics(SHARED / "judged" / "ct2021" / "topics.xml").values()
        self._sentences = [sentence for note in notes for sentence in re.split(r"(?<=\.)\s+", note)]
        self._topics = self._unseen()

    def _unseen(self) -> Iterator[PMTopic]:
        pick = self.random.choice
        seen = set()
        for pair in chain(self._pairs, ((pick(self._pairs)[0], pick(self._pairs)[1]) for _ in count())):
            if pair not in seen:
                seen.add(pair)
                yield PMTopic(*pair, f"{self.random.randint(18, 85)}-year-old {pick(['male', 'female'])}")

    def topics(self, number: int) -> list[PMTopic]:
        return [next(self._topics) for _ in range(number)]

    def note(self, topic: PMTopic) -> str:
        """A page: the diagnosis, then sentences of TREC's patient notes."""
        note = f"{topic.demographic} with metastatic {topic.disease}, {topic.gene}."
        while len(note) < NOTE_CHARACTERS:
            note += f" {self.random.choice(self._sentences)}"
        return note

    def prefix(self, topic: PMTopic) -> str:
        return self.random.choice([topic.disease, topic.gene])[: self.random.randint(2, 8)]

    def trial_ids(self, searcher: Searcher, number: int) -> list[str]:
        """Trials drawn from the whole index."""
        drawn = {
            "function_score": {"random_score": {"seed": self.random.getrandbits(31), "field": "_seq_no"}}
        }
        body = {"query": drawn, "size": number, "_source": False}
        reply = searcher.engine.request("POST", f"/{searcher.generation().index}/_search", body)
        return [hit["_id"] for hit in reply["hits"]["hits"]]
