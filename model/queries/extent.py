"""How far the cancer has come: its stage, its spread, and whether it has come back."""

import re

from trialsift.model.concepts import BLOOD_CANCER
from trialsift.model.patient import Patient
from trialsift.model.queries.chart import Chart, Sentence, is_the_patients
from trialsift.model.text.tokens import Token
from trialsift.model.vocabulary.sorts import SURGERY, is_one_of

# Cancers that are not told apart as early and advanced.
_UNSTAGED = ("central nervous system tumor",)
# In these, stage IV need not mean distant spread.
_LOCAL_STAGE_IV = ("head and neck cancer", "thyroid cancer", "cervical cancer", "esophageal cancer")
_DISTANT = re.compile(
    r"\b(?:distant|liver|hepatic|lung|lungs|pulmonary|bone|bones|osseous|brain|periton\w+|adrenal"
    r"|pleura\w*|retroperiton\w+|non ?regional|visceral)\b"
)
_LOCAL_RETURN = re.compile(r"(?:biochemical\w*|psa|in breast) $")
_SHADOWS = re.compile(r"\b(?:now|new)(?: +\w+){0,9}? +(?:lesions?|nodules|rising)\b")
_NODES_REACH = 60


def has_settings(diagnosis: str, chart: Chart) -> bool:
    return not (
        chart.vocabulary.is_a(diagnosis, BLOOD_CANCER) or is_one_of(diagnosis, _UNSTAGED, chart.vocabulary)
    )


def is_of_the_cancer(token: Token, sentence: Sentence, chart: Chart, diagnosis: str | None) -> bool:
    """Whether a word such as "metastatic" or "stage II" is said of the diagnosis, and of no other illness."""
    if (
        not is_the_patients(token)
        or token.context.keys() & {"advice"}
        or ("plan" in token.context and not token.roles & {"metastatic", "stage", "tnm", "adjuvant"})
    ):
        return False
    named = [
        one
        for one in sentence.tokens
        if one.kind == "disease" and "spread" not in one.roles and "siteless" not in one.roles
    ]
    beside = [
        one
        for one in sentence.tokens
        if one.kind == "disease"
        and (
            0 <= one.start - token.end <= 1
            or (
                0 <= token.start - one.end <= 2
                and "stage" in token.roles
                and "," not in chart.text.written[one.end : token.start]
            )
        )
    ]
    if any(
        "cancer" not in one.roles
        and one.id != diagnosis
        and not ("spread" in one.roles and token.roles & {"stage", "relapsed", "progressing"})
        for one in beside
    ):
        return False
    cancers = [one for one in named if "cancer" in one.roles]
    if not cancers or diagnosis is None:
        return "history section" not in sentence.section
    nearest = min(cancers, key=lambda one: max(one.start - token.end, 2 * (token.start - one.end)))
    is_other = not (
        chart.vocabulary.is_a(diagnosis, nearest.id) or chart.vocabulary.is_a(nearest.id, diagnosis)
    )
    return not (is_other and nearest.context.keys() & {"past", "history"})


def is_distant(token: Token, sentence: Sentence, chart: Chart) -> bool:
    """Spread to the nearby lymph nodes is also called metastatic."""
    folded = chart.text.folded
    nodes = [
        one
        for one in sentence.tokens
        if "nodes" in one.roles and -_NODES_REACH < one.start - token.end < _NODES_REACH
    ]
    following = next((one for one in sentence.tokens if one.start >= token.end and one.kind != "cue"), None)
    names_the_cancer = (
        following
        and "cancer" in following.roles
        and "siteless" not in following.roles
        and following.start - token.end < 25
    )
    is_coded = "cancer" in next(
        (one.roles for one in sentence.tokens if one.start == token.start and one is not token), ()
    )
    return (
        not nodes
        or is_coded
        or bool(
            names_the_cancer
            and "(" not in chart.text.written[token.end : token.end + 2]
            and not re.search(
                r"\d ?(?:/|of) ?\d",
                folded[sentence.start : sentence.end] + chart.text.written[sentence.start : sentence.end],
            )
        )
        or bool(_DISTANT.search(folded, max(sentence.start, token.start - 40), sentence.end))
    )


def read_extent(chart: Chart, patient: Patient) -> None:
    diagnosis = patient.diagnosis.id if patient.diagnosis else None
    said: dict[str, Token] = {}
    denied: set[str] = set()
    for token, sentence in chart.tokens("extent", "disease"):
        if token.kind == "disease":
            if (
                is_the_patients(token)
                and token.polarity == "positive"
                and (
                    "metastatic" in token.context
                    or ("spread" in token.roles and is_distant(token, sentence, chart))
                )
            ):
                said.setdefault("metastatic", token)
        elif is_of_the_cancer(token, sentence, chart, diagnosis):
            if token.polarity == "negative":
                denied |= token.roles
            elif "metastatic" not in token.roles or is_distant(token, sentence, chart):
                _note(said, token, chart)
    for token, _ in chart.tokens("drug", "therapy"):
        if (
            "failure" in token.context
            and is_the_patients(token)
            and "negation" not in token.context
            and (token.kind == "therapy" or "cancer drug" in token.roles)
        ):
            said.setdefault("progressing", token.context["failure"])
    if (
        any(one.present and one.name.lower().endswith("metastases") for one in patient.findings)
        and "metastatic" not in said
    ):
        patient.metastatic = (
            any(one.present and "brain" in one.name.lower() for one in patient.findings) or None
        )
    _read_course(patient, said, chart)
    if "stage" in said and len({stage.rstrip("ABCD") for stage in said["stage"].value}) == 1:
        patient.stage_number = (
            said["stage"].value[0] if len(said["stage"].value) == 1 else said["stage"].value[0].rstrip("ABCD")
        )
    if diagnosis is None or has_settings(diagnosis, chart):
        _read_spread(patient, said, "metastatic" in denied, chart)
    if shown := next(
        (
            said[role]
            for role in ("metastatic", "stage", "tnm", "advanced", "unresectable", "early", "resectable")
            if role in said
        ),
        None,
    ):
        patient.spans["stage"] = chart.span(shown.start, shown.end)


