"""The few criteria that decide whether a trial is worth a closer look."""

from msgspec.structs import replace

from trialsift.model.concepts import MARKER_KINDS
from trialsift.model.eligibility.checklist import Checklist, Item
from trialsift.model.vocabulary.sorts import sorts_of
from trialsift.model.vocabulary.table import Vocabulary

_MOST_OF_A_VERDICT = 2
_OF_THE_COURSE = ("treated", "prior_lines", "fitness", "stage")


def deciding_items(checklist: Checklist, vocabulary: Vocabulary) -> list[Item]:
    """Every failure; then what is unknown and what passes, of markers, treatment, stage and spread."""

    def rank(item: Item) -> int | None:
        concept = vocabulary.get(item.id) if item.id else None
        if (concept and concept.kind in MARKER_KINDS) or item.id.startswith("pd-l1"):
            return 0
        sorts = sorts_of(concept.id, vocabulary) if concept else frozenset()
        if item.id == "treated" and item.verdict == "unknown" and item.fact:
            return None  # it speaks of some treatment that was not understood
        if item.id in _OF_THE_COURSE or "cancer drug" in sorts:
            # A washout is rarely what decides.
            return 3 if " within " in item.reason else 1
        return 2 if "spread" in sorts else None

    ranked = [(place, item) for item in checklist.items if (place := rank(item)) is not None]
    ranked.sort(key=lambda pair: (pair[0], pair[1].kind == "title"))
    items = [item for item in checklist.items if item.verdict == "fails"]
    for verdict in ("unknown", "passes"):
        # One criterion for each of the patient's facts.
        firsts: dict[str, Item] = {}
        for _, item in ranked:
            if item.verdict == verdict:
                firsts.setdefault(item.id, item)
        items += list(firsts.values())[:_MOST_OF_A_VERDICT]
    return [_standing_alone(item, checklist.items) for item in items]


def _standing_alone(item: Item, outline: list[Item]) -> Item:
    """With the line that introduces it and the lines that spell it out, without which it may say nothing."""
    above = [outline[item.parent].text] if item.parent is not None else []
    below = [
        one.text
        for one in outline
        if one.kind == "detail" and one.parent is not None and outline[one.parent] is item
    ]
    text = " \u2026 ".join([*above, item.text]) + (f" {'; '.join(below)}" if below else "")
    return replace(item, text=text, parent=None, depth=0)
