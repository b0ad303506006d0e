"""The stage and the line of treatment that a trial is for."""

import re

from trialsift.model import tags
from trialsift.model.layout import Layout, pack_span, unpack_span
from trialsift.model.tagging.cues import find_cues, kinds_in
from trialsift.model.tagging.sentences import sentence_around
from trialsift.model.tagging.setting import find_setting

# Criteria that ask for no earlier treatment of any kind, rather than none with some drug or lately.
_ANY_THERAPY = (
    r"(?:any |prior |previous |systemic ){1,3}(?:anti ?(?:cancer|tumou?r) )?(?:therapy|therapies|treatment)"
    r"(?= for (?!at |more |less )| in the (?!last|past|prev)|  +(?! |including|within|such|e g|except"
    r"|chemo|radi|\d+ (?:da|we|mo)))"
)
_ASKS_NO_THERAPY = re.compile(
    rf" (?:no|not|never) (?:have )?(?:previously )?(?:received |had )?{_ANY_THERAPY}"
    # "BTKi treatment naive" and "may be treatment naive" do not ask for untreated patients.
    r"| (?=[pt][rh]e)(?<!may be )(?<!can be )(?<! or )(?<!i )(?<!inhibitor )(?<!targeted )"
    r"(?:previously untreated|(?:treatment|therapy) naive)"
    r"(?= (?!brain|cns|lesion|metastases|target|or |to |with |\w+ may ))"
)
_BARS_THERAPY = re.compile(rf"  (?:(?:has |have )?received )?(?=(?:\w+ ){{1,2}}systemic){_ANY_THERAPY}")
_COHORT_OF = {
    tags.UNTREATED: re.compile(
        r"(?:newly diagnosed|new diagnosis|previously untreated|treatment naive|front ?line cohort)"
        r"(?= (?!brain|cns|to |or prog))"
    ),
    tags.PRETREATED: re.compile(
        r"relapsed (?:or |and or )?refractory|must have (?:progressed|failed)|progress\w+ (?:on|following) "
        r"|(?:one|1) prior line|treatment experienced|(?<!not )(?<!not been )pretreated"
    ),
}
# Nearly every trial has a rule for brain metastases, whatever stage it is for.
_IN_THE_BRAIN = re.compile(r"(?:brain|cns|system) metastases$")
_WASHOUT = re.compile(r" ?\([^)]*\),? within ")
_SETTING_REACH = 600


def trial_setting(layout: Layout, folded: str) -> dict[str, int]:
    """The headline decides; where it is silent, the first inclusion criteria do."""
    start, end = layout.bounds(tags.INCLUSION)
    setting = _setting_in(folded, 0, layout.bounds(tags.CONDITION)[1])
    from_criteria = _setting_in(folded, start, min(end, start + _SETTING_REACH))
    if _IN_THE_BRAIN.search(folded, start, unpack_span(from_criteria.get(tags.ADVANCED, 0))[1]):
        del from_criteria[tags.ADVANCED]
    # Criteria use these words mostly of therapy that is over.
    from_criteria.pop(tags.UNTREATED, None)
    from_criteria.pop(tags.EARLY, None)
    # Nor is "recurrent" there always said of the cancer.
    if from_criteria.get(tags.PRETREATED, 0) == from_criteria.get(tags.RECURRENT):
        del from_criteria[tags.PRETREATED]
    # Each search starts in the gap before its section, and may end in the gap after it.
    naive = _ASKS_NO_THERAPY.search(folded, start - 1, end) or _BARS_THERAPY.search(
        folded, end - 2, layout.bounds(tags.EXCLUSION)[1]
    )
    if naive and _holds_for_all(layout, folded, naive.end() - 1):
        from_criteria[tags.UNTREATED] = pack_span(naive.end() - len(naive[0].lstrip()), naive.end())
    for pair in ((tags.ADVANCED, tags.EARLY), (tags.UNTREATED, tags.PRETREATED), (tags.RECURRENT,)):
        if setting.keys().isdisjoint(pair):
            setting |= {fact: from_criteria[fact] for fact in pair if fact in from_criteria}
    for line, other in ((tags.UNTREATED, tags.PRETREATED), (tags.PRETREATED, tags.UNTREATED)):
        # Unless the title settles it, the criteria may open a cohort for the other line.
        is_open = line in setting and unpack_span(setting[line])[0] >= layout.ends[0]
        if is_open and (cohort := _COHORT_OF[other].search(folded, start, end)):
            setting.setdefault(other, pack_span(*cohort.span()))
    return setting


def _setting_in(folded: str, start: int, end: int) -> dict[str, int]:
    return {f"is:{kind}": pack_span(*span) for kind, span in find_setting(folded, start, end).items()}


def _holds_for_all(layout: Layout, folded: str, position: int) -> bool:
    """Neither one cohort's rule nor a washout."""
    start, end = sentence_around(layout.text, position)
    is_washout = _WASHOUT.match(layout.text, position + 1, end)
    return not is_washout and "cohort" not in kinds_in(find_cues(folded[start:end]))
