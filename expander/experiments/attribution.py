"""Which additions brought a trial into a list."""

from collections import defaultdict

from trialsift.expander.expansion.arms import Expansion
from trialsift.expander.results.hits import Hit
from trialsift.expander.results.reasons import Match
from trialsift.model.concepts import MARKER_KINDS
from trialsift.model.queries.read import tagger_of
from trialsift.model.query import QueryConcept
from trialsift.model.text.folding import fold
from trialsift.model.vocabulary.table import Vocabulary


def added_by(hit: Hit, expansion: Expansion, vocabulary: Vocabulary) -> list[str]:
    """Such as `“AZD9291” (for Tagrisso)` and `Gefitinib, Afatinib (targets EGFR)`."""
    sources = {addition.id: addition.source for addition in expansion.additions}
    names: dict[str, list[str]] = defaultdict(list)
    for match in hit.matches if expansion.arm.synonyms else ():
        typed = next((one for one in expansion.query.concepts if vocabulary.is_a(one.id, match.id)), None)
        if match.added:
            names[sources[match.id]].append(match.name)
        elif typed and (other_name := _other_name(typed, match, hit.title, vocabulary)):
            names[f"for {typed.text}"] = [f"“{other_name}”"]
    return [f"{', '.join(found)} ({source})" for source, found in names.items()]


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
