"""Whether a word such as "metastatic" or "stage II" is said of the patient's cancer."""

import re

from trialsift.model.concepts import BLOOD_CANCER
from trialsift.model.queries.chart import Chart, Sentence, is_the_patients
from trialsift.model.text.tokens import TREATMENTS, Token
from trialsift.model.vocabulary.sorts import is_one_of

# Cancers that are not told apart as early and advanced.
_UNSTAGED = ("central nervous system tumor",)
_STATED_EVEN_IN_A_PLAN = frozenset({"metastatic", "stage", "tnm", "adjuvant"})
_FRESH_STARTS = frozenset({",", ";", ":", ")", "stop", "exception", "and", "spent", "diagnosis", "cancer"})
_DISTANT = re.compile(
    r"\b(?:distant|liver|hepatic|lung|lungs|pulmonary|bone|bones|osseous|brain|periton\w+|adrenal|omentum"
    r"|pleura\w*|retroperiton\w+|non ?regional|visceral)\b(?! (?:cancer|ca|adeno\w*|carcinoma|primary)\b)"
)
_NODE_COUNT = re.compile(r"\b(?:\d+|one|two|three) ?(?:/|of|out of) ?(?:\d\d?|two|three|four)\b(?!/)")
_IN_SOME_OF_THEM = re.compile(r"(?: \w+)? in \d\d? (?:of|out of) \d\d?\b(?! (?:core|frag|sample|bio))")
# Sites of spread, with the cancers for which each may be home.
_PRIMARIES = {
    "liver": ("liver cancer", "biliary tract cancer"),
    "lung": ("thoracic cancer",),
    "bone": ("sarcoma", "bone cancer"),
}
_SITE_BEFORE = re.compile(rf"\b({'|'.join(_PRIMARIES)}) $")
_SITE_AFTER = re.compile(
    rf" +(?:(?:in|to|with) (?:the )?|(?<=ce )|(?<=pse ))({'|'.join(_PRIMARIES)})s?\b(?! (?:ca"
    rf"|marrow|primary))"
)
_EVERYDAY = re.compile(r"early|locali[sz]ed|advanced|progressive|definitive|disseminated")
_THE_CANCER = re.compile(r"disease|tumou?r|stage|chemo|radi|surgery|therapy|treatment")
_SHORT_LINE = re.compile(r"\dl")
_LITRES_OR_NODES = re.compile(
    r"\b(?:o2|oxygen|nc|nasal|ns|saline|fluids?|drained|station|\d\d?r)\b|l/min|l (?:nodes?|ln)\b"
)
_NODES_REACH = 60
_NAME_REACH = 25


def has_settings(diagnosis: str, chart: Chart) -> bool:
    vocabulary = chart.vocabulary
    return not (vocabulary.is_a(diagnosis, BLOOD_CANCER) or is_one_of(diagnosis, _UNSTAGED, vocabulary))


def is_of_the_cancer(token: Token, sentence: Sentence, chart: Chart, diagnosis: str | None) -> bool:
    is_planned = "plan" in token.context and token.roles.isdisjoint(_STATED_EVEN_IN_A_PLAN)
    if not is_the_patients(token) or is_planned or token.context.keys() & {"advice", "doubtful"}:
        return False
    if (
        _is_hedged(token, sentence)
        or _is_no_line(token, chart)
        or _is_an_everyday_word(token, sentence, chart)
    ):
        return False
    diseases = [one for one in sentence.tokens if one.kind == "disease"]
    if any(one.id != diagnosis and _describes_an_illness(token, one, chart) for one in diseases):
        return False
    cancers = [one for one in diseases if "cancer" in one.roles and "siteless" not in one.roles]
    if not cancers or diagnosis is None:
        return "history section" not in sentence.section or any(
            role.endswith(" line") for role in token.roles
        )
    nearest = min(cancers, key=lambda one: max(one.start - token.end, 2 * (token.start - one.end)))
    is_akin = chart.vocabulary.is_a(diagnosis, nearest.id) or chart.vocabulary.is_a(nearest.id, diagnosis)
    return is_akin or nearest.context.keys().isdisjoint(("past", "history"))


