"""Tags a trial: which concepts it names, where, and whether it wants or bars them."""

from bisect import bisect_left
from collections import Counter
from functools import cache
from operator import attrgetter

from msgspec.structs import astuple

from trialsift.model import tags
from trialsift.model.concepts import MARKER_KINDS, Mention, is_mesh_descriptor, join_term, split_term
from trialsift.model.facts import trial_facts
from trialsift.model.folding import fold
from trialsift.model.layout import PLACES, Layout, pack_span
from trialsift.model.stance import stance
from trialsift.model.tagger import Tagger
from trialsift.model.tagging.context import read_context
from trialsift.model.tagging.scanning import automaton_scanner
from trialsift.model.trial import TaggedTrial, Trial
from trialsift.model.vocabulary import Vocabulary

# Raise it when a trial would get other tags or spans; an index of another version must be retagged.
TAGGER_VERSION = 1

_SUBJECT_PLACES = tags.HEADLINE + tags.KEYWORD + tags.INTERVENTION + tags.SUMMARY
# Elsewhere only markers are worth the time of reading the sentence.
_CAREFUL_PLACES = tags.TITLE + tags.INCLUSION + tags.EXCLUSION
# A passing mention of a disease or drug says nothing of its supertypes.
_PASSING_PLACES = tags.BODY + tags.EXCLUSION + tags.ALLOWED
_SELECTING = tags.HEADLINE + tags.INCLUSION
_START, _ID = attrgetter("start"), attrgetter("id")


class Annotator:
    def __init__(self, vocabulary: Vocabulary) -> None:
        self.vocabulary = vocabulary
        self._tagger = Tagger(vocabulary, automaton_scanner(vocabulary.table.keys))
        self._tags_of = cache(self._tags_of_term)
        self._is_descriptor = cache(is_mesh_descriptor)

    def annotate(self, trial: Trial) -> TaggedTrial:
        layout = Layout(trial)
        folded = fold(layout.text)
        mentions = self._tagger.find(layout.text, folded)
        cuts = [bisect_left(mentions, end, key=_START) for end in layout.ends]
        by_place = {place: mentions[a:b] for place, a, b in zip(PLACES, [0, *cuts], cuts, strict=False)}

        first_spans: dict[tuple[str, str], int] = {}
        for place, found in by_place.items():
            is_careful = place in _CAREFUL_PLACES
            careful = [m for m in found if m.kind in MARKER_KINDS or (is_careful and m.kind != "term")]
            read_context(layout.text, folded, careful)
            for mention in found:
                if mention.kind == "term" and place == tags.EXCLUSION:
                    continue
                is_plain = not mention.context and mention.polarity == "positive"
                key = (place, mention.id) if is_plain else stance(place, mention)
                if key not in first_spans:
                    first_spans[key] = pack_span(mention.start, mention.end)
                if mention.kind in MARKER_KINDS and key[0] in _SELECTING and "bare" not in mention.context:
                    first_spans.setdefault((tags.REQUIRED, key[1]), pack_span(mention.start, mention.end))

        spans: dict[str, int] = {}
        for key, span in reversed(first_spans.items()):
            for tag in self._tags_of(*key):
                spans[tag] = span
        spans |= trial_facts(trial, layout, folded, by_place, spans, self.vocabulary)
        mesh = Counter(filter(self._is_descriptor, map(_ID, mentions)))
        return TaggedTrial(
            *astuple(trial)[: len(Trial.__struct_fields__)],
            tags=" ".join(spans),  # type: ignore[misc]
            spans=list(spans.values()),
            mesh=list(mesh),
            mesh_counts=list(mesh.values()),
            subjects=_subjects(by_place),
            title_diseases=len({m.id for m in by_place[tags.TITLE] if m.kind == "disease"}),
        )

    def _tags_of_term(self, place: str, term: str) -> list[str]:
        concept_id, polarity = split_term(term)
        concept = self.vocabulary[concept_id]
        found = tags.named(place, [term])
        if concept.kind in MARKER_KINDS or (concept.kind != "term" and place not in _PASSING_PLACES):
            found += tags.narrower(
                place, (join_term(a, polarity) for a in self.vocabulary.ancestors(concept_id))
            )
        # Barring triple-negative cancer does not bar every HER2-negative one.
        if polarity == "positive" and (place != tags.EXCLUSION or concept.kind == "drug"):
            for implied in concept.implies:
                found += self._tags_of(place, implied)
                if concept.kind == "disease" and place in _SELECTING:
                    found += self._tags_of(tags.REQUIRED, implied)
        return found


def _subjects(by_place: dict[str, list[Mention]]) -> list[str]:
    return list(
        {m.id: None for place in _SUBJECT_PLACES for m in by_place[place] if m.polarity != "negative"}
    )