def _note(said: dict[str, Token], token: Token, chart: Chart) -> None:
    for role in token.roles:
        if role == "relapsed" and _LOCAL_RETURN.search(
            chart.text.folded, max(0, token.start - 16), token.start
        ):
            role = "progressing"
        # The highest stage stands, since a cancer is not staged down.
        is_lower = role == "stage" and role in said and _height(token) < _height(said[role])
        if not is_lower and not (
            role == "tnm"
            and role in said
            and len(token.value) < len(said[role].value)
            and token.value.get("M") != "1"
        ):
            said[role] = token


def _height(stage: Token) -> tuple[int, int]:
    own = max(stage.value, default="0")
    return ("0", "I", "II", "III", "IV").index(own.rstrip("ABCD")), len(own)


def _read_course(patient: Patient, said: dict[str, Token], chart: Chart) -> None:
    if returned := next(
        (said[role] for role in ("relapsed", "refractory", "progressing") if role in said), None
    ):
        patient.relapsed, patient.spans["relapsed"] = True, chart.span(returned.start, returned.end)
    elif "new" in said:
        patient.relapsed = False


def _read_spread(patient: Patient, said: dict[str, Token], is_denied: bool, chart: Chart) -> None:
    tnm = said["tnm"].value if "tnm" in said else {}
    numeral = patient.stage_number.rstrip("ABCD")
    may_be_local = (
        patient.diagnosis
        and is_one_of(patient.diagnosis.id, _LOCAL_STAGE_IV, chart.vocabulary)
        and patient.stage_number != "IVC"
    )
    has_returned = "relapsed" in said or (
        "progressing" in said and tnm.get("M") != "0" and "nonmetastatic" not in said and not is_denied
    )
    if (
        patient.metastatic
        or "metastatic" in said
        or tnm.get("M") == "1"
        or (numeral == "IV" and not may_be_local and tnm.get("M") != "0")
    ):
        patient.metastatic, patient.stage = True, "advanced"
        if numeral != "IV":
            patient.stage_number = "IV"
        patient.tnm = _tnm(said, chart) if tnm.get("M") == "1" else ""
        patient.resectable = (
            True
            if "resectable" in said
            and "unresectable" not in said
            and said["resectable"].start > said.get("metastatic", said["resectable"]).start - 20
            and "resected" not in _words(said["resectable"], chart)
            else None
        )
        return
    patient.resectable = (
        False if "unresectable" in said else True if "resectable" in said and not has_returned else None
    )
    is_local = is_denied or "nonmetastatic" in said or tnm.get("M") == "0"
    if has_returned and not (
        "early" in said
        and said["early"].end - said["early"].start == len("NMIBC")
        and _words(said["early"], chart) == "nmibc"
    ):
        # The stage at diagnosis is out of date.
        patient.stage_number, patient.metastatic = "", False if is_denied or "nonmetastatic" in said else None
        patient.stage = (
            "advanced" if "relapsed" in said or not (said.keys() & {"early", "adjuvant"}) else None
        )
        return
    patient.tnm = _tnm(said, chart)
    is_early = (
        bool(numeral and numeral != "IV")
        or bool(tnm)
        or bool(said.keys() & {"early", "resectable", "adjuvant", "nonmetastatic"})
    )
    if "advanced" in said or (patient.resectable is False):
        patient.stage = "advanced"
    elif is_early or (is_local and numeral):
        stated = max(token.end for token in said.values())
        patient.stage = None if _SHADOWS.search(chart.text.folded, stated) else "early"
    if (
        is_local
        or patient.stage == "early"
        or (numeral and numeral != "IV")
        or ("regional" in said and "advanced" not in said)
    ):
        patient.metastatic = None if is_early and patient.stage is None else False
    if patient.stage == "early":
        patient.relapsed = bool(patient.relapsed)
        is_removed = any(
            token.kind == "procedure"
            and chart.vocabulary.is_a(token.id, SURGERY)
            and "forgone" not in token.context
            and "negation" not in token.context
            for token, _ in chart.tokens("procedure")
        )
        patient.resectable = patient.resectable or is_removed or patient.tnm.startswith(("p", "yp")) or None


def _tnm(said: dict[str, Token], chart: Chart) -> str:
    return chart.text.written[said["tnm"].start : said["tnm"].end][:60] if "tnm" in said else ""


def _words(token: Token, chart: Chart) -> str:
    return chart.text.lowered[token.start : token.end]
