"""Turns the names of genes and markers into what is said of them: `BRAF V600E`, `HER2-low`, `anti-EGFR`."""

import re
from itertools import pairwise, zip_longest

from msgspec import Struct
from msgspec.structs import replace

from trialsift.model.concepts import Mention, Polarity
from trialsift.model.text.markers.attributes import Attributes, read_after, read_before
from trialsift.model.text.markers.patterns import stands_for_its_drugs
from trialsift.model.text.markers.scores import PD_L1
from trialsift.model.vocabulary.derived import change_of, gene_of, symbol_of
from trialsift.model.vocabulary.table import Vocabulary

_LIST_GAP = re.compile(r"[ )\-]*(?:[,/(&]|,? ?\b(?:and/or|and|or|nor)\b) ?(?:anti-? ?|of |in )?")
_HIGH_PD_L1 = "marker:PD-L1-high"
_BARE = frozenset({"bare"})
# A name such as MSI-H is its own result, but one such as PR is not.
_UNSAID = frozenset({"unsaid"})
_PENDING = _BARE | {"pending"}
_EQUIVOCAL = frozenset({"equivocal"})
_AIM = _BARE | {"aim"}
_CONJUNCTION = re.compile(r"[/(&]|and|or")
_SCREENED = re.compile(r":| (?:not detected|wild|wt\b)")
_LABEL_GAP = re.compile(r": | [|-] ")
_WHOLE_EXON = re.compile(r"exon\d+")
_PATHWAY = re.compile(r"-[a-z]+\d?\b(?<!positive)(?<!negative)| (?:pathway|axis|signal)")


class Marker(Struct):
    name: Mention
    before: Attributes
    after: Attributes
    # Joined to the next marker in a list such as "EGFR, ALK or ROS1".
    is_listed: bool = False
    partner: str | None = None

    @property
    def is_described(self) -> bool:
        return bool(self.before or self.after or self.partner)

    @property
    def is_genetic(self) -> bool:
        return self.before.is_genetic or self.after.is_genetic or self.partner is not None


def describe_markers(lowered: str, names: list[Mention], vocabulary: Vocabulary) -> list[Marker]:
    markers: list[Marker] = []
    for position, name in enumerate(names):
        taken = markers[-1].after.end if markers else 0
        # A little-known symbol, such as the INS of "exon 20 ins", does not end a description.
        later_genes = (
            other.start
            for other in names[position + 1 : position + 9]
            if other.kind != "variant" and other.id in vocabulary.prominent
        )
        limit = next(later_genes, len(lowered))
        if markers and _names_its_change(lowered, markers[-1], name):
            _add_change(lowered, markers[-1].after, name, limit)
        elif name.start >= taken:
            marker = Marker(name, read_before(lowered, name, taken), read_after(lowered, name, limit))
            if not marker.is_described and stands_for_its_drugs(lowered, name):
                marker.after.is_therapy = not marker.after.is_question
            if markers and _is_fusion(lowered, markers[-1], marker):
                marker = _fuse(markers.pop(), marker, vocabulary)
            elif markers and _is_answer(lowered, markers[-1], marker):
                markers.pop()
            markers.append(marker)
    _share_within_lists(lowered, markers)
    return markers


def _names_its_change(lowered: str, marker: Marker, name: Mention) -> bool:
    """As in "BRAF c.1799T>A" and "HER2 YVMA", where the table knows the second name."""
    if name.kind != "variant" or gene_of(name.id) != marker.name.id:
        return False
    return len(lowered[marker.after.end : name.start].strip(" (")) == 0


def _add_change(lowered: str, found: Attributes, name: Mention, limit: int) -> None:
    found.changes.append(change_of(name.id))
    found.is_genetic = True
    if name.end > found.end:
        rest = read_after(lowered, name, limit)
        found.end, found.polarity = rest.end, rest.polarity or found.polarity
        found.is_therapy = rest.is_therapy


def _is_answer(lowered: str, label: Marker, marker: Marker) -> bool:
    """In "MSI status: MSS", the first name only labels the second."""
    is_label = label.name.id == marker.name.id and not label.is_described
    return is_label and bool(_LABEL_GAP.fullmatch(lowered, label.after.end, marker.before.start))


def _is_fusion(lowered: str, first: Marker, second: Marker) -> bool:
    if not first.name.kind == second.name.kind == "gene" or first.name.id == second.name.id:
        return False
    gap = lowered[first.name.end : second.name.start]
    if gap == "::":
        return True
    in_pathway = _PATHWAY.match(lowered, second.name.end) and not second.after
    return gap == "-" and not (first.partner or in_pathway or second.after.is_therapy or first.after)


def _fuse(first: Marker, second: Marker, vocabulary: Vocabulary) -> Marker:
    """The gene that drugs aim at carries the fusion, whichever side it is written on."""

    def is_target(marker: Marker) -> bool:
        gene = marker.name.id
        return bool(vocabulary.treatments(gene) or vocabulary.treatments(f"variant:{symbol_of(gene)}:fusion"))

    driver, partner = (first, second) if is_target(first) and not is_target(second) else (second, first)
    name = Mention(driver.name.id, "gene", first.name.start, second.name.end)
    return Marker(name, first.before, second.after, partner=symbol_of(partner.name.id))