def _is_an_everyday_word(token: Token, sentence: Sentence, chart: Chart) -> bool:
    """In prose that names no cancer, as "early in the morning" and "localized pain" do not."""
    if sentence.is_terse or not _EVERYDAY.fullmatch(chart.text.lowered, token.start, token.end):
        return False
    is_about_it = _THE_CANCER.search(chart.text.lowered, sentence.start, sentence.end)
    return not (is_about_it or any("cancer" in one.roles for one in sentence.tokens))


def _is_no_line(token: Token, chart: Chart) -> bool:
    """ "2L" is also two litres, and "4L" a station of lymph nodes."""
    lowered = chart.text.lowered
    if not _SHORT_LINE.fullmatch(lowered, token.start, token.end):
        return False
    return bool(_LITRES_OR_NODES.search(lowered, max(0, token.start - 12), token.end + 14))


def _is_hedged(token: Token, sentence: Sentence) -> bool:
    """A denial too far back for its scope, as in "no findings to suggest metastases", still leaves doubt."""
    if sentence.is_terse and not any("suggest" in one.roles for one in sentence.tokens):
        return False
    if token.polarity == "negative" or token.roles.isdisjoint(("metastatic", "relapsed")):
        return False
    for one in reversed([one for one in sentence.tokens if one.end <= token.start]):
        if one.roles & _FRESH_STARTS or one.kind in TREATMENTS:
            return False
        if "negation" in one.roles:
            return True
    return False


def _describes_an_illness(token: Token, disease: Token, chart: Chart) -> bool:
    """As in "recurrent depression", "CKD stage 3" and "untreated brain metastases"."""
    if "cancer" in disease.roles:
        return False
    if "spread" in disease.roles and token.roles & {"stage", "tnm", "metastatic", "relapsed", "progressing"}:
        return False
    between = chart.text.written[disease.end : token.start]
    is_its_stage = "stage" in token.roles and 0 <= token.start - disease.end <= 2 and "," not in between
    is_its_state = "untreated" in token.roles and not between.strip(" (") and disease.end <= token.start
    return is_its_stage or is_its_state or 0 <= disease.start - token.end <= 1


def is_distant(token: Token, sentence: Sentence, chart: Chart) -> bool:
    """Spread to the nearby lymph nodes is also called metastatic."""
    if _IN_SOME_OF_THEM.match(chart.text.lowered, token.end):
        return False
    nearby = [one for one in sentence.tokens if abs(one.start - token.end) < _NODES_REACH]
    if not any("nodes" in one.roles for one in (*nearby, *sentence.lead)):
        return True
    if _DISTANT.search(chart.text.folded, max(sentence.start, token.start - 40), sentence.end):
        return True
    if any(one.start == token.start and one is not token and "cancer" in one.roles for one in nearby):
        return True  # as in mCRPC
    is_a_specimen = any("nodes" in one.roles for one in sentence.lead) or _NODE_COUNT.search(
        chart.text.lowered, token.end, sentence.end
    )
    return _leads_a_cancer(token, nearby) and not is_a_specimen


def has_come_back_afar(token: Token, chart: Chart, diagnosis: str | None) -> bool:
    """As in "liver recurrence" and "progression in bone", unless that is where the cancer began."""
    if diagnosis is None or token.roles.isdisjoint(("relapsed", "progressing")):
        return False
    folded = chart.text.folded
    site = _SITE_BEFORE.search(folded, max(0, token.start - 12), token.start) or _SITE_AFTER.match(
        folded, token.end
    )
    return site is not None and not is_one_of(diagnosis, _PRIMARIES[site[1]], chart.vocabulary)


def _leads_a_cancer(token: Token, nearby: list[Token]) -> bool:
    names = (one for one in nearby if 0 <= one.start - token.end < _NAME_REACH and one.kind == "disease")
    name = next(names, None)
    return name is not None and "cancer" in name.roles and "siteless" not in name.roles
