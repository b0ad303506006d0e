"""Walks through a chart in order, and groups the cancer drugs that were had into regimens."""

from collections.abc import Container
from datetime import date

from trialsift.model.concepts import BLOOD_CANCER
from trialsift.model.patient import Extent
from trialsift.model.queries.chart import Chart, Sentence, is_affirmed
from trialsift.model.queries.regimens import LINE_LABELS, Regimen, describe, drugs_of
from trialsift.model.queries.signs import is_distant, is_of_the_cancer
from trialsift.model.text.staging import digits_of
from trialsift.model.text.tokens import Token
from trialsift.model.vocabulary.sorts import SURGERY, is_one_of

_LABELS = frozenset({"maintenance", "adjuvant", *LINE_LABELS})
_SETBACKS = frozenset({"progressing", "relapsed", "refractory"})
_JOINTS = frozenset({",", ";", "then", "and", "+", "/", "(", "failure", "narrative"})
_PLATINUM = ("platinum",)


def regimens_in(chart: Chart, had: Container[int], diagnosis: str | None, today: date) -> list[Regimen]:
    """`had` holds the `id` of each token of a cancer drug that was had."""
    walk = _Walk(chart, had, diagnosis)
    for sentence in chart.sentences:
        own = walk.read(sentence)
        for regimen, following in zip(own, [*own[1:], None], strict=False):
            start = sentence.start if regimen is own[0] else regimen.tokens[0].start
            end = following.tokens[0].start if following else sentence.end
            regimen.drugs = drugs_of(regimen.tokens, diagnosis, chart.vocabulary)
            describe(regimen, [one for one in sentence.tokens if start <= one.start <= end], chart, today)
    return walk.regimens


