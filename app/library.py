"""The public Python names. The functions work offline; a `Client` works on loaded trials."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache
from os import PathLike
from typing import TYPE_CHECKING, Any, Literal, Self

from trialsift.expander.expansion.arms import DEFAULT_ARM, arm_named
from trialsift.expander.expansion.case import Case
from trialsift.expander.expansion.expand import expand as expand_query
from trialsift.expander.expansion.intake import File, Intake, load_file
from trialsift.expander.filters.places import find_place
from trialsift.expander.filters.structured import Filters
from trialsift.expander.request import DEFAULT_SIZE, SearchRequest
from trialsift.expander.results.checklists import ProtocolCheck, check_protocol
from trialsift.expander.results.explain import Explainer
from trialsift.expander.results.hits import Results
from trialsift.expander.results.reasons import HumanPM
from trialsift.expander.rewrite.matchers import NameMatcher
from trialsift.expander.rewrite.rewriter import Rewriter
from trialsift.expander.search import Searcher
from trialsift.indexer.engine.borrowed import BorrowedClient
from trialsift.indexer.engine.client import Engine
from trialsift.indexer.generations.generation import packaged_vocabulary
from trialsift.indexer.generations.neighbours import Neighbours
from trialsift.model.concepts import Mention
from trialsift.model.errors import InputError, TrialsiftError
from trialsift.model.patient import Patient
from trialsift.model.patient_json import parse_patient
from trialsift.model.queries.read import tag_in_context
from trialsift.model.query import Edits
from trialsift.model.tags.annotate import Annotator
from trialsift.model.tags.checks import Clause
from trialsift.model.trial import Trial
from trialsift.model.vocabulary.table import Vocabulary
from trialsift.settings import Settings, connect

if TYPE_CHECKING:
    from elasticsearch import Elasticsearch

__all__ = [
    "Client",
    "Filters",
    "Patient",
    "Trial",
    "TrialsiftError",
    "check",
    "classify",
    "expand",
    "find_place",
    "tag",
]

_OPEN_TRIALS = Filters()

# A `Patient`, or its JSON as text or as a dict.
_GivenPatient = Patient | Mapping[str, Any] | str | None
# Paths, or the content of files.
_GivenFiles = Sequence[str | PathLike[str] | bytes]


class _Packaged:
    """What is known without any trials: the vocabulary, but no recommender."""

    count = 0
    inflates_bm25 = False

    def __init__(self) -> None:
        self.vocabulary = packaged_vocabulary()

    def recommender(self, name: str | None = None) -> None:
        return None

    def neighbours(self, query: Clause, size: int) -> Neighbours:
        return []


@cache
def _annotator() -> Annotator:
    return Annotator(packaged_vocabulary())


def tag(text: str) -> list[Mention]:
    """The diseases, genes, variants, drugs and MeSH terms in running text, with spans and polarities."""
    return tag_in_context(text, packaged_vocabulary())


def expand(
    text: str, fields: Sequence[str], *, operator: Literal["or", "and"] = "or", arm: str = DEFAULT_ARM.name
) -> dict[str, Any]:
    """Query DSL that finds `text`, under any of its names, in the text `fields` of any index."""
    if isinstance(fields, str) or not fields:
        raise InputError('Name the text fields in a list, as in fields=["title^2", "body"].')
    packaged = _Packaged()
    rewriter = Rewriter(packaged, arm_named(arm), NameMatcher(packaged.vocabulary))
    return rewriter.rewrite({"multi_match": {"query": text, "fields": list(fields), "operator": operator}})


def classify(trial: Trial, query: str) -> HumanPM:
    """Whether a trial, loaded or not, is Human PM for the patient that `query` describes."""
    packaged = _Packaged()
    explainer = Explainer(Case(expand_query(query, packaged), packaged.vocabulary))
    return explainer.explain(_annotator().annotate(trial)).human_pm


def check(
    criteria: str, text: str = "", *, patient: _GivenPatient = None, files: _GivenFiles = ()
) -> ProtocolCheck:
    """Whether the patient passes or fails each criterion of any protocol, or whether that is unknown."""
    vocabulary = packaged_vocabulary()
    return check_protocol(criteria, *_reading(text, patient, files, vocabulary), vocabulary)


def _reading(
    text: str, patient: _GivenPatient, files: _GivenFiles, vocabulary: Vocabulary
) -> tuple[str, Edits]:
    if not isinstance(text, str):
        raise InputError("The text is not a string; give confirmed facts as patient=.")
    if isinstance(files, str | bytes | PathLike):
        raise InputError('Name the files in a list, as in files=["report.pdf"].')
    loaded: list[File] = [("", file) if isinstance(file, bytes) else load_file(file) for file in files]
    text, stated = Intake(text, loaded, None if patient is None else parse_patient(patient)).gathered(
        vocabulary
    )
    return text, Edits(patient=stated)


class Client:
    """The loaded trials. What is not given comes from the environment, as on the command line.

    `url` is the engine's address, or your own `elasticsearch.Elasticsearch`, which stays yours to close.
    """

    def __init__(self, url: "str | Elasticsearch | None" = None, index: str | None = None) -> None:
        settings = Settings.from_environment()
        settings = replace(settings, index=index or settings.index)
        if url is None or isinstance(url, str):
            engine = connect(replace(settings, url=url or settings.url), "reader")
        else:
            engine = Engine(BorrowedClient(url))
        self._searcher = Searcher(engine, settings.index, settings.home_hospital)

    def search(
        self,
        text: str = "",
        *,
        patient: _GivenPatient = None,
        files: _GivenFiles = (),
        arm: str = DEFAULT_ARM.name,
        filters: Filters = _OPEN_TRIALS,
        size: int = DEFAULT_SIZE,
        offset: int = 0,
        questions: bool = False,
    ) -> Results:
        """What the page shows: the total, and hits with their evidence, checklist and Human PM flag."""
        searcher = self._searcher.pinned()
        text, edits = _reading(text, patient, files, searcher.generation().vocabulary)
        return searcher.search(
            SearchRequest(text, arm_named(arm), edits, filters, size, offset, questions=questions)
        )

    def expand(self, text: str, *, arm: str = DEFAULT_ARM.name) -> dict[str, Any]:
        """Query DSL for the trials index that matches and ranks as `search` does, without its filters."""
        return self.rewrite({"trialsift": {"query": text}}, arm=arm)

    def rewrite(self, query: dict[str, Any], *, arm: str = DEFAULT_ARM.name) -> dict[str, Any]:
        """Your own query DSL for the trials index, with its text expanded as the `/es` endpoint would."""
        generation = self._searcher.generation()
        names = (self._searcher.alias, generation.index)
        return Rewriter(generation, arm_named(arm), is_own_index=lambda name: name in names).rewrite(query)

    def close(self) -> None:
        self._searcher.engine.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
