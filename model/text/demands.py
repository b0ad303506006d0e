"""Finds the criteria that settle a stage or a line of treatment, as "Failure of standard therapy" does.

Criteria use the same words of brain metastases, other cancers, washouts and single cohorts, so only
these wordings count, and only in a sentence without such a proviso.
They are matched in lower case, with spaces for hyphens.
"""

import re

from trialsift.model.concepts import Span
from trialsift.model.text.folding import lower
from trialsift.model.text.sentences import sentence_around

_WORD = r"[\w/+()]{1,30} "
_SUBJECT = (
    r"\n[\W\d]{0,12}(?:[a-z][.)] )?(?:(?:the|patients?|subjects?|participants?|women|men|who|with"
    r"|ha(?:s|ve|d)|received|receipt|any|an?|known|history|presence|evidence|diagnosis|of|or|clinical"
    r"|radiographic|radiologic(?:al)?|definitive|confirmed|documented) ){0,8}"
)
_END = r" ?(?:[.;](?!\w)|\n)"

_SPREAD = (
    r"(?:(?:distant )?metastatic (?:disease|(?:\w{1,20} ){0,2}(?:cancer|carcinoma))"
    r"|(?:distant )?metastas[ei]s|(?:stage iv|m1)(?: disease| (?:\w{1,20} ){0,2}cancer)?)"
    rf"(?={_END}| ?\((?:m1|stage iv)| (?:on|by|per|at|as|based|confirmed) )"
)
_EARLY_CANCER = (
    r"(?:stages? (?:0|i{1,2}|[12])[abc]?|early(?: stage)?|(?<!non )(?:operable|resectable)|locali[sz]ed"
    r"|non ?metastatic),? (?:[\w/+(),]{1,20} +){0,5}?(?:\w{0,12}(?:cancer|carcinoma|melanoma)|nsclc)"
    r"|cancer,? stages? (?:0|i{1,2}|[12])[abc]?\b"
)

_THERAPY = r"(?:therap(?:y|ies)|treatments?)"
_MODALITY = (
    r"(?:(?:chemo|radio|immuno)(?:therapy)?|radiation|surgery|(?:target|biologic|hormon|endocrine)\w{0,2})"
    rf"(?: {_THERAPY})?"
)
_OR = r"(?:,? (?:or|and|and/or) |, |/)"
_ANY_THERAPY = (
    rf"(?:(?:systemic |anti ?(?:cancer|tumou?r|neoplastic) |cancer ){{0,2}}{_THERAPY}"
    # One modality leaves room for a patient who has had another.
    rf"|(?=[^.\n]{{0,60}}chemo)(?=[^.\n]{{0,60}}(?:radi|target)){_MODALITY}(?:{_OR}{_MODALITY}){{1,5}})"
    rf"(?={_END}|(?: \([^)\n]{{1,80}}\))? for (?!at |more |less |[^.,\n]{{0,40}} with (?!the ))"
    r"| in the (?:\w+ ){1,4}setting)"
)
_EARLIER = r"(?:(?:any|prior|previous) ){1,2}"
_COUNT = r"(?:[1-4]|one|two|three)"
_LINES = rf"(?:{_WORD}){{0,3}}?(?:lines?|regimens?|therapies|systemic|chemotherap\w+)"
_STANDARD = r"(?:standard|conventional|available|approved|established|prior|previous|(?:first|1st) line)"

BARS_SPREAD = re.compile(rf"{_SUBJECT}(?P<words>{_SPREAD})")
ASKS_EARLY = re.compile(
    r" (?P<words>(?:no|without) (?:(?:known|clinical|radiographic|definitive|evidence|of|or) ){0,5}"
    rf"{_SPREAD}|{_EARLY_CANCER})"
)
BARS_THERAPY = re.compile(
    rf"{_SUBJECT}(?P<words>(?:prior|previous|previously received) {_ANY_THERAPY}"
    rf"|previously treated(?: patients| subjects)?(?={_END}))"
)
ASKS_UNTREATED = re.compile(
    r" (?P<words>n(?:o|ot|ever) (?:have )?"
    rf"(?:(?:previously )?received (?:any )?|(?:received |had )?{_EARLIER}){_ANY_THERAPY}"
    r"|(?:eligible|candidates?|suitable|planned|scheduled) (?:for|to \w+) (?:first|1st) line"
    # "BTKi treatment naive" asks only that one class be new to the patient.
    r"|(?=[pt][rh]e)(?<! or )(?<!i )(?<!inhibitor )(?<!targeted )(?<!systemic )"
    r"(?:previously untreated|treatment na.ve)\b(?! (?:lesion|target|or|to|with)))"
)
ASKS_PRETREATED = re.compile(
    r" (?P<words>r(?:elapsed(?:/| or | and/or | and | )refractory|efractory (?:to|or relapsed|solid)"
    rf"|eceived (?:at least |a minimum of |>=? ?)?{_COUNT} {_LINES})"
    r"|must have (?:previously |been )?(?:failed|progressed|relapsed|exhausted|(?:previously |pre)treated"
    r"|(?:received|had) (?:prior|previous)(?! surg| radi| biops| resect| written))"
    rf"|fail(?:ed|ure)(?: of| to| on| after)? (?:{_WORD}){{0,2}}?(?:{_STANDARD}|at least)"
    r"|progress(?:ed|ion|ive disease)(?: or \w{1,12})? (?:on|after|following|during|despite|while)\b"
    r"(?! (?:\w+ ){0,3}(?:imaging|ct\b|mri|scan|bone|surg|radi|(?:neo)?adjuvant))"
    r"|platinum (?:resistant|sensitive)"
    rf"|at least {_COUNT} (?:prior|previous|lines? of)(?! surg| radi| biops| resect)"
    rf"|prior {_THERAPY} with (?:{_WORD}){{1,5}}is (?:required|mandatory))"
)

_PROVISO = re.compile(
    r"\b(?:may|can|allowed|permitted|acceptable|if|unless|except\w*|other than|exclud\w+"
    r"|are eligible|not required|since"
    r"|brain|cns|nervous|leptomeningeal|(?:other|another|second|prior) (?:\w+ )?(?:malignan|cancer|primar)\w+"
    r"|cohorts?|(?:arm|part|group|phase|stratum) (?:[a-f\d]|i+)[ab\d]?|expansion|escalation|irradiated)\b"
)
_EXCEPTION = re.compile(r"except|other than|excluding")
_WASHOUT = re.compile(r"\b(?:within|days?|weeks?|years?|washout|concurrent)\b")
_DENIED = re.compile(r"\b(?:no|not|without|never|than|up to|maximum of) (?:[\w/]{1,20} ){0,4}$")
_DENIAL_REACH = 50
# Lets the first criterion start as any other does.
_MARGIN = "\n "


def find_demand(wording: re.Pattern[str], text: str, start: int, end: int) -> Span | None:
    """The first place between `start` and `end` where `wording` is said of every patient."""
    words = f"{_MARGIN}{lower(text[start:end]).replace('-', ' ')}\n"
    for found in wording.finditer(words):
        at = found.start("words")
        first, last = sentence_around(words, at)
        # What is excepted afterwards does not undo the rule.
        last = exception.start() if (exception := _EXCEPTION.search(words, at, last)) else last
        is_denied = _DENIED.search(words, max(first, at - _DENIAL_REACH), at)
        is_washout = wording in (BARS_THERAPY, ASKS_UNTREATED) and _WASHOUT.search(words, at, last)
        if not (is_denied or is_washout or _PROVISO.search(words, first, last)):
            return start + at - len(_MARGIN), start + found.end() - len(_MARGIN)
    return None