class _Walk:
    def __init__(self, chart: Chart, had: Container[int], diagnosis: str | None) -> None:
        self.chart, self.had, self.diagnosis, self.vocabulary = chart, had, diagnosis, chart.vocabulary
        self.regimens: list[Regimen] = []
        self.phase: Extent | None = None
        self.was_advanced = self.has_spread_since = False
        # What the chart has told since the last regimen.
        self.events: set[str] = set()
        # The sentence's regimens, and the labels and joints since its last drug.
        self.own: list[Regimen] = []
        self.labels: list[Token] = []
        self.joints: set[str] = set()
        self.is_of_another_cancer = False

    def read(self, sentence: Sentence) -> list[Regimen]:
        self.own, self.labels, self.joints = [], [], set()
        self.is_of_another_cancer = False
        depth = 0
        for at, token in enumerate(sentence.tokens):
            depth = max(0, depth + ("(" in token.roles) - (")" in token.roles))
            if id(token) in self.had:
                self._add_drug(token, sentence, is_spelt_out=depth > 0 and "(" in self.joints)
            elif token.kind == "extent":
                if is_affirmed(token) and is_of_the_cancer(token, sentence, self.chart, self.diagnosis):
                    self._read_label(token, sentence.tokens[at + 1])
                    self._read_setback(token)
                    self._read_phase(token, sentence)
            elif "spread" in token.roles and is_affirmed(token) and "doubtful" not in token.context:
                self._read_phase(token, sentence)
            elif self._is_an_earlier_cancer(token):
                self.is_of_another_cancer = True
            elif token.kind == "date" or "time" in token.roles:
                self.joints.add("dated")
            elif self._is_first_surgery(token, sentence):
                self.phase = "early"
            elif not depth or "(" in token.roles:
                self.joints |= token.roles & _JOINTS
            if token.roles & {"now", ";"} or token.id == self.diagnosis:
                self.is_of_another_cancer = False
            self.events |= token.roles & {"remission", "failure"}
        return self.own

    def _is_an_earlier_cancer(self, token: Token) -> bool:
        is_a_cancer = "malignant" in token.roles or ("cancer" in token.roles and "past" in token.context)
        if self.diagnosis is None or not is_a_cancer or "siteless" in token.roles:
            return False
        is_a = self.vocabulary.is_a
        is_akin = is_a(self.diagnosis, token.id) or is_a(token.id, self.diagnosis)
        # One blood cancer may turn into another, and its lines count on.
        is_of_the_blood = is_a(self.diagnosis, BLOOD_CANCER) and is_a(token.id, BLOOD_CANCER)
        return not (is_akin or is_of_the_blood or token.context.keys().isdisjoint(("past", "history")))

    def _is_first_surgery(self, token: Token, sentence: Sentence) -> bool:
        is_surgery = token.kind == "procedure" and self.vocabulary.is_a(token.id, SURGERY)
        is_first = not self.regimens and "history section" not in sentence.section
        return (
            is_surgery
            and is_first
            and is_affirmed(token)
            and token.context.keys().isdisjoint(("plan", "forgone"))
        )

    def _read_label(self, token: Token, following: Token) -> None:
        """It may stand before its drugs, or after them as in "olaparib maintenance"."""
        if token.roles.isdisjoint(_LABELS):
            return
        is_first_label = not self.own and not token.roles.isdisjoint(LINE_LABELS)
        if is_first_label and following.roles & {"order", "failure"}:
            return  # "second line after FOLFOX" numbers what is to come
        leads_on = following.kind in ("drug", "extent", "therapy", "procedure") or following.roles & {
            ":",
            "prior",
        }
        if "maintenance" in token.roles and following.roles & {"then", ";"} and "then" in self.joints:
            return  # its drug was not understood
        if leads_on or not self.own or self.joints & {",", ";", "then"}:
            self.labels.append(token)
        else:
            _label(self.own[-1], token)

    def _read_setback(self, token: Token) -> None:
        if token.roles.isdisjoint(_SETBACKS):
            return
        self.joints.add("failure")
        self.events = {"failure", *(token.roles & {"relapsed"})}
        # A relapse some time after a cure is no failure of the drugs.
        if self.regimens and (
            self.own or "relapsed" not in token.roles or self.regimens[-1].phase != "early"
        ):
            self.regimens[-1].outcome = "progressed"
            self.regimens[-1].ends_in_progression |= bool(self.own) and "progressing" in token.roles

    def _read_phase(self, token: Token, sentence: Sentence) -> None:
        if _is_advanced(token) and (
            "metastatic" not in token.roles or is_distant(token, sentence, self.chart)
        ):
            is_first_spread = not self.has_spread_since and _tells_of_new_spread(token, sentence)
            is_news = not self.was_advanced or _tells_of_an_event(token, sentence)
            self.phase, self.was_advanced = "advanced", True
            self.has_spread_since |= is_first_spread
            for regimen in reversed(self.regimens) if is_news else ():
                if regimen.precedes_advance and not is_first_spread:
                    break
                regimen.precedes_advance = True
                regimen.precedes_spread |= is_first_spread
        elif token.roles & {"early", "stage", "tnm", "resectable", "regional", "adjuvant"}:
            self.phase = self.phase if any(one.label for one in self.regimens) else "early"

    def _add_drug(self, token: Token, sentence: Sentence, is_spelt_out: bool) -> None:
        """`is_spelt_out` is for a drug in brackets after its regimen."""
        if not self.own or self.labels or (not is_spelt_out and self._is_apart(self.own[-1], token)):
            regimen = Regimen(
                sentence,
                self.phase,
                follows_a_setback="failure" in self.events,
                answers_a_setback={"failure", "then"} <= self.joints and "failure" not in token.context,
                follows_a_remission="remission" in self.events,
                is_for_another_cancer=self.is_of_another_cancer,
                is_listed=bool(self.own) and not self.labels and self.joints <= {",", "and"},
            )
            self.own.append(regimen)
            self.regimens.append(regimen)
        self.own[-1].tokens.append(token)
        for label in self.labels:
            _label(self.own[-1], label)
        self.labels, self.joints, self.events = [], set(), set()

    def _is_apart(self, regimen: Regimen, drug: Token) -> bool:
        joints, vocabulary = self.joints, self.vocabulary
        if joints & {"then", ";", "failure"}:
            return True
        if not joints & {",", "and"} or "+" in joints:
            return False
        if "dated" in joints:
            return True
        if "," not in joints:
            return bool(vocabulary[drug.id].implies and vocabulary[regimen.tokens[-1].id].implies)
        # "Carboplatin, pemetrexed and pembrolizumab" is one regimen.
        is_combination = any(vocabulary[one.id].implies for one in (drug, *regimen.tokens))
        is_joined = any(
            self.chart.text.written[one.end : one.end + 2].strip()[:1] in "/+" for one in regimen.tokens
        )
        return is_combination or is_joined or not is_one_of(regimen.tokens[0].id, _PLATINUM, vocabulary)


def _is_advanced(token: Token) -> bool:
    if "stage" in token.roles:
        return any(stage.startswith("IV") for stage in token.value)
    if "tnm" in token.roles:
        return digits_of(token.value.get("M", ())) == "1"
    return not token.roles.isdisjoint(("metastatic", "spread", "advanced", "relapsed", "unresectable"))


def _tells_of_an_event(token: Token, sentence: Sentence) -> bool:
    """It does not only sum up."""
    return "conclusion" not in sentence.section and any(
        one.kind == "date" or one.roles & {"relapsed", "developed", "now", "then"}
        for one in sentence.clause_of(token)
    )


def _tells_of_new_spread(token: Token, sentence: Sentence) -> bool:
    """As in "distant relapse" and "he developed liver metastases"."""
    return not token.roles.isdisjoint(("metastatic", "spread")) and any(
        one.roles & {"relapsed", "developed"}
        for one in sentence.clause_of(token)
        if abs(one.start - token.start) < 40
    )


def _label(regimen: Regimen, label: Token) -> None:
    regimen.is_adjuvant |= "adjuvant" in label.roles
    regimen.is_maintenance |= "maintenance" in label.roles
    regimen.label = next((line for role, line in LINE_LABELS.items() if role in label.roles), regimen.label)
