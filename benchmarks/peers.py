"""The peers: BM25 and a TREC recipe, as query DSL over the product's own index, and a TF-IDF cosine.

The TREC recipe is a reading of JULIE Lab's TREC PM 2019 system, not their code. It takes its
synonyms from the publishers' tables, and shares nothing with the product's vocabulary or tagger.
"""

import csv
import lzma
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer

from trialsift.expander.experiments.trec import PMTopic
from trialsift.indexer.generations.mapping import TEXT_FIELDS
from trialsift.model.trial import Trial

Clause = dict[str, Any]

SYNONYM_WEIGHT = 0.1
TREATMENT_WORDS = "treatment therapy prognosis survival resistance recurrence targets"
BM25_FIELDS = [f"{field}^2" if "title" in field or field == "conditions" else field for field in TEXT_FIELDS]
# The engine allows 1,024 clauses, and each word takes one for each field.
_MOST_WORDS = 900 // len(TEXT_FIELDS)
_NOTE_WORDS = 25
_MOST_SYNONYMS = 30
RECIPE_FIELDS = [field for field in TEXT_FIELDS if field != "exclusion"]
_OPENING_CHARACTERS = 1500
_BLOOD_CANCER = re.compile("leuk[ae]+mia|lymphoma|myeloma", re.IGNORECASE)


def bm25(text: str) -> list[Clause]:
    """Queries whose scores add up to BM25's. A note takes several, so that it need lose no word."""
    words = re.findall(r"\w+(?:[.']\w+)*", text)
    parts = [" ".join(words[start : start + _MOST_WORDS]) for start in range(0, len(words), _MOST_WORDS)]
    # Tuned in the peer's favour: with equal fields and no tie-breaker, R@100 is 0.09 to 0.13 lower.
    tie_breaker = 0.3 if len(words) > _NOTE_WORDS else 0.1
    options = {"type": "cross_fields", "fields": BM25_FIELDS, "tie_breaker": tie_breaker}
    return [{"multi_match": {"query": part, **options}} for part in parts]


class TfIdf:
    """The cosine of a query's words with a trial's, in memory and with no filters."""

    def __init__(self, trials: Iterable[Trial]) -> None:
        texts = {trial.nct_id: _subject_text(trial) for trial in trials}
        self.ids = list(texts)
        self.vectorizer = TfidfVectorizer(sublinear_tf=True, stop_words="english", min_df=3, max_df=0.2)
        self.by_word = self.vectorizer.fit_transform(texts.values()).T.tocsr()

    def ranking(self, text: str, depth: int) -> list[str]:
        cosines = (self.vectorizer.transform([text]) @ self.by_word).toarray()[0]
        return [self.ids[at] for at in np.argsort(-cosines, kind="stable")[:depth] if cosines[at] > 0]


def _subject_text(trial: Trial) -> str:
    openings = (text[:_OPENING_CHARACTERS] for text in (trial.description, trial.inclusion))
    return " ".join(
        (trial.title, trial.official_title, *trial.conditions, *trial.keywords, trial.summary, *openings)
    )


class TrecRecipe:
    def __init__(self, tables: Path) -> None:
        self.diseases: dict[str, list[str]] = {}
        for row in table_rows(tables / "mesh-descriptors.tsv.xz"):
            if row["tree_numbers"].startswith("C"):
                self._add_disease(row["name"], row["entry_terms"])
        for row in table_rows(tables / "do-cancer-slim.tsv.xz"):
            self._add_disease(row["name"], row["exact_synonyms"])
        self.genes = {
            row["symbol"]: _names(row["name"], row["alias_symbol"], row["prev_symbol"])
            for row in table_rows(tables / "hgnc.tsv.xz")
        }

    def _add_disease(self, name: str, synonyms: str) -> None:
        names = _names(name.lower(), synonyms.lower())
        for known in names:
            self.diseases.setdefault(known, []).extend(names)

    def query(self, topic: PMTopic) -> Clause:
        disease_names = self.diseases.get(topic.disease.lower(), [])
        if not _BLOOD_CANCER.search(topic.disease):
            disease_names = [*disease_names, "solid"]
        concepts = [_concept(topic.disease, disease_names)]
        concepts += [_concept(gene, self._gene_names(gene)) for gene in topic.gene.split(",")]
        return {
            "bool": {
                "must": {"bool": {"should": concepts}},
                "should": _words(TREATMENT_WORDS, SYNONYM_WEIGHT),
                "filter": _patient(topic.demographic),
            }
        }

    def _gene_names(self, text: str) -> list[str]:
        symbols = [word for word in re.findall(r"\w+", text) if word in self.genes]
        families = [family for symbol in symbols if (family := re.sub(r"\d+[A-Z]?$", "", symbol)) != symbol]
        return [*(name for symbol in symbols for name in self.genes[symbol]), *families]


def table_rows(path: Path, restkey: str | None = None) -> Iterator[dict[str, str]]:
    with lzma.open(path, "rt", encoding="utf-8") as file:
        yield from csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE, restkey=restkey, restval="")


def _names(*cells: str) -> list[str]:
    return [name for cell in cells for name in cell.strip('"').split("|") if name]


def _words(text: str, boost: float = 1, kind: str = "cross_fields") -> Clause:
    return {"multi_match": {"query": text, "type": kind, "fields": RECIPE_FIELDS, "boost": boost}}


def _concept(typed: str, synonyms: list[str]) -> Clause:
    phrases = [
        _words(name, SYNONYM_WEIGHT, "phrase") for name in [*dict.fromkeys(synonyms)][-_MOST_SYNONYMS:]
    ]
    return {"dis_max": {"queries": [_words(typed), *phrases]}}


def _patient(demographic: str) -> list[Clause]:
    """Only a stated limit rules a trial out, since many of the trials here state none."""
    patient = re.fullmatch(r"(\d+)-year-old (male|female)", demographic)
    if not patient:
        return []
    age = int(patient[1])
    misfits = [
        {"range": {"min_age_years": {"gt": age}}},
        {"range": {"max_age_years": {"lt": age}}},
        {"term": {"sex": "FEMALE" if patient[2] == "male" else "MALE"}},
    ]
    return [{"bool": {"must_not": misfits}}]
