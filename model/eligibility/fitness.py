"""Whether a patient, or those whom a trial is for, can have intensive chemotherapy."""

import re

from trialsift.model import tags
from trialsift.model.tags.layout import Layout, pack_span

_FITNESS = re.compile(
    r"\b(?P<denial>(?:not|non|no longer) (?:\w+ ){0,3}?|un|in)?(?:fit|eligible|suitable|candidates?|able) "
    r"(?:for|to) (?:\w+ ){0,2}?(?<!non )(?<!less )intensive "
    r"(?:\w+ +){0,4}?(?:chemo|induction|therapy|treatment)\w*"
)


def fitness_in(folded: str, start: int, end: int, is_barred: bool = False) -> dict[str, int]:
    """The tags FIT and UNFIT, each with a span that says so."""
    if folded.find(" intensive ", start, end) < 0:
        return {}
    return {
        tags.UNFIT if bool(said["denial"]) != is_barred else tags.FIT: pack_span(*said.span())
        for said in _FITNESS.finditer(folded, start, end)
    }


def trial_fitness(layout: Layout, folded: str) -> dict[str, int]:
    found: dict[str, int] = {}
    for section in tags.EXCLUSION + tags.INCLUSION + tags.TITLE:
        found |= fitness_in(folded, *layout.bounds(section), is_barred=section == tags.EXCLUSION)
    return found
