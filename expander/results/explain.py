"""Says of each hit what matched, and whether it is Human PM."""

from collections.abc import Iterator

from trialsift.expander.expansion.case import Case
from trialsift.expander.results.checklists import Checker
from trialsift.expander.results.human_pm import Verdicts
from trialsift.expander.results.passages import Passages
from trialsift.expander.results.reasons import Explanation, Match
from trialsift.model import tags
from trialsift.model.tags.checks import Check, has
from trialsift.model.tags.layout import pack_span, unpack_span
from trialsift.model.tags.signs import MarkerSigns
from trialsift.model.text.folding import lower
from trialsift.model.text.tagger import tagger_of
from trialsift.model.trial import TaggedTrial
from trialsift.model.vocabulary.sorts import sorts_of

# The title is shown anyway, so a criterion tells the reader most.
_TELLING_ORDER = (
    tags.INCLUSION
    + tags.SUMMARY
    + tags.TITLE
    + tags.CONDITION
    + tags.INTERVENTION
    + tags.KEYWORD
    + tags.BODY
    + tags.EXCLUSION
)
# Criteria name a drug mostly in passing.
_DRUG_ORDER = tags.SUMMARY + tags.INTERVENTION + tags.TITLE + _TELLING_ORDER
_MOST_WORDS = 8
_OWN_ROLES = ("sought", "background", "prior")


class Explainer:
    def __init__(self, case: Case) -> None:
        self._case = case
        self.checker = Checker(case.query.patient, case.vocabulary, assessor=case.assessor)
        self._verdicts = Verdicts(case)
        self._typed = list(_typed_signs(case))
        self._added = list(_added_signs(case))
        self._all_added = has(*(check.tags for _, _, check in self._added))
        self._drug_ids = {drug.id for drug in case.drugs}
        query = case.query
        self._words = [
            lower(words) for words in (*query.phrases, *([] if query.is_note else query.other_words))
        ][:_MOST_WORDS]
        self._typed_names = {lower(concept.text) for concept in query.concepts if concept.role in _OWN_ROLES}
        self._conditions = {addition.id for addition in case.expansion.added("conditions")}

    def explain(self, trial: TaggedTrial, cohort: str | None = None) -> Explanation:
        passages = Passages(trial, cohort)
        found = [(id_, name, False, passages.spans_of(check)) for id_, name, check in self._typed]
        found += ((words, words, False, self._spans_of_words(words, passages)) for words in self._words)
        if present := passages.tags & self._all_added.tags:
            found += (
                (id_, name, True, passages.spans_of(check))
                for id_, name, check in self._added
                if check.passes(present)
            )
        marks = [span for *_, spans in found for span in spans]
        matches = {
            id_: Match(id_, name, added, passages.passage(self._most_telling(id_, spans, passages), marks))
            for id_, name, added, spans in found
            if spans
        }
        best = list(matches.values())
        says_typed_name = any(lower(passages.words(span)) in self._typed_names for span in marks) or any(
            passages.find(words) >= 0 for words in (*self._typed_names, *self._words)
        )
        is_only_added = all(match.added for match in best)
        return Explanation(
            best,
            best[0].passage if best else None,
            self._verdicts.verdict(trial, passages),
            only_by_expansion=bool(best) and self._case.expansion.arm.synonyms and not says_typed_name,
            recommended_for=[match.name for match in best if is_only_added and match.id in self._conditions],
        )

    def marks(self, line: str) -> list[tuple[int, int]]:
        """Where `line` names one of the patient's concepts, something narrower, or a prior drug's class."""
        vocabulary = self._case.vocabulary
        # A note's prose is full of headings such as Breast and Liver.
        wanted = {
            one.id
            for one in self._case.query.concepts
            if one.role != "ignored" and (one.role, one.kind) != ("background", "term")
        }
        wanted |= {therapy.id for therapy in self._case.query.patient.therapies}
        wanted |= {marker.gene for marker in self._case.markers}
        wanted |= {addition.id for addition in self._case.expansion.added("drugs")}
        classes = {
            one
            for drug in self._case.query.patient.therapies
            for one in vocabulary.ancestors(drug.id)
            if vocabulary[one].kind != "term" or "procedure" in sorts_of(one, vocabulary)
        }
        spans = {
            (m.start, m.end)
            for m in (tagger_of(vocabulary).tag(line) if wanted else [])
            if m.id in classes or not wanted.isdisjoint((m.id, *vocabulary.ancestors(m.id)))
        }
        return sorted(spans)

    def _most_telling(self, concept_id: str, spans: list[int], passages: Passages) -> int:
        order = _DRUG_ORDER if concept_id in self._drug_ids else _TELLING_ORDER

        def rank(span: int) -> tuple[bool, bool, int]:
            section = passages.section_at(unpack_span(span)[0])
            return section == tags.EXCLUSION, bool(passages.other_cohorts(span)), order.index(section)

        return min(spans, key=rank)

    @staticmethod
    def _spans_of_words(words: str, passages: Passages) -> list[int]:
        start = passages.find(words)
        is_wanted = start >= 0 and passages.section_at(start) != tags.EXCLUSION
        return [pack_span(start, start + len(words))] if is_wanted else []


def _typed_signs(case: Case) -> Iterator[tuple[str, str, Check]]:
    """An id and a name for each typed concept, and the tags that show it, the rarest kind first."""
    for marker in case.markers:
        yield marker.id, marker.concept.name + _state(marker), marker.site_at(tags.ANYWHERE)
        yield marker.gene, case.vocabulary[marker.gene].name + _state(marker), marker.mentioned
    for marker in case.minor_markers:
        yield marker.gene, case.vocabulary[marker.gene].name + _state(marker), marker.gene_at(tags.REQUIRED)
    for concept in (*case.drugs, *case.topics, *case.minor_concepts, *filter(None, [case.disease])):
        yield concept.id, concept.concept.name, concept.anywhere
    for drug in case.prior:
        yield drug.id, f"prior {drug.concept.name}", drug.at(tags.PRIOR)
    for finding in case.query.with_role("background", {"disease"}):
        yield finding.id, finding.name, has(tags.named(tags.HEADLINE + tags.INCLUSION, [finding.id]))


def _state(marker: MarkerSigns) -> str:
    return "" if marker.polarity == "positive" else f" {marker.polarity}"


def _added_signs(case: Case) -> Iterator[tuple[str, str, Check]]:
    places = {
        "drugs": tags.STUDIED,
        "recommended": tags.HEADLINE + tags.INTERVENTION,
        "conditions": tags.HEADLINE,
    }
    for addition in case.expansion.additions:
        if addition.kind in places:
            yield addition.id, addition.name, has(tags.named(places[addition.kind], [addition.id]))
        elif addition.kind == "related" and addition.origin == case.query.diagnosis:
            yield addition.id, addition.name, has(tags.named(tags.SCOPE, [addition.id]))
        elif addition.kind == "related":
            marker = next(marker for marker in case.markers if marker.id == addition.origin)
            yield addition.id, addition.name, marker.family_at(tags.ANYWHERE)
