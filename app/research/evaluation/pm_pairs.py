"""The judged (topic, trial) pairs as the Human PM paper reads them: ten fields, and the topic's genes."""

from collections.abc import Iterable
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from trialsift.expander.experiments.topics import read_pm_topics
from trialsift.expander.search import Searcher
from trialsift.model.errors import InputError
from trialsift.model.queries import read_query
from trialsift.model.text.folding import fold
from trialsift.model.trial import Trial
from trialsift.model.vocabulary.derived import symbol_of
from trialsift.model.vocabulary.table import Vocabulary
from trialsift.research.evaluation.labels import FOLDS, Label, read_pm_labels

_IDS_PER_REQUEST = 1000


class Gene(NamedTuple):
    """Names are in the form that `as_words` gives."""

    symbol: str
    synonyms: list[str]
    drugs: list[str]

    def names(self, synonyms: bool, drugs: bool) -> list[str]:
        return [self.symbol, *(self.synonyms if synonyms else []), *(self.drugs if drugs else [])]


class Pair(NamedTuple):
    genes: list[Gene]
    fields: dict[str, str]


def as_words(text: str) -> str:
    """Folded words with one space round each, so that `in` finds whole words and phrases."""
    return f" {' '.join(fold(text).split())} "


def read_pairs(folder: Path, searcher: Searcher) -> dict[Label, Pair]:
    """The judgments in `folder` whose trials are loaded."""
    labels, topics = read_pm_labels(folder), read_pm_topics(folder / "topics.xml")
    vocabulary = searcher.generation().vocabulary
    genes = {number: genes_in(topic.gene, vocabulary) for number, topic in topics.items()}
    ids = sorted({label.nct_id for label in labels})
    batches = (
        searcher.trials(ids[at : at + _IDS_PER_REQUEST]) for at in range(0, len(ids), _IDS_PER_REQUEST)
    )
    fields = {trial.nct_id: ten_fields(trial) for trial in chain.from_iterable(batches)}
    pairs = {
        label: Pair(genes[label.topic], fields[label.nct_id])
        for label in labels
        if label.nct_id in fields and label.topic in genes
    }
    flagged = sum(label.is_human_pm for label in pairs)
    if min(flagged, len(pairs) - flagged) < 2 * FOLDS:
        raise InputError(
            f"Only {len(pairs)} of the pairs in {folder} are loaded; load the judged trials first."
        )
    return pairs


def ten_fields(trial: Trial) -> dict[str, str]:
    fields = {
        "brief title": [trial.title],
        "official title": [trial.official_title],
        "keywords": trial.keywords,
        "condition": trial.conditions,
        "summary": [trial.summary],
        "description": [trial.description],
        "intervention": [intervention.name for intervention in trial.interventions],
        "criteria": [trial.inclusion, trial.exclusion],
        "primary outcome": trial.primary_outcomes,
        "secondary outcome": trial.secondary_outcomes,
    }
    return {name: as_words(" ".join(texts)) for name, texts in fields.items()}


def genes_in(text: str, vocabulary: Vocabulary) -> list[Gene]:
    genes = []
    for typed in read_query(text, vocabulary).concepts:
        if typed.kind in ("gene", "variant"):
            gene = vocabulary[f"gene:{symbol_of(typed.id)}"]
            drugs = {
                drug
                for marker, treatments in vocabulary.table.treatments.items()
                if marker == gene.id or marker.startswith(f"variant:{symbol_of(gene.id)}:")
                for drug in treatments
            }
            drug_names = (
                name for drug in drugs for name in (vocabulary[drug].name, *vocabulary[drug].synonyms)
            )
            genes.append(
                Gene(as_words(symbol_of(gene.id)), _names([gene.name, *gene.synonyms]), _names(drug_names))
            )
    return genes


def _names(names: Iterable[str]) -> list[str]:
    return sorted({as_words(name) for name in names if name.strip()})
