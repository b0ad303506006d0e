"""The stage and the line of treatment that a trial is for.

The headline decides. Where it is silent the criteria do, unless they also speak of the opposite state:
a wrong tag buries a good trial, and a missing one costs little.
"""

import re

from trialsift.model import tags
from trialsift.model.concepts import Span
from trialsift.model.tags.layout import Layout, pack_span
from trialsift.model.text import demands
from trialsift.model.text.demands import find_demand
from trialsift.model.text.setting import find_setting

_OPPOSITE = {"untreated": "pretreated", "pretreated": "untreated"}
# What the inclusion criteria ask for, and what the exclusion criteria bar, in a trial for each state.
_WORDINGS = {
    "early": {tags.INCLUSION: demands.ASKS_EARLY, tags.EXCLUSION: demands.BARS_SPREAD},
    "untreated": {tags.INCLUSION: demands.ASKS_UNTREATED, tags.EXCLUSION: demands.BARS_THERAPY},
    "pretreated": {tags.INCLUSION: demands.ASKS_PRETREATED},
}
# Signs that some patients in this state are let in, if only to one cohort.
_ADMITS = {
    "untreated": re.compile(
        r" (?:newly diagnosed(?! or prog)|new diagnosis|previously untreated"
        r"|(?:treatment|therapy) naive|front ?line cohort"
        r"|no prior (?:systemic )?(?:therapy|treatment) (?:for|in)|(?:0|zero) (?:or |to )?[1-3] prior)"
        r"(?= (?!brain|cns|to ))"
    ),
    "pretreated": re.compile(
        r" (?:relapsed (?:or |and or )?refractory|must have (?:progressed|failed)"
        r"|progress\w+ (?:on|following) "
        r"|(?:one|1) prior line|treatment experienced|(?<!not )(?<!not been )pretreated)"
    ),
}
# Nearly every trial has a rule for brain metastases, whatever stage it is for.
_IN_THE_BRAIN = re.compile(r"(?:brain|cns|system) metastases")
# In the criteria these are as often said of an infection, of radiotherapy, or of one case among several.
_VAGUE = re.compile(r"recurrent|recurred|relapse|refractory|salvage|\w+ recurrence")
# The first criteria describe the disease; later ones use the same words of other things.
_OPENING = 600


def trial_setting(layout: Layout, folded: str) -> dict[str, int]:
    setting = find_setting(folded, 0, layout.bounds(tags.CONDITION)[1])
    start, end = layout.bounds(tags.INCLUSION)
    opening = find_setting(folded, start, min(end, start + _OPENING))
    if setting.keys().isdisjoint(("early", "advanced")):
        setting |= _stage(layout, folded, opening)
    if setting.keys().isdisjoint(_OPPOSITE):
        setting |= _line(layout, folded, opening)
    for line, other in _OPPOSITE.items():
        is_open = line in setting and other not in setting and setting[line][0] >= layout.ends[0]
        if is_open and (cohort := _ADMITS[other].search(folded, start - 1, end)):
            setting[other] = cohort.start() + 1, cohort.end()
    if "recurrent" in opening:
        setting.setdefault("recurrent", opening["recurrent"])
    return {f"is:{state}": pack_span(*span) for state, span in setting.items()}


def _stage(layout: Layout, folded: str, opening: dict[str, Span]) -> dict[str, Span]:
    start, end = layout.bounds(tags.INCLUSION)
    stage = _demanded(layout, "early")
    if "advanced" in opening and not _IN_THE_BRAIN.search(folded, start, opening["advanced"][1]):
        return stage | {"advanced": opening["advanced"]}
    return {} if stage and "advanced" in find_setting(folded, start, end) else stage


def _line(layout: Layout, folded: str, opening: dict[str, Span]) -> dict[str, Span]:
    line = _demanded(layout, "untreated") | _demanded(layout, "pretreated")
    if "pretreated" in opening and not _VAGUE.fullmatch(folded, *opening["pretreated"]):
        line.setdefault("pretreated", opening["pretreated"])
    return line


def _demanded(layout: Layout, state: str) -> dict[str, Span]:
    for section, wording in _WORDINGS[state].items():
        if span := find_demand(wording, layout.text, *layout.bounds(section)):
            return {state: span}
    return {}
