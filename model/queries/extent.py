"""How far the cancer has come: its stage, its spread, and whether it has come back."""

import re

from trialsift.model.patient import Patient
from trialsift.model.queries.chart import Chart, Sentence, is_affirmed
from trialsift.model.queries.signs import has_come_back_afar, has_settings, is_distant, is_of_the_cancer
from trialsift.model.text.staging import NUMERALS, digits_of, lettered, numeral_of
from trialsift.model.text.tokens import Token
from trialsift.model.vocabulary.sorts import SURGERY, is_one_of

# In these, stage IV need not mean distant spread.
_LOCAL_STAGE_IV = ("head and neck cancer", "thyroid cancer", "cervical cancer", "esophageal cancer")
_OF_THE_PERITONEUM = ("peritoneal mesothelioma", "pseudomyxoma peritonei")
_PERITONEAL_AT_III = ("ovarian cancer", "primary peritoneal cancer")
# These come back in place, and are then still treated for cure.
_LOCAL_WHEN_BACK = ("NMIBC",)
# What "locally advanced" means depends on the organ.
_INOPERABLE_WHEN_LOCAL = ("pancreatic cancer",)
_CURABLE_WHEN_LOCAL = ("rectal cancer", "cervical cancer")
_LOCAL_RETURN = re.compile(r"(?:biochemical\w*|psa|in breast) $")
_SHADOWS = re.compile(r"\b(?:now|new)(?: +\w+){0,9}? +(?:lesions?|nodules|rising)\b")
_SHOWN = ("metastatic", "stage", "tnm", "advanced", "unresectable", "early", "resectable")
_LONGEST_TNM = 60


def read_extent(chart: Chart, patient: Patient) -> None:
    diagnosis = patient.diagnosis.id if patient.diagnosis else None
    signs = _Signs(chart, diagnosis)
    if returned := signs.first("relapsed", "refractory", "progressing"):
        patient.relapsed, patient.spans["relapsed"] = True, chart.span(returned.start, returned.end)
    elif "new" in signs.said:
        patient.relapsed = False
    patient.stage_number = signs.stage_number()
    if diagnosis is None or has_settings(diagnosis, chart):
        if _has_spread(signs, patient):
            _read_metastatic(signs, patient)
        elif signs.has_returned() and not signs.is_one_of(_LOCAL_WHEN_BACK):
            _read_recurrent(signs, patient)
        else:
            _read_local(signs, patient)
    if shown := signs.first(*_SHOWN):
        patient.spans["stage"] = chart.span(shown.start, shown.end)
    if patient.stage_number and patient.stage_number == signs.stage_number():
        patient.spans["stage_number"] = chart.span(signs.said["stage"].start, signs.said["stage"].end)


class _Signs:
    """For each role, such as "metastatic" or "tnm", the token that states it or denies it."""

    def __init__(self, chart: Chart, diagnosis: str | None) -> None:
        self.chart, self.diagnosis = chart, diagnosis
        self.said: dict[str, Token] = {}
        self.denied: dict[str, Token] = {}
        for token, sentence in chart.tokens("extent", "disease", "drug", "therapy"):
            if token.kind == "disease":
                is_spread = "metastatic" in token.context or "spread" in token.roles
                is_spread &= not self._is_within_its_stage(token)
                if is_spread and _is_stated(token) and is_distant(token, sentence, chart):
                    self.said.setdefault("metastatic", token)
            elif token.kind != "extent":
                if _has_failed(token):
                    self.said.setdefault("progressing", token.context["failure"])
            elif is_of_the_cancer(token, sentence, chart, diagnosis):
                self._read(token, sentence)

    def _is_within_its_stage(self, site: Token) -> bool:
        """An ovarian cancer that has seeded the peritoneum is still of stage III."""
        if self.chart.vocabulary[site.id].name != "Peritoneal metastases":
            return False
        stages = (
            stage for one, _ in self.chart.tokens("extent") if "stage" in one.roles for stage in one.value
        )
        is_of_stage_iii = self.is_one_of(_PERITONEAL_AT_III) and "III" in map(numeral_of, stages)
        return is_of_stage_iii or self.is_one_of(_OF_THE_PERITONEUM)

    def _read(self, token: Token, sentence: Sentence) -> None:
        if token.polarity == "negative":
            is_of_the_brain = any("brain" in one.roles for one in sentence.tokens)
            if not is_of_the_brain or self.words(token).startswith("distant"):
                self.denied |= dict.fromkeys(token.roles, token)
        elif "metastatic" not in token.roles or is_distant(token, sentence, self.chart):
            self._note(token)
            if has_come_back_afar(token, self.chart, self.diagnosis):
                self.said.setdefault("metastatic", token)

    def _note(self, token: Token) -> None:
        before = max(0, token.start - 16), token.start
        for role in token.roles:
            if role == "relapsed" and _LOCAL_RETURN.search(self.chart.text.folded, *before):
                role = "progressing"
            if role not in self.said or not _is_outranked(token, self.said[role]):
                self.said[role] = token

    def first(self, *roles: str) -> Token | None:
        return next((self.said[role] for role in roles if role in self.said), None)

    def words(self, token: Token) -> str:
        return self.chart.text.lowered[token.start : token.end]

    def is_one_of(self, cancers: tuple[str, ...]) -> bool:
        return self.diagnosis is not None and is_one_of(self.diagnosis, cancers, self.chart.vocabulary)

    def stage_number(self) -> str:
        """Empty for a range that takes in two numerals."""
        stages = {lettered(one) for one in self.said["stage"].value} if "stage" in self.said else set()
        numerals = set(map(numeral_of, stages))
        return stages.pop() if len(stages) == 1 else numerals.pop() if len(numerals) == 1 else ""

    def tnm(self) -> str:
        token = self.said.get("tnm")
        return self.chart.text.written[token.start : token.end][:_LONGEST_TNM] if token else ""

    def m_category(self) -> str | None:
        return digits_of(self.said["tnm"].value.get("M", ())) if "tnm" in self.said else None

    def denies_spread(self) -> bool:
        return "metastatic" in self.denied or "nonmetastatic" in self.said

    def has_returned(self) -> bool:
        is_local = self.m_category() == "0" or self.denies_spread()
        return "relapsed" in self.said or ("progressing" in self.said and not is_local)


