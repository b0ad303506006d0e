"""Finds the names in a text, with what the words that touch a marker say of it."""

import re
from collections.abc import Iterable
from functools import lru_cache
from operator import attrgetter

from msgspec import Struct

from trialsift.model.concepts import MARKER_KINDS, Kind, Mention, Polarity, split_term
from trialsift.model.text.folding import Text, squeeze_spaces
from trialsift.model.text.markers.describe import describe_markers, mentions_of
from trialsift.model.text.markers.loose_changes import (
    candidate_words,
    find_elided_receptors,
    find_loose_changes,
    find_pd_1,
    find_run_in_genes,
    find_sibling_genes,
)
from trialsift.model.text.names.doubt import Doubt
from trialsift.model.text.names.ellipsis import find_elided
from trialsift.model.text.names.scanning import Scanner, sorted_scanner
from trialsift.model.text.names.shorthand import LONGEST_ACRONYM, read_minus_signs, trusted_names
from trialsift.model.text.names.states import with_states
from trialsift.model.vocabulary.table import Guard, Vocabulary

# Where each key of the vocabulary ends in a text, with its position in the table.
_Keys = Iterable[tuple[int, int]]

_START = attrgetter("start")
_NEXT_WORD = re.compile(r" (?!(?:and|or|with|in)\b)[A-Za-z]")
_BREAK = re.compile(r"[.;:]")


class _Entry(Struct, gc=False):
    length: int
    id: str
    kind: Kind
    polarity: Polarity
    guard: Guard
    # A well-known name can do without, in the right company: "met amplification", "s/p abi".
    needs_capitals: bool
    # The key has a gap where its name has a comma or a bracket, which a full stop must not fill.
    has_gap: bool


class _Entries(dict[int, _Entry]):
    def __init__(self, vocabulary: Vocabulary) -> None:
        self.vocabulary = vocabulary

    def __missing__(self, position: int) -> _Entry:
        key, guard, readings = self.vocabulary.name_at(position)
        concept_id, polarity = split_term(readings[0])
        kind = self.vocabulary[concept_id].kind
        is_word = guard == Guard.CONTEXT and (
            kind == "drug" or (kind == "disease" and len(key) > LONGEST_ACRONYM)
        )
        needs_capitals = bool(guard) and not (
            (kind == "gene" or is_word) and concept_id in self.vocabulary.prominent
        )
        has_gap = "  " in key and kind not in MARKER_KINDS
        entry = self[position] = _Entry(len(key), concept_id, kind, polarity, guard, needs_capitals, has_gap)
        return entry


