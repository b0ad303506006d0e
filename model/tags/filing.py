"""The section that each mention is filed under, by whether its trial wants, bars or merely allows it."""

from bisect import bisect_right

from trialsift.model import tags
from trialsift.model.concepts import MARKER_KINDS, Mention, join_term
from trialsift.model.eligibility.atoms import is_spoken_of, states_of
from trialsift.model.eligibility.clauses import Stance
from trialsift.model.eligibility.population import Population
from trialsift.model.eligibility.projection import USUAL, closing_traits
from trialsift.model.eligibility.requirements import Criterion, Eligibility
from trialsift.model.text.context import read_context
from trialsift.model.text.outline import sentence_around
from trialsift.model.text.tokens import Token, Tokenizer
from trialsift.model.vocabulary.table import Vocabulary

# A section, a term, and whether a marker is only named rather than stated.
Entry = tuple[str, str, bool]

_SORT_TAGS = {
    "untreated": tags.UNTREATED,
    "treated": tags.PRETREATED,
    "early": tags.EARLY,
    "advanced": tags.ADVANCED,
}
_UNREAD: tuple[None, Stance] = (None, "want")
_OTHER_SECTIONS = tags.CONDITION + tags.KEYWORD + tags.SUMMARY + tags.BODY


def eligibility_tags(eligibility: Eligibility, population: Population, vocabulary: Vocabulary) -> list[str]:
    traits = closing_traits(eligibility, vocabulary)
    sorts = [_SORT_TAGS[sort] for sort in population.sorts(traits)]
    return tags.named(tags.CLOSED, sorted(traits - USUAL.keys())) + sorts


class Filing:
    def __init__(
        self,
        tokenizer: Tokenizer,
        by_section: dict[str, list[Mention]],
        names: list[tuple[Token, Stance]],
        criteria: list[Criterion],
        offset: int,
    ) -> None:
        self._read = {id(token.value): (token, stance) for token, stance in names}
        self._starts = [line.start + offset for line in criteria]
        self._criteria = criteria
        # In a trial for those about to have a drug, "after" it only sets a date.
        self._planned = {token.id for token, _ in names if "plan" in token.context}
        # Elsewhere only a marker is worth the time of reading its sentence.
        end = 0
        for mention in (
            one for section in _OTHER_SECTIONS for one in by_section[section] if one.kind in MARKER_KINDS
        ):
            if mention.start >= end:
                start, end = sentence_around(tokenizer.text.written, mention.start)
                tokens = tokenizer.tokens(start, end)
                read_context(tokens)
                self._read |= {id(token.value): (token, "want") for token in tokens if token.kind == "marker"}

    def of(self, mention: Mention, section: str) -> Entry:
        is_criterion = section == tags.INCLUSION
        token, stance = self._read.get(id(mention), _UNREAD)
        is_excluding = (
            is_criterion and self._criteria[bisect_right(self._starts, mention.start) - 1].side == "exclusion"
        )
        if token is None:
            return (
                (tags.ALLOWED if mention.kind != "term" else tags.EXCLUSION) if is_excluding else section,
                mention.term,
                True,
            )
        if token.kind == "marker":
            return _marker(token, stance, section, is_excluding)
        is_denied = token.polarity == "negative"
        if stance == "permit" or is_spoken_of(token):
            return (
                tags.ALLOWED if (is_criterion and "plan" not in token.context) or is_excluding else section,
                mention.id,
                False,
            )
        if (stance == "bar") != is_denied:
            is_partial = states_of(token) or token.context.keys() & {"time", "ongoing", "count"}
            return tags.ALLOWED if is_partial else tags.EXCLUSION, mention.id, False
        if is_excluding:
            return tags.ALLOWED, mention.id, False
        is_dated = "time" in token.context or ("sequel" in token.context and mention.id in self._planned)
        is_had = (
            mention.kind == "drug"
            and "prior" in token.context
            and (not is_dated or "failure" in token.context)
        )
        return tags.PRIOR if is_had else section, mention.id, False


def _marker(token: Token, stance: Stance, section: str, is_excluding: bool) -> Entry:
    term, is_bare = join_term(token.id, token.polarity), "bare" in token.roles
    if "optional" in token.context or (
        "aim" in token.roles and (section == tags.INCLUSION or token.polarity == "negative")
    ):
        return tags.ALLOWED, token.id, is_bare
    if stance == "bar":
        return tags.ALLOWED if is_bare or is_spoken_of(token) else tags.EXCLUSION, term, is_bare
    if is_excluding:
        return tags.ALLOWED, term, is_bare
    return section, term, is_bare or stance == "permit"
