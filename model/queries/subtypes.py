"""Cancers that are named in parts: `EGFR lung`, `adenocarcinoma of the left lung`, `NSCLC, squamous`."""

import re
from collections.abc import Container, Iterator
from itertools import islice

from msgspec.structs import replace

from trialsift.model.concepts import (
    CANCER_DRUGS,
    HISTOLOGIES,
    MARKER_KINDS,
    NEOPLASMS,
    SITELESS_CANCERS,
    Mention,
    Span,
)
from trialsift.model.tags.signs import BASKETS
from trialsift.model.text.outline import sentence_around
from trialsift.model.vocabulary.sorts import METASTASIS
from trialsift.model.vocabulary.table import Vocabulary

# A cancer, and where the words stand that told it.
Part = tuple[str, Span]

_WORD = re.compile(r"[^\W\d]+")
_MASS = re.compile(r"\b(?:mass|tumou?r|nodule|lump|primary)\b", re.I)
_ANOTHER_FINDING = re.compile(r"\b(?:metasta[st][ei]s|mets|to|with|invading|involving|and|or)\b", re.I)
_SPREAD_FOLLOWS = re.compile(r"\W*(?:and \w+ )?(?:metasta[st][ei]s|mets|lesions)\b", re.I)
_SAMPLE = re.compile(r"\b(?:biops|bx|aspirat|fna|lesion|nodule|cytolog|metasta)", re.I)
# Shorthand and parts that stand for an organ.
_ORGANS = {
    word: organ
    for organ, words in {
        "lung": "rul rml rll lul lll lingula bronchus",
        "pancreatic": "panc uncinate",
        "colon": "cecum caecum cecal caecal sigmoid",
        "endometrial": "uterus endometrium ein",
        "gastric": "antrum antral",
        "esophageal": "esoph oesoph",
        "oropharyngeal": "tonsil bot",
    }.items()
    for word in words.split()
} | {"anal verge": "rectal"}
_SPECIMEN = re.compile(
    r"(?:^|(?<=: ))[^\n:]{0,70}\b(?:biops(?:y|ies)|bx|\w+ectomy|resection|excision|curettage)\b", re.I | re.M
)
_WITH_ITS_EXTENT = re.compile(r"m[A-Z]{2}|MBC")
_OF_SEVERAL_ORGANS = re.compile(r"(?:Invasive|Endometrioid) carcinoma")
_CA = re.compile(r"\bca\.? (?:of )?(?:the )?(?=[a-z])", re.I)
_OF_AN_ORGAN = re.compile(r" of ")
_MOST_WORDS = 3
_MOST_PARENTS = 2
_MOST_CANCERS = 12
_REACH = 50


def is_a_histology(cancer: str, vocabulary: Vocabulary) -> bool:
    """It says nothing of the organ, as "acinar adenocarcinoma" does not."""
    if cancer in SITELESS_CANCERS or _OF_SEVERAL_ORGANS.fullmatch(vocabulary[cancer].name):
        return True
    lineage = (vocabulary[one].name for one in (cancer, *vocabulary.ancestors(cancer)) if one != NEOPLASMS)
    is_placed = any(name.endswith(" cancer") for name in lineage)
    return not is_placed and any(vocabulary.is_a(cancer, one) for one in HISTOLOGIES[:2])


def with_whole_cancers(
    mentions: list[Mention], text: str, not_had: Container[int], vocabulary: Vocabulary
) -> list[Mention]:
    """`not_had` holds where the diseases start that are denied, or a relative's."""
    parts = _Parts(text, mentions, not_had, vocabulary)
    if parts.cancers:
        # Laid over one another, the last wins: that should be the one that names an organ.
        cancers = sorted(parts.cancers[:_MOST_CANCERS], key=lambda cancer: cancer.id not in SITELESS_CANCERS)
        wholes = list(filter(None, map(parts.whole, cancers)))
    elif clipped := list(islice(parts.after_ca(), 1)):
        wholes = clipped
    elif _implies_cancer(mentions, vocabulary):
        wholes = [Mention(site, "disease", *span) for site, span in islice(parts.sites(0, len(text)), 1)]
    else:
        return mentions
    for whole in wholes:
        mentions = [m for m in mentions if m.end <= whole.start or m.start >= whole.end] + [whole]
    return sorted(mentions, key=lambda mention: mention.start)


def _implies_cancer(mentions: list[Mention], vocabulary: Vocabulary) -> bool:
    """Among markers, cancer drugs and metastases, an organ stands for its cancer."""
    diseases = [vocabulary[m.id].name for m in mentions if m.kind == "disease" and m.polarity == "positive"]
    if diseases:
        return all(map(METASTASIS.search, diseases))
    return any(m.kind in MARKER_KINDS or vocabulary.is_a(m.id, CANCER_DRUGS) for m in mentions)


