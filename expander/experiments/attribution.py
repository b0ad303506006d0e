"""Which additions brought a trial into a list, or raised it there."""

from collections import defaultdict
from functools import cache
from typing import NamedTuple

from msgspec.structs import replace

from trialsift.expander.expansion.arms import Expansion
from trialsift.expander.request import SearchRequest
from trialsift.expander.results.hits import Hit, Results
from trialsift.expander.results.reasons import Match
from trialsift.expander.search import Searcher
from trialsift.model.concepts import MARKER_KINDS
from trialsift.model.query import QueryConcept, synonyms_id
from trialsift.model.text.folding import fold
from trialsift.model.text.tagger import tagger_of
from trialsift.model.vocabulary.table import Vocabulary


class _Source(NamedTuple):
    wording: str
    # What `Edits.removed` takes to search without it.
    ids: frozenset[str]


def added_by(searcher: Searcher, request: SearchRequest, results: Results) -> list[list[str]]:
    """For each hit, such as `“AZD9291” (for Tagrisso)` and `Gefitinib, Afatinib (targets EGFR)`.

    A source of additions gets credit only if the trial falls when the search is repeated without it.
    """

    @cache
    def ranking_without(ids: frozenset[str]) -> list[str]:
        edits = replace(request.edits, removed=request.edits.removed | ids)
        return [trial for trial, _ in searcher.ranked_ids(replace(request, edits=edits))]

    vocabulary = searcher.generation().vocabulary
    return [
        [
            f"{', '.join(names)} ({source.wording})"
            for source, names in _matched(hit, results.expansion, vocabulary).items()
            if hit.nct_id not in ranking_without(source.ids)[:rank]
        ]
        for rank, hit in enumerate(results.hits, 1)
    ]


def _matched(hit: Hit, expansion: Expansion, vocabulary: Vocabulary) -> dict[_Source, list[str]]:
    sources = {addition.id: addition.source for addition in expansion.additions}
    names: dict[_Source, list[str]] = defaultdict(list)
    for match in hit.matches if expansion.arm.synonyms else ():
        typed = next((one for one in expansion.query.concepts if vocabulary.is_a(one.id, match.id)), None)
        if match.added:
            ids = frozenset(one for one, source in sources.items() if source == sources[match.id])
            names[_Source(sources[match.id], ids)].append(match.name)
        elif typed and (other_name := _other_name(typed, match, hit.title, vocabulary)):
            names[_Source(f"for {typed.text}", frozenset([synonyms_id(typed.id)]))] = [f"“{other_name}”"]
    return names


def _other_name(typed: QueryConcept, match: Match, title: str, vocabulary: Vocabulary) -> str | None:
    """What the matching sentence calls a typed concept, unless it or the title says the typed name."""
    sentence = match.passage.text
    wanted, said = set(fold(typed.text).split()), set(fold(f"{title} {sentence}").split())
    # One word can identify a marker, whereas `cancer` does not identify a disease.
    if wanted <= said or (typed.kind in MARKER_KINDS and wanted & said):
        return None
    # The passage's marks will not do, as they include every other concept that it names.
    mentions = [found for found in tagger_of(vocabulary).tag(sentence) if vocabulary.is_a(found.id, match.id)]
    return min((sentence[found.start : found.end] for found in mentions), key=len, default=None)
