"""Turns the names of genes and markers into what is said of them: `BRAF V600E`, `HER2-low`, `anti-EGFR`."""

import re
from itertools import pairwise, zip_longest

from msgspec import Struct
from msgspec.structs import replace

from trialsift.model.concepts import Mention
from trialsift.model.derived import symbol_of
from trialsift.model.tagging.attributes import Attributes, read_after, read_before
from trialsift.model.vocabulary import Vocabulary

_LIST_GAP = re.compile(r"[ )\-]*(?:[,/(&]|,? ?\b(?:and/or|and|or|nor)\b) ?(?:anti-? ?)?")
_BARE = frozenset({"bare"})
_PENDING = _BARE | {"pending"}
_AIM = _BARE | {"aim"}
_CONJUNCTION = re.compile(r"[/(&]|and|or")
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
        if name.start < taken:
            continue
        later_genes = (other.start for other in names[position + 1 : position + 9] if other.kind != "variant")
        after = read_after(lowered, name.start, name.end, next(later_genes, len(lowered)))
        marker = Marker(name, read_before(lowered, name.start, taken), after)
        if markers and _is_fusion(lowered, markers[-1], marker):
            marker = _fuse(markers.pop(), marker, vocabulary)
        markers.append(marker)
    _share_within_lists(lowered, markers)
    return markers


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
        if gap and not marker.after and following.name.polarity == "positive":
            has_conjunction |= bool(_CONJUNCTION.search(gap[0]))
            continue
        # Commas alone also part unrelated findings, as in "BRCA2, HER2 negative".
        is_screened = len(items) > 2 and marker.after.polarity == "negative"
        if has_conjunction or is_screened:
            _share(items)
        items, has_conjunction = [], False


def _share(items: list[Marker]) -> None:
    for marker in items[:-1]:
        if not marker.before:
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
    is_bare = not after.polarity and (after.is_question or (name.kind == "gene" and not marker.is_described))
    context = _PENDING if after.is_pending else _BARE if is_bare and polarity == "positive" else frozenset()
    if name.kind == "marker" or not changes or polarity == "low":
        return [Mention(name.id, name.kind, start, end, polarity, context)]
    return [
        Mention(f"variant:{symbol}:{change}", "variant", start, end, polarity, context) for change in changes
    ]


def _changes(marker: Marker) -> list[str]:
    changes = marker.before.changes + marker.after.changes
    alterations = marker.before.alterations + marker.after.alterations
    if marker.partner:
        changes.append(f"{marker.partner}-fusion")
    if marker.name.kind == "variant":
        changes.append(marker.name.id.split(":")[2])
    if changes:
        # In "V600E mutation" the last word only repeats the first.
        alterations = [word for word in alterations if word in ("amplification", "overexpression")]
    return list(dict.fromkeys(changes + alterations))
