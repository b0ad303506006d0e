"""Decides whether a name that is also a word or another acronym (MET, ALL, eGFR) means its concept."""

import re
from dataclasses import dataclass
from functools import cached_property

from trialsift.model.concepts import NEOPLASMS, Mention
from trialsift.model.tagging.markers import Marker
from trialsift.model.vocabulary import Guard, Vocabulary

_KIDNEY_MEASURE = re.compile(
    r"\W{0,3}(?:(?:of|is|was|at least|below|above|less than|greater than) )*[<>=?\d](?!\+|9 ?del)"
)
_KIDNEY_WORDS = re.compile(r"glomerul|creatinine|ml/min|kidney|renal (?!cell)|ckd")
_BEFORE_A_DISEASE = re.compile(
    r"(?:\+|\b(?:with|relapsed|refractory|diagnosed|pediatric|childhood|adult|positive|negative|risk|cell"
    r"|[bt]|r/r))[ -]$"
)
_BEFORE_A_WORD = re.compile(
    r"\b(?:a|the|test|was|were|is|are|be|been|has|have|not|of|at|for|in|to|brain|bone|liver) $"
)
_NEARBY = 40


@dataclass
class Doubt:
    text: str
    lowered: str
    names: list[Mention]
    guards: dict[int, Guard]
    vocabulary: Vocabulary
    typed: bool

    def trusted_markers(self, markers: list[Marker]) -> list[Marker]:
        """A doubtful marker also counts in a list with a sure one, or if it is sure elsewhere."""
        markers = [marker for marker in markers if not self._is_kidney_function(marker)]
        sure = [self._is_sure_marker(marker) for marker in markers]
        sure_ids = {marker.name.id for marker, is_sure in zip(markers, sure, strict=True) if is_sure}
        for order in (range(len(markers) - 1), reversed(range(len(markers) - 1))):
            for at in order:
                pair = markers[at : at + 2]
                if pair[0].is_listed and all(self._is_prominent(marker.name) for marker in pair):
                    sure[at] = sure[at + 1] = sure[at] or sure[at + 1]
        return [
            marker
            for marker, is_sure in zip(markers, sure, strict=True)
            if is_sure or (marker.name.id in sure_ids and self._has_capitals(marker.name))
        ]

    def trusted_names(self, names: list[Mention]) -> list[Mention]:
        guards = self.guards
        return [name for name in names if name.end not in guards or self._is_sure_name(name)]

    def _is_sure_marker(self, marker: Marker) -> bool:
        name = marker.name
        guard = self.guards.get(name.end, Guard.NONE)
        if guard == Guard.NONE or marker.partner:
            return True
        if not self._is_prominent(name):
            is_plain = guard == Guard.CAPITALS or marker.is_genetic or self._is_typed_symbol(name)
            return is_plain and (self._has_capitals(name) or marker.is_genetic)
        if not (self.typed or self._has_capitals(name)):
            return marker.is_genetic or (guard == Guard.CAPITALS and marker.is_described)
        if guard == Guard.CAPITALS or marker.is_described:
            return True
        return self.typed and self._is_typed_term(name)

    def _is_sure_name(self, name: Mention) -> bool:
        has_capitals = self._has_capitals(name)
        if self.guards[name.end] == Guard.CAPITALS:
            return has_capitals or self._is_prominent(name) or name.end - name.start > 3
        if self.typed and has_capitals and not self.text.isupper():
            return True
        if self._is_prominent(name) and name.kind == "disease":
            follows_cue = _BEFORE_A_DISEASE.search(self.lowered, max(0, name.start - _NEARBY), name.start)
            if has_capitals and (follows_cue or self._is_whole_text(name)):
                return True
            if follows_cue and self.typed and name.end == len(self.text.rstrip()):
                return True
        return has_capitals and name.id in self._unguarded_ids

    def _is_kidney_function(self, marker: Marker) -> bool:
        name = marker.name
        if self.lowered[name.start : name.end] != "egfr" or marker.is_genetic or marker.after.is_therapy:
            return False
        if _KIDNEY_MEASURE.match(self.lowered, name.end):
            return True
        if self.typed and self._names_a_cancer:
            return False
        nearby = self.lowered[max(0, name.start - _NEARBY) : name.end + _NEARBY]
        return self.text[name.start : name.end] == "eGFR" or bool(_KIDNEY_WORDS.search(nearby))

    def _is_typed_symbol(self, name: Mention) -> bool:
        return self.typed and self._is_approved(name) and (self._names_a_cancer or self._is_whole_text(name))

    def _is_approved(self, name: Mention) -> bool:
        return name.id == f"gene:{self.text[name.start : name.end]}"

    def _is_typed_term(self, name: Mention) -> bool:
        is_prose = _BEFORE_A_WORD.search(self.lowered, max(0, name.start - _NEARBY), name.start)
        is_plain = self._is_approved(name) and not (self.text.isupper() and is_prose)
        return is_plain or self._is_whole_text(name) or (self._names_a_cancer and not is_prose)

    def _is_whole_text(self, name: Mention) -> bool:
        return len(self.text.strip()) == name.end - name.start

    def _has_capitals(self, name: Mention) -> bool:
        return not self.text[name.start + 1 : name.end].islower()

    def _is_prominent(self, name: Mention) -> bool:
        return name.kind in ("marker", "variant") or name.id in self.vocabulary.prominent

    @cached_property
    def _unguarded_ids(self) -> set[str]:
        return {name.id for name in self.names if name.end not in self.guards}

    @cached_property
    def _names_a_cancer(self) -> bool:
        return any(self.vocabulary.is_a(name.id, NEOPLASMS) for name in self.names if name.kind == "disease")