class _Parts:
    def __init__(
        self, text: str, mentions: list[Mention], not_had: Container[int], vocabulary: Vocabulary
    ) -> None:
        self.text = text
        self.vocabulary = vocabulary
        self.cancers = [
            m
            for m in mentions
            if m.polarity == "positive"
            and vocabulary.is_a(m.id, NEOPLASMS)
            and not METASTASIS.search(vocabulary[m.id].name)
        ]
        self.placed = [
            m
            for m in self.cancers
            if m.start not in not_had and not is_a_histology(m.id, vocabulary) and m.id not in BASKETS
        ]
        self.not_had = not_had
        # Their words are no part of another name.
        self.taken = [m for m in mentions if m.kind != "term" and m.id not in SITELESS_CANCERS]

    def whole(self, cancer: Mention) -> Mention | None:
        start, end = self._around(cancer.start, cancer.end)
        if another := _ANOTHER_FINDING.search(self.text, cancer.end, end):
            end = another.start()
        beside = [(cancer.end, end), (start, cancer.start)]
        found = next(self._subtypes(cancer, beside), None) if cancer.id not in SITELESS_CANCERS else None
        if found is None and is_a_histology(cancer.id, self.vocabulary):
            found = next(self._at_sites(cancer, beside), None)
        elif found is None and _OF_AN_ORGAN.match(self.text, cancer.end):
            found = next(self._of_another_organ(cancer, beside[0]), None)
        if found is None:
            return None
        whole, (part_start, part_end) = replace(cancer, id=found[0]), found[1]
        first, last = min(cancer.start, part_start), max(cancer.end, part_end)
        is_parted = any(first <= m.start < last for m in self.taken if m is not cancer)
        # The span of "mUC" must stay, as it also says that the cancer has spread.
        is_parted |= bool(_WITH_ITS_EXTENT.match(self.text, cancer.start))
        return whole if is_parted or first < start or last > end else replace(whole, start=first, end=last)

    def sites(self, start: int, end: int) -> Iterator[Part]:
        for words, span in self._phrases(start, end):
            site = self._cancer_named(f"{words} cancer")
            is_spared = self.text.endswith(("no ", "No ", "without "), 0, span[0])
            if (
                site
                and site not in SITELESS_CANCERS
                and not (is_spared or _SPREAD_FOLLOWS.match(self.text, span[1]))
            ):
                yield site, span

    def after_ca(self) -> Iterator[Mention]:
        """As in "Ca rectum"."""
        for ca in islice(_CA.finditer(self.text), _MOST_CANCERS):
            for site, (start, end) in islice(self.sites(ca.end(), ca.end() + _REACH), 1):
                if start == ca.end():
                    yield Mention(site, "disease", ca.start(), end)

    def _at_sites(self, cancer: Mention, reaches: list[Span]) -> Iterator[Part]:
        """The organ stands beside the histology, or beside a mass."""
        if cancer.id == NEOPLASMS and self.placed:
            return
        if self.placed:
            # After another cancer, an organ that was biopsied is more often where that has spread.
            reaches = [reach for reach in reaches if not _SAMPLE.search(self.text, *reach)]
        elif cancer.id != NEOPLASMS and cancer.start not in self.not_had:
            reaches += self._specimen_of(cancer)
            reaches += (self._around(*m.span()) for m in islice(_MASS.finditer(self.text), _MOST_CANCERS))
        for reach in reaches:
            for site, (start, end) in self.sites(*reach):
                yield self._of_organ(cancer, self.text[start:end]) or site, (start, end)

    def _specimen_of(self, cancer: Mention) -> list[Span]:
        """The line that names the tissue, as in "Stomach, biopsy:", unless that holds a metastasis."""
        if self.text[max(0, cancer.start - 11) : cancer.start].lower() == "metastatic ":
            return []
        return [line.span() for line in _SPECIMEN.finditer(self.text, 0, cancer.start)][-1:]

    def _of_another_organ(self, cancer: Mention, reach: Span) -> Iterator[Part]:
        """A ductal adenocarcinoma is of the breast, unless it is "of the pancreatic head"."""
        for site, (start, end) in islice(self.sites(reach[0], min(reach[1], reach[0] + 22)), 1):
            is_akin = self.vocabulary.is_a(cancer.id, site) or self.vocabulary.is_a(site, cancer.id)
            if not is_akin and self.text.endswith("adenocarcinoma", 0, cancer.end):
                yield self._of_organ(cancer, self.text[start:end]) or site, (start, end)

    def _of_organ(self, cancer: Mention, organ: str) -> str | None:
        organ = _ORGANS.get(organ.lower(), organ)
        kinds = (cancer.id, *(one for one in HISTOLOGIES if self.vocabulary.is_a(cancer.id, one)))
        return next(
            filter(None, (self._cancer_named(f"{organ} {self.vocabulary[one].name}") for one in kinds)), None
        )

    def _subtypes(self, cancer: Mention, reaches: list[Span]) -> Iterator[Part]:
        """Words nearby that, put before a name of the cancer or of a parent, name a subtype."""
        if cancer.id in BASKETS:
            return
        lineage = (cancer.id, *self.vocabulary.ancestors(cancer.id)[:_MOST_PARENTS])
        names = (self.text[cancer.start : cancer.end], *(self.vocabulary[one].name for one in lineage))
        for reach in reaches:
            for words, span in self._phrases(*reach):
                for name in names:
                    subtype = self._cancer_named(f"{words} {name}")
                    if subtype and cancer.id in self.vocabulary.ancestors(subtype):
                        yield subtype, span

    def _around(self, start: int, end: int) -> Span:
        first, last = sentence_around(self.text, start)
        return max(first, start - _REACH), min(last, end + _REACH)

    def _phrases(self, start: int, end: int) -> Iterator[tuple[str, Span]]:
        """Runs of free words, the first and longest first."""
        taken = [m for m in self.taken if m.start < end and m.end > start]
        words = [
            word
            for word in _WORD.finditer(self.text, start, end)
            if not any(m.start <= word.start() < m.end for m in taken)
        ]
        for at, first in enumerate(words):
            for last in reversed(words[at : at + _MOST_WORDS]):
                words_there = self.text[first.start() : last.end()]
                yield _ORGANS.get(words_there.lower(), words_there), (first.start(), last.end())

    def _cancer_named(self, text: str) -> str | None:
        """Only one that clinicians search for: few trials say "ascending colon cancer"."""
        name = self.vocabulary.lookup(text)
        cancer = name.readings[0] if name else None
        is_known = cancer in self.vocabulary.prominent and cancer not in BASKETS
        return cancer if cancer and is_known and self.vocabulary.is_a(cancer, NEOPLASMS) else None
