"""Tags a trial: which concepts it names, where, and whether it wants or bars them."""

from bisect import bisect_left
from collections import Counter
from functools import cache
from operator import attrgetter

from msgspec.structs import astuple, replace

from trialsift.model import tags
from trialsift.model.concepts import MARKER_KINDS, Mention, is_mesh_descriptor, join_term, split_term
from trialsift.model.eligibility.population import UNKNOWN, population_of, require
from trialsift.model.eligibility.read import Headline, Reading, read_eligibility
from trialsift.model.eligibility.requirements import encode_eligibility
from trialsift.model.eligibility.sides import outline_criteria, sides_of
from trialsift.model.eligibility.trust import weigh
from trialsift.model.eligibility.weights import shipped_weights
from trialsift.model.tags.facts import trial_facts
from trialsift.model.tags.filing import Filing, eligibility_tags
from trialsift.model.tags.layout import SECTIONS, Layout, pack_span
from trialsift.model.text.folding import Text
from trialsift.model.text.names.scanning import automaton_scanner
from trialsift.model.text.tagger import Tagger
from trialsift.model.text.tokens import Tokenizer
from trialsift.model.trial import TaggedTrial, Trial, whole_criteria
from trialsift.model.vocabulary.table import Vocabulary

# Raise it when a trial would get other tags or spans; an index of another version must be retagged.
TAGGER_VERSION = 3

_SUBJECT_SECTIONS = tags.HEADLINE + tags.KEYWORD + tags.INTERVENTION + tags.SUMMARY
# A passing mention of a disease or drug says nothing of its supertypes.
_PASSING_SECTIONS = tags.BODY + tags.EXCLUSION + tags.ALLOWED
_START, _ID = attrgetter("start"), attrgetter("id")


class Annotator:
    def __init__(self, vocabulary: Vocabulary, is_for_many: bool = True) -> None:
        """The automaton takes seconds to build, which only many trials repay."""
        self.vocabulary = vocabulary
        self._tagger = Tagger(vocabulary, automaton_scanner(vocabulary.table.keys) if is_for_many else None)
        self._tags_of = cache(self._tags_of_term)
        self._is_descriptor = cache(is_mesh_descriptor)

    def annotate(self, trial: Trial) -> TaggedTrial:
        tagged, spans, reading = self.by_rules(trial)
        weights, population = shipped_weights(), UNKNOWN
        if tags.CANCER in spans:
            population = population_of(reading, self.vocabulary, weights)
            require(population, reading, self.vocabulary, weights)
        weigh(reading, population, self.vocabulary, weights)
        spans |= dict.fromkeys(eligibility_tags(reading.eligibility, population, self.vocabulary), 0)
        tagged.tags, tagged.spans = " ".join(spans), list(spans.values())
        tagged.eligibility = encode_eligibility(reading.eligibility)
        tagged.scope_size = _count(tags.SCOPE, tagged.tags)
        tagged.demands = _count(tags.INCLUSION, tagged.tags) + _count(tags.PRIOR, tagged.tags)
        return tagged

    def by_rules(self, trial: Trial) -> tuple[TaggedTrial, dict[str, int], Reading]:
        """All that the fitted models have no part in: the trial's fields, its tags' spans, its criteria."""
        trial = replace(trial, criteria=whole_criteria(trial))
        layout = Layout(trial)
        text = Text(layout.text)
        mentions = self._tagger.find(text)
        cuts = [bisect_left(mentions, end, key=_START) for end in layout.ends]
        by_section = {
            section: mentions[a:b] for section, a, b in zip(SECTIONS, [0, *cuts], cuts, strict=False)
        }
        tokenizer = Tokenizer(text, mentions, self.vocabulary, "criteria")
        criteria, offset = outline_criteria(trial.criteria), layout.bounds(tags.INCLUSION)[0]
        headline = Headline(layout.items(tags.TITLE), layout.items(tags.CONDITION))
        reading = read_eligibility(tokenizer, criteria, offset, headline)
        names = [name for statement in reading.titles + reading.lines for name in statement.names]
        trial.inclusion, trial.exclusion = sides_of(criteria, trial.criteria)
        filing = Filing(tokenizer, by_section, names, criteria, offset)
        spans = self._first_spans(by_section, filing)
        spans |= trial_facts(trial, layout, text.folded, by_section, spans, self.vocabulary)
        counts = Counter(map(_ID, mentions))

        tagged = TaggedTrial(*astuple(trial)[: len(Trial.__struct_fields__)])
        tagged.mesh = list(filter(self._is_descriptor, counts))
        tagged.mesh_counts = list(map(counts.__getitem__, tagged.mesh))
        subjects = {
            m.id: None
            for section in _SUBJECT_SECTIONS
            for m in by_section[section]
            if m.polarity != "negative"
        }
        tagged.subjects = list(subjects)
        return tagged, spans, reading

    def _first_spans(self, by_section: dict[str, list[Mention]], filing: Filing) -> dict[str, int]:
        """Each tag with the span that first gives it; going backwards lets the first overwrite the rest."""
        spans: dict[str, int] = {}
        tags_of = self._tags_of
        for section, mentions in reversed(by_section.items()):
            for mention in reversed(mentions):
                found = tags_of(*filing.of(mention, section))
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
