"""Tags a trial: which concepts it names, where, and whether it wants or bars them."""

from bisect import bisect_left
from collections import Counter
from functools import cache
from operator import attrgetter

from msgspec.structs import astuple, replace

from trialsift.model import tags
from trialsift.model.concepts import MARKER_KINDS, Mention, is_mesh_descriptor, join_term, split_term
from trialsift.model.eligibility.sides import split_criteria
from trialsift.model.eligibility.stance import stance
from trialsift.model.tags.facts import trial_facts
from trialsift.model.tags.layout import SECTIONS, Layout, pack_span
from trialsift.model.text.context import read_criteria
from trialsift.model.text.folding import fold
from trialsift.model.text.names.scanning import automaton_scanner
from trialsift.model.text.tagger import Tagger
from trialsift.model.trial import TaggedTrial, Trial, whole_criteria
from trialsift.model.vocabulary.table import Vocabulary

# Raise it when a trial would get other tags or spans; an index of another version must be retagged.
TAGGER_VERSION = 3

_SUBJECT_SECTIONS = tags.HEADLINE + tags.KEYWORD + tags.INTERVENTION + tags.SUMMARY
# The kinds of concept that are worth the time of reading their sentence, by section.
_READ_IN_CONTEXT = dict.fromkeys(SECTIONS, MARKER_KINDS) | dict.fromkeys(
    tags.TITLE + tags.INCLUSION + tags.EXCLUSION, MARKER_KINDS | {"disease", "drug"}
)
# A passing mention of a disease or drug says nothing of its supertypes.
_PASSING_SECTIONS = tags.BODY + tags.EXCLUSION + tags.ALLOWED
_START, _ID = attrgetter("start"), attrgetter("id")


def with_sides(trial: Trial) -> Trial:
    """A copy that has its whole criteria, and the inclusion and exclusion that they give."""
    criteria = whole_criteria(trial)
    inclusion, exclusion = split_criteria(criteria)
    return replace(trial, criteria=criteria, inclusion=inclusion, exclusion=exclusion)


class Annotator:
    def __init__(self, vocabulary: Vocabulary) -> None:
        self.vocabulary = vocabulary
        self._tagger = Tagger(vocabulary, automaton_scanner(vocabulary.table.keys))
        self._tags_of = cache(self._tags_of_term)
        self._is_descriptor = cache(is_mesh_descriptor)

    def annotate(self, trial: Trial) -> TaggedTrial:
        trial = with_sides(trial)
        layout = Layout(trial)
        folded = fold(layout.text)
        mentions = self._tagger.find(layout.text, folded)
        cuts = [bisect_left(mentions, end, key=_START) for end in layout.ends]
        by_section = {
            section: mentions[a:b] for section, a, b in zip(SECTIONS, [0, *cuts], cuts, strict=False)
        }
        in_context = [
            m for section, kinds in _READ_IN_CONTEXT.items() for m in by_section[section] if m.kind in kinds
        ]
        read_criteria(layout.text, folded, in_context)
        spans = self._first_spans(by_section)
        spans |= trial_facts(trial, layout, folded, by_section, spans, self.vocabulary)
        counts = Counter(map(_ID, mentions))

        tagged = TaggedTrial(*astuple(trial)[: len(Trial.__struct_fields__)])
        tagged.tags, tagged.spans = " ".join(spans), list(spans.values())
        tagged.mesh = list(filter(self._is_descriptor, counts))
        tagged.mesh_counts = list(map(counts.__getitem__, tagged.mesh))
        subjects = {
            m.id: None
            for section in _SUBJECT_SECTIONS
            for m in by_section[section]
            if m.polarity != "negative"
        }
        tagged.subjects = list(subjects)
        tagged.scope_size = _count(tags.SCOPE, tagged.tags)
        tagged.demands = _count(tags.INCLUSION, tagged.tags) + _count(tags.PRIOR, tagged.tags)
        return tagged

    def _first_spans(self, by_section: dict[str, list[Mention]]) -> dict[str, int]:
        """Each tag with the span that first gives it; going backwards lets the first overwrite the rest."""
        spans: dict[str, int] = {}
        tags_of = self._tags_of
        for section, mentions in reversed(by_section.items()):
            for mention in reversed(mentions):
                if mention.context or mention.polarity != "positive":
                    found = tags_of(*stance(section, mention), "bare" in mention.context)
                else:
                    found = tags_of(section, mention.id, False)
                span = pack_span(mention.start, mention.end)
                for tag in found:
                    spans[tag] = span
        return spans

    def _tags_of_term(self, section: str, term: str, is_bare: bool) -> list[str]:
        concept_id, polarity = split_term(term)
        concept = self.vocabulary[concept_id]
        if concept.kind == "term":
            return [] if section == tags.EXCLUSION else tags.named(section, [term])
        is_marker = concept.kind in MARKER_KINDS
        sections = (
            section + tags.REQUIRED if is_marker and section in tags.SELECTING and not is_bare else section
        )
        found = tags.named(sections, [term])
        if is_marker or section not in _PASSING_SECTIONS:
            found += tags.narrower(
                sections, (join_term(one, polarity) for one in self.vocabulary.ancestors(concept_id))
            )
        # Barring triple-negative cancer does not bar every HER2-negative one, nor R-CHOP all rituximab.
        if polarity == "positive" and section != tags.EXCLUSION:
            for implied in concept.implies:
                # A platinum-resistant cancer is one that has had platinum.
                is_had = concept.kind == "disease" and self.vocabulary[split_term(implied)[0]].kind == "drug"
                found += self._tags_of(
                    tags.PRIOR if is_had and section in tags.SELECTING else section, implied, False
                )
        return found


def _count(section: str, joined_tags: str) -> int:
    return f" {joined_tags}".count(f" {section}:")