def _share_within_lists(lowered: str, markers: list[Marker]) -> None:
    """In "mutations in KRAS or NRAS" and "EGFR, ALK or ROS1 inhibitors", one word describes every gene."""
    items: list[Marker] = []
    has_conjunction = False
    for marker, following in zip_longest(markers, markers[1:]):
        items.append(marker)
        gap = following and _LIST_GAP.fullmatch(lowered, marker.after.end, following.name.start)
        marker.is_listed = bool(gap)
        # In "loss of MLH1 and PMS2, HER2 negative", the list is over at the comma.
        # So it is after "(ER or PR)".
        is_closed = gap and (items[0].before or ")" in gap[0]) and gap[0].strip(" )") == ","
        is_over = has_conjunction and is_closed
        if gap and not is_over and _awaits_a_verdict(marker) and following.name.polarity == "positive":
            has_conjunction |= bool(_CONJUNCTION.search(gap[0]))
            continue
        # Commas alone also part unrelated findings, as in "BRCA2, HER2 negative".
        is_a_row = len(items) > 2 or bool(_SCREENED.match(lowered, marker.name.end))
        is_screened = is_a_row and (_is_without_a_finding(marker) or marker.after.alterations == ["mutation"])
        if has_conjunction or is_screened:
            _share(items)
        items, has_conjunction = [], False


def _awaits_a_verdict(marker: Marker) -> bool:
    """It is only named, perhaps with the exons that were looked at."""
    after = marker.after
    names_only_exons = bool(after.changes) and all(map(_WHOLE_EXON.fullmatch, after.changes))
    return not after or (names_only_exons and not (after.polarity or after.alterations))


def _is_without_a_finding(marker: Marker) -> bool:
    return marker.after.polarity == "negative" or marker.after.is_question or marker.after.is_pending


def _share(items: list[Marker]) -> None:
    for marker in items[:-1]:
        if not marker.before and (not marker.after or _is_without_a_finding(items[-1])):
            marker.after = _shared(items[-1].after, marker.after)
    for marker, following in pairwise(items):
        if not following.is_described:
            following.before = _shared(marker.before, following.before)


def _shared(source: Attributes, own: Attributes) -> Attributes:
    alterations = source.alterations or (["mutation"] if source.changes else [])
    return replace(source, start=own.start, end=own.end, changes=[], alterations=alterations)


def mentions_of(marker: Marker) -> list[Mention]:
    name, before, after = marker.name, marker.before, marker.after
    start, end, symbol = before.start, after.end, symbol_of(name.id)
    changes = _changes(marker)
    if name.kind != "marker" and (before.is_therapy or after.is_therapy):
        # A "KRAS G12C inhibitor" is a drug, and also says which change it is for.
        aims = [Mention(f"variant:{symbol}:{c}", "variant", start, end, context=_AIM) for c in changes]
        return [Mention(f"class:{symbol}", "drug", start, end), *aims]
    polarity = (
        (after.polarity or before.polarity or "positive") if name.polarity == "positive" else name.polarity
    )
    context = _context(marker, polarity)
    is_high = before.is_high if after.is_high is None else after.is_high
    if name.id == PD_L1 and is_high is not None and polarity != "negative":
        # Trials cut PD-L1 at 1% and at 50%, so a score of 20% is positive and also not high.
        level = Mention(_HIGH_PD_L1, "marker", start, end, "positive" if is_high else "negative", context)
        is_positive = is_high or after.polarity == "positive"
        return [Mention(PD_L1, "gene", start, end, context=context), level] if is_positive else [level]
    if name.kind == "marker" or not changes or polarity == "low":
        return [Mention(name.id, name.kind, start, end, polarity, context)]
    return [
        Mention(f"variant:{symbol}:{change}", "variant", start, end, polarity, context) for change in changes
    ]


def _context(marker: Marker, polarity: Polarity) -> frozenset[str]:
    before, after = marker.before, marker.after
    if after.is_pending or before.is_pending or (after.is_test and not marker.is_described):
        return _PENDING | _EQUIVOCAL if after.is_equivocal else _PENDING
    if after.is_equivocal and not (after.polarity or after.alterations):
        return _EQUIVOCAL
    is_only_named = marker.name.kind == "gene" and not marker.is_described
    is_bare = not after.polarity and (after.is_question or before.is_question or is_only_named)
    if is_bare and polarity == "positive":
        return _BARE
    return frozenset() if marker.is_described or marker.name.kind != "marker" else _UNSAID


def _changes(marker: Marker) -> list[str]:
    changes = marker.before.changes + marker.after.changes
    alterations = marker.before.alterations + marker.after.alterations
    if marker.partner:
        changes.append(f"{marker.partner}-fusion")
    if marker.name.kind == "variant":
        changes.append(change_of(marker.name.id))
    if changes:
        # In "V600E mutation" the last word only repeats the first.
        alterations = [word for word in alterations if word in ("amplification", "overexpression")]
    return list(dict.fromkeys(changes + alterations))