class Tagger:
    def __init__(self, vocabulary: Vocabulary, scanner: Scanner | None = None) -> None:
        self.vocabulary = vocabulary
        self._scan = scanner or sorted_scanner(vocabulary.table.keys)
        self._entries = _Entries(vocabulary)

    def tag(self, text: str, *, typed: bool = False) -> list[Mention]:
        """The mentions in `text`, in order. `typed` is for a few search words, whose case says nothing."""
        tidy, origins = squeeze_spaces(text)
        mentions = self.find(Text(tidy), typed=typed)
        for mention in mentions:
            mention.start, mention.end = origins[mention.start], origins[mention.end - 1] + 1
        return mentions

    def find(self, spelt: Text, *, typed: bool = False) -> list[Mention]:
        """Like `tag`, for a text without spare spaces."""
        return self._find(spelt, self._scan(spelt.folded), typed)

    def find_each_way(self, spelt: Text, ways: Iterable[bool]) -> dict[bool, list[Mention]]:
        """`find` for each value of `typed`, on one scan."""
        keys = list(self._scan(spelt.folded))
        return {typed: self._find(spelt, keys, typed) for typed in ways}

    def _find(self, spelt: Text, keys: _Keys, typed: bool) -> list[Mention]:
        text, lowered, folded = spelt.written, spelt.lowered, spelt.folded
        names, guards = self._longest_names(text, keys, typed)
        doubt = Doubt(text, lowered, names, guards, self.vocabulary, typed)
        markers = self._markers(lowered, folded, names, doubt, typed)
        others = trusted_names(doubt, [name for name in names if name.kind not in MARKER_KINDS])
        diseases = [name for name in others if name.kind == "disease"]
        read_minus_signs(lowered, diseases, self.vocabulary)
        elided = find_elided(lowered, folded, diseases, self.vocabulary)
        found = _overlay(list(with_states(others, doubt)), sorted([*markers, *elided], key=_START))
        # Some markers are inferred rather than looked up, and a stored vocabulary may not have them.
        return [mention for mention in found if mention.kind != "marker" or self.vocabulary.get(mention.id)]

    def _longest_names(self, text: str, keys: _Keys, typed: bool) -> tuple[list[Mention], dict[int, Guard]]:
        """The names that no longer one overlaps, and the guards on them by where they end."""
        names: list[Mention] = []
        guards: dict[int, Guard] = {}
        entries = self._entries
        taken = 0
        for end, position in keys:
            entry = entries[position]
            start = end - entry.length
            if entry.needs_capitals and not typed and text[start + 1 : end].islower():
                continue
            if "\n" in text[start:end] or (entry.has_gap and _is_accidental(text, start, end, names)):
                continue
            if start < taken:
                if entry.length <= taken - names[-1].start:
                    continue
                while names and names[-1].end > start:
                    guards.pop(names.pop().end, None)
            if entry.kind == "marker" and text.startswith(")", end):
                # The key of del(17p) ends before its bracket.
                end += text.count("(", start, end) > text.count(")", start, end)
            if entry.guard:
                guards[end] = entry.guard
            names.append(Mention(entry.id, entry.kind, start, end, entry.polarity))
            taken = end
        return names, guards

    def _markers(
        self, lowered: str, folded: str, names: list[Mention], doubt: Doubt, typed: bool
    ) -> list[Mention]:
        genes = [name for name in names if name.kind in MARKER_KINDS]
        candidates = candidate_words(folded)
        if not genes and not candidates:
            return []
        starts = {gene.start for gene in genes}
        genes += (
            gene
            for gene in find_run_in_genes(folded, candidates, self.vocabulary)
            if gene.start not in starts
        )
        genes += list(find_sibling_genes(lowered, genes, self.vocabulary))
        genes += find_elided_receptors(lowered)
        genes.sort(key=_START)
        described = doubt.trusted_markers(describe_markers(lowered, genes, self.vocabulary))
        markers = [mention for marker in described for mention in mentions_of(marker)]
        loose = list(find_loose_changes(lowered, candidates, markers, self.vocabulary, typed))
        if loose:
            markers += [
                m for marker in describe_markers(lowered, loose, self.vocabulary) for m in mentions_of(marker)
            ]
        return [*markers, *find_pd_1(lowered, markers)]


@lru_cache(maxsize=2)
def tagger_of(vocabulary: Vocabulary) -> Tagger:
    return Tagger(vocabulary)


def _is_accidental(text: str, start: int, end: int, names: list[Mention]) -> bool:
    """Whether an inverted name, such as "lymphoma, mantle cell", only straddles two items of a list."""
    if _BREAK.search(text, start, end) or any(name.start < start < name.end for name in names[-3:]):
        return True
    return "," in text[start:end] and bool(_NEXT_WORD.match(text, end))


def _overlay(names: list[Mention], over: list[Mention]) -> list[Mention]:
    """Both lists in order, less the `names` that stand inside one of `over`."""
    if not over:
        return names
    covered = {position for mention in over for position in range(mention.start, mention.end)}
    kept = [
        name
        for name in names
        if name.start not in covered or (name.kind == "disease" and name.end - 1 not in covered)
    ]
    return sorted(kept + over, key=_START)