def _is_stated(token: Token) -> bool:
    return is_affirmed(token) and token.context.keys().isdisjoint(("advice", "doubtful"))


def _has_failed(token: Token) -> bool:
    is_for_the_cancer = token.kind == "therapy" or "cancer drug" in token.roles
    return is_for_the_cancer and "failure" in token.context and _is_stated(token)


def _is_outranked(token: Token, earlier: Token) -> bool:
    """The highest stage stands, since a cancer is not staged down; and the fullest TNM."""
    if "stage" in token.roles:
        return _height(token) < _height(earlier)
    is_local = "tnm" in token.roles and digits_of(token.value.get("M", ())) != "1"
    return is_local and len(token.value) < len(earlier.value)


def _height(stage: Token) -> tuple[int, int]:
    own = max(stage.value, default="0")
    return NUMERALS.index(numeral_of(own)), len(lettered(own))


def _has_spread(signs: _Signs, patient: Patient) -> bool:
    is_in_the_brain = any(one.present and one.name == "Brain metastases" for one in patient.findings)
    if "metastatic" in signs.said or signs.m_category() == "1" or is_in_the_brain:
        return True
    may_be_local = signs.is_one_of(_LOCAL_STAGE_IV) and patient.stage_number != "IVC"
    return patient.stage_number.startswith("IV") and not may_be_local and signs.m_category() != "0"


def _read_metastatic(signs: _Signs, patient: Patient) -> None:
    patient.metastatic, patient.stage = True, "advanced"
    patient.stage_number = patient.stage_number if patient.stage_number.startswith("IV") else "IV"
    patient.tnm = signs.tnm() if signs.m_category() == "1" else ""
    spread, removable = signs.said.get("metastatic"), signs.said.get("resectable")
    # What was resectable before it spread, or has been resected, says nothing of today.
    if removable and "unresectable" not in signs.said and "resected" not in signs.words(removable):
        patient.resectable = spread is None or removable.start > spread.start - 20 or None
    denial = signs.denied.get("metastatic")
    if spread and denial and denial.start > spread.start and signs.words(denial).startswith("distant"):
        patient.warnings.append(
            "The text both states and denies distant metastases; they are taken as present."
        )


def _read_recurrent(signs: _Signs, patient: Patient) -> None:
    """The stage at diagnosis is out of date."""
    patient.stage_number = ""
    patient.metastatic = False if signs.denies_spread() else None
    patient.resectable = False if "unresectable" in signs.said else None
    if "relapsed" in signs.said or signs.said.keys().isdisjoint(("early", "adjuvant")):
        patient.stage = "advanced"


def _read_local(signs: _Signs, patient: Patient) -> None:
    said, text = signs.said, signs.chart.text
    patient.tnm = signs.tnm()
    is_below_iv = patient.stage_number.rstrip("ABCD") in NUMERALS[:-1]
    is_confined = signs.denies_spread() or signs.m_category() == "0"
    is_early = is_below_iv or not said.keys().isdisjoint(
        ("tnm", "early", "resectable", "adjuvant", "nonmetastatic")
    )
    barrier = said.get("unresectable")
    # A patient who is too frail for an operation still has an early cancer.
    is_too_far = barrier is not None and not text.folded.endswith("medically ", 0, barrier.start)
    is_too_far |= "regional" in said and "resectable" not in said and signs.is_one_of(_INOPERABLE_WHEN_LOCAL)
    is_early |= "regional" in said and signs.is_one_of(_CURABLE_WHEN_LOCAL)
    if "advanced" in said or is_too_far:
        patient.stage = "advanced"
    elif is_early or (is_confined and patient.stage_number):
        if _SHADOWS.search(text.folded, max(token.end for token in said.values())):
            return
        patient.stage, patient.relapsed = "early", bool(patient.relapsed)
    if (
        is_confined
        or patient.stage == "early"
        or is_below_iv
        or ("regional" in said and "advanced" not in said)
    ):
        patient.metastatic = False
    if barrier:
        patient.resectable = False
    elif "resectable" in said or (patient.stage == "early" and _was_operated_on(signs)):
        patient.resectable = True


def _was_operated_on(signs: _Signs) -> bool:
    return signs.tnm().startswith(("p", "yp")) or any(
        signs.chart.vocabulary.is_a(token.id, SURGERY)
        and token.context.keys().isdisjoint(("forgone", "negation"))
        for token, _ in signs.chart.tokens("procedure")
    )
