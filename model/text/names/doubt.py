"""Decides whether a marker's name that is also a word or another acronym (MET, eGFR) means the marker."""

import re
from dataclasses import dataclass
from functools import cached_property

from trialsift.model.concepts import NEOPLASMS, Mention
from trialsift.model.text.markers.describe import Marker
from trialsift.model.vocabulary.table import Guard, Vocabulary

_KIDNEY_MEASURE = re.compile(
    r"\W{0,3}(?:(?:of|is|was|at least|below|above|less than|greater than) )*(?:[<>=\d]|\? ?\d)(?!\+|9 ?del)"
)
_KIDNEY_WORDS = re.compile(r"glomerul|creatinine|ml/min|kidney|\brenal (?!cell)|ckd")
# An acidity or a telephone, and no Philadelphia chromosome.
_PH_WITH_A_NUMBER = re.compile(r"ph[ :.]{1,2}\(?\d")
_BEFORE_A_WORD = re.compile(
    r"\b(?:a|the|test|was|were|is|are|be|been|has|have|not|of|at|for|in|to|brain|bone|liver) $"
)
_CODE_NUMBER = re.compile(r"-(\d+)(?![\d%+pq]|\.\d| ?(?:%|y(?:ea|r|o)))")
_STAIN = re.compile(r"cd\d{1,3}[a-z]?")
NEARBY = 40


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
        markers = [one for one in markers if not (self._is_a_measure(one) or self.is_code(one.name))]
        sure = [self._is_sure_marker(marker) for marker in markers]
        sure_ids = {marker.name.id for marker, is_sure in zip(markers, sure, strict=True) if is_sure}
        for order in (range(len(markers) - 1), reversed(range(len(markers) - 1))):
            for at in order:
                pair = markers[at : at + 2]
                if pair[0].is_listed and all(self.is_prominent(marker.name) for marker in pair):
                    sure[at] = sure[at + 1] = sure[at] or sure[at + 1]
        return [
            marker
            for marker, is_sure in zip(markers, sure, strict=True)
            if is_sure or (marker.name.id in sure_ids and self.has_capitals(marker.name))
        ]

    def _is_sure_marker(self, marker: Marker) -> bool:
        name = marker.name
        guard = self.guards.get(name.end, Guard.NONE)
        if guard == Guard.NONE or marker.partner:
            return True
        if not self.is_prominent(name):
            is_plain = guard == Guard.CAPITALS or marker.is_genetic or self._is_typed_symbol(name)
            is_plain |= marker.is_described and bool(_STAIN.fullmatch(self.lowered, name.start, name.end))
            return is_plain and (self.has_capitals(name) or marker.is_genetic)
        if not (self.typed or self.has_capitals(name)):
            return marker.is_genetic or (guard == Guard.CAPITALS and marker.is_described)
        if guard == Guard.CAPITALS or marker.is_described:
            return True
        return self.typed and self._is_typed_term(name)

    def _is_a_measure(self, marker: Marker) -> bool:
        return self._is_kidney_function(marker) or bool(
            _PH_WITH_A_NUMBER.match(self.lowered, marker.name.start)
        )

    def _is_kidney_function(self, marker: Marker) -> bool:
        name = marker.name
        if self.lowered[name.start : name.end] != "egfr" or marker.is_genetic or marker.after.is_therapy:
            return False
        if _KIDNEY_MEASURE.match(self.lowered, name.end):
            return True
        if self.typed and self.names_a_cancer:
            return False
        nearby = self.lowered[max(0, name.start - NEARBY) : name.end + NEARBY]
        return self.text[name.start : name.end] == "eGFR" or bool(_KIDNEY_WORDS.search(nearby))

    def _is_typed_symbol(self, name: Mention) -> bool:
        return self.typed and self._is_approved(name) and (self.names_a_cancer or self.is_whole_text(name))

    def _is_approved(self, name: Mention) -> bool:
        return name.id == f"gene:{self.text[name.start : name.end]}"

    def _is_typed_term(self, name: Mention) -> bool:
        is_prose = _BEFORE_A_WORD.search(self.lowered, max(0, name.start - NEARBY), name.start)
        is_plain = self._is_approved(name) and not (self.is_all_capitals and is_prose)
        has_cancer = self.names_a_cancer or self._names_only_an_organ
        return is_plain or self.is_whole_text(name) or (has_cancer and not is_prose)

    def is_code(self, name: Mention) -> bool:
        """Whether an acronym only begins a drug's code: ALK-001, APL-2. But HPV-31 is a type of HPV."""
        number = self.lowered.startswith("-", name.end) and _CODE_NUMBER.match(self.lowered, name.end)
        if not number or name.end not in self.guards:
            return False
        # A longer acronym takes a number for its subtype, as CMML-2 does.
        return len(number[1]) > 2 or (name.end - name.start <= 3 and self.vocabulary.is_a(name.id, NEOPLASMS))

    def is_whole_text(self, name: Mention) -> bool:
        return self._trimmed_length == name.end - name.start

    def has_capitals(self, name: Mention) -> bool:
        return not self.text[name.start + 1 : name.end].islower()

    def is_prominent(self, name: Mention) -> bool:
        return name.kind in ("marker", "variant") or name.id in self.vocabulary.prominent

    @cached_property
    def is_all_capitals(self) -> bool:
        return self.text.isupper()

    @cached_property
    def _trimmed_length(self) -> int:
        return len(self.text.strip())

    @cached_property
    def names_a_cancer(self) -> bool:
        """An acronym in doubt counts: in "kit gist", each name vouches for the other."""
        return any(self.vocabulary.is_a(name.id, NEOPLASMS) for name in self.names if name.kind == "disease")

    @cached_property
    def _names_only_an_organ(self) -> bool:
        """As "ar prostate" does, where the organ stands for its cancer."""
        cancers = (self.vocabulary.lookup(f"{word} cancer") for word in self.lowered.split())
        return not any(name.kind == "disease" for name in self.names) and any(
            cancer and cancer.readings[0] in self.vocabulary.prominent for cancer in cancers
        )
