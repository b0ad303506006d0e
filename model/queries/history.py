"""The treatment history: regimens in order, with their lines, settings and outcomes."""

from datetime import date

from msgspec import Struct

from trialsift.model.concepts import CANCER_DRUGS, split_term
from trialsift.model.patient import Extent, Fact, Outcome, Patient, Therapy
from trialsift.model.queries.chart import Chart, Sentence
from trialsift.model.queries.dates import latest_date
from trialsift.model.queries.drugs import standing_of
from trialsift.model.queries.extent import has_settings, is_of_the_cancer
from trialsift.model.text.tokens import Token
from trialsift.model.vocabulary.sorts import SURGERY, is_one_of, sorts_of

_LINE_LABELS = {"first line": 1, "second line": 2, "third line": 3, "fourth line": 4, "fifth line": 5}
# Protocols count the first chemotherapy of these as a line, though it is given for cure.
_ALWAYS_LINES = (
    "ovarian cancer",
    "small cell lung cancer",
    "neuroblastoma",
    "Ewing sarcoma",
    "osteosarcoma",
    "germ cell tumor",
)
_BACKBONES = ("androgen deprivation therapy",)
_PLATINUM = ("platinum",)
_MOST_LINES = 15


class Regimen(Struct):
    """Drugs given together, and the tokens around them that are about them."""

    drugs: list[Token]
    sentence: Sentence
    # What the chart had last said of the disease, and whether the regimen itself is called adjuvant.
    phase: Extent | None
    is_adjuvant: bool = False
    is_maintenance: bool = False
    label: int | None = None
    outcome: Outcome | None = None
    date: str = ""
    # Only a comma or an "and" parts it from the one before.
    is_listed: bool = False


def read_history(chart: Chart, patient: Patient, today: date) -> None:
    vocabulary = chart.vocabulary
    walk = _Walk(chart, patient, today)
    for sentence in chart.sentences:
        walk.read(sentence)
    _number_lines(walk, patient, chart)
    had = {one.id for one in (*patient.therapies, *patient.medications)}
    patient.sought = [one for one in _distinct(patient.sought) if one.id not in had]
    patient.never_had = [one for one in _distinct(patient.never_had) if one.id not in had]
    patient.medications = list({one.id: one for one in patient.medications}.values())
    if patient.diagnosis:
        # A platinum-resistant cancer is one that has had platinum.
        for term in vocabulary[patient.diagnosis.id].implies:
            drug = split_term(term)[0]
            if vocabulary.is_a(drug, CANCER_DRUGS) and not any(vocabulary.is_a(one, drug) for one in had):
                patient.therapies.append(
                    Therapy(id=drug, name=vocabulary[drug].name, span=patient.diagnosis.span)
                )
    _settle_treated(walk, patient, chart)


class _Walk:
    def __init__(self, chart: Chart, patient: Patient, today: date) -> None:
        self.chart, self.patient, self.today, self.vocabulary = chart, patient, today, chart.vocabulary
        self.diagnosis = patient.diagnosis.id if patient.diagnosis else None
        self.regimens: list[Regimen] = []
        self.phase: Extent | None = None
        # How many regimens had been given when the chart last said that the disease was advanced.
        self.turn = 0
        self.stated_lines: int | None = None
        self.said: dict[str, Token] = {}

    def read(self, sentence: Sentence) -> None:
        own: list[Regimen] = []
        labels: list[Token] = []
        joints: set[str] = {"."}
        depth = 0
        for at, token in enumerate(sentence.tokens):
            depth = max(0, depth + ("(" in token.roles) - (")" in token.roles))
            if token.kind == "extent" and is_of_the_cancer(token, sentence, self.chart, self.diagnosis):
                self._read_extent(token, own, labels, joints, sentence.tokens[at + 1])
            elif token.kind == "therapy":
                self._read_general(token, sentence, sentence.tokens[max(0, at - 3) : at])
            elif token.kind in ("drug", "procedure"):
                if self._is_cancer_drug_had(token, sentence):
                    self._add_drug(
                        token,
                        sentence,
                        own,
                        labels,
                        joints if not depth or not own or "(" not in joints else set(),
                    )
                    labels, joints = [], set()
            elif token.kind == "date" or "time" in token.roles:
                joints.add("dated")
            elif not depth or "(" in token.roles:
                joints |= token.roles & {",", ";", "then", "and", "+", "/", "(", "failure", "narrative"}
        self._date(own, sentence)

    def _read_extent(
        self, token: Token, own: list[Regimen], labels: list[Token], joints: set[str], following: Token
    ) -> None:
        if token.polarity == "negative":
            return
        roles = token.roles
        self.said |= dict.fromkeys(roles, token)
        is_prefix = (
            following.kind in ("drug", "extent", "therapy", "procedure")
            or bool(following.roles & {":", "prior"})
            or not own
        )
        if roles & {"maintenance", "adjuvant", *_LINE_LABELS}:
            if is_prefix or joints & {",", ";", "then"}:
                labels.append(token)
            else:
                _label(own[-1], [token])
        if roles & {"progressing", "relapsed", "refractory"}:
            joints.add("failure")
            if self.regimens and (own or "relapsed" not in roles or self.regimens[-1].phase != "early"):
                self.regimens[-1].outcome = "progressed"
        stages = token.value if "stage" in roles else ()
        if (
            roles & {"metastatic", "advanced", "relapsed", "unresectable"}
            or any(one.startswith("IV") for one in stages)
            or ("tnm" in roles and token.value.get("M") == "1")
        ):
            self.phase, self.turn = "advanced", len(self.regimens)
        elif roles & {"early", "stage", "tnm", "resectable", "regional", "adjuvant"}:
            self.phase = "early" if not any(one.label for one in self.regimens) else self.phase

    def _read_general(self, token: Token, sentence: Sentence, before: list[Token]) -> None:
        """ "Three prior lines", "no systemic therapy so far"."""
        standing = standing_of(token, sentence)
        count = next((one for one in reversed(before) if one.kind == "number" and not one.value.unit), None)
        following = [one for one in sentence.tokens if one.start > token.start][:3]
        if (
            "lines" in token.roles
            and count
            and token.start - count.end < 22
            and count.value.value <= _MOST_LINES
            and "plan" not in token.context
        ):
            self.stated_lines = max(self.stated_lines or 0, int(count.value.value))
            self.patient.spans["prior_lines"] = self.chart.span(count.start, token.end)
        elif (
            standing == "never"
            and not (
                following[0].gap[:1] == ["with"] or (following[0].kind == "drug" and not following[0].gap)
            )
            and len(token.gap) <= 1
            and not (token.gap and token.gap[0] not in ("any", "prior"))
        ):
            self.said["untreated"] = token
        elif (
            standing == "had"
            and "prior" in token.context
            and (token.roles & {"systemic", "lines"} or "failure" in token.context)
        ):
            self.said["pretreated"] = token

    def _is_cancer_drug_had(self, token: Token, sentence: Sentence) -> bool:
        """Files all else where it belongs."""
        patient, standing = self.patient, standing_of(token, sentence)
        fact = Fact(
            id=token.id, name=self.vocabulary[token.id].name, span=self.chart.span(token.start, token.end)
        )
        if "unfit" in token.context or ("fit" in token.context and "negation" not in token.context):
            (patient.unfit_for if "unfit" in token.context else patient.fit_for).append(fact)
        if standing == "never" or (standing == "sought" and token.kind == "drug"):
            (patient.never_had if standing == "never" else patient.sought).append(fact)
        if standing != "had":
            return False
        is_for_an_illness = "history section" in sentence.section or "medicated" in next(
            (
                one.context
                for one in reversed(sentence.tokens)
                if one.kind == "disease"
                and one.start < token.start
                and "cancer" not in one.roles
                and "spread" not in one.roles
                and one.context.get("medicated") is token.context.get("ongoing")
            ),
            (),
        )
        is_oncology = self.diagnosis is None or "cancer" in sorts_of(self.diagnosis, self.vocabulary)
        is_daily = "medication section" in sentence.section
        if (
            "cancer drug" in token.roles
            and is_oncology
            and not is_for_an_illness
            and not (is_daily and any(one.id == token.id for one in patient.medications))
        ):
            return True
        is_ongoing = token.kind == "drug" and (
            is_daily
            or (
                "failure" not in token.context
                and ("ongoing" in token.context or "prior" not in token.context)
            )
        )
        stretch = [one for one in sentence.tokens if one.start >= token.start][:4]
        had = Therapy(
            id=fact.id,
            name=fact.name,
            span=fact.span,
            outcome="ongoing" if is_ongoing else "progressed" if "failure" in token.context else "completed",
            date=latest_date(stretch, self.chart, self.today),
        )
        (patient.therapies if token.kind == "procedure" else patient.medications).append(had)
        if (
            token.kind == "procedure"
            and self.vocabulary.is_a(token.id, SURGERY)
            and not self.regimens
            and "history section" not in sentence.section
        ):
            self.phase = "early"
        return False

    def _add_drug(
        self, token: Token, sentence: Sentence, own: list[Regimen], labels: list[Token], joints: set[str]
    ) -> None:
        if not own or labels or self._is_apart(own[-1], token, joints):
            own.append(
                Regimen(
                    [], sentence, self.phase, is_listed=bool(own) and not labels and joints <= {",", "and"}
                )
            )
            self.regimens.append(own[-1])
        regimen = own[-1]
        regimen.drugs.append(token)
        _label(regimen, labels)
        for role, outcome in (
            ("failure", "progressed"),
            ("intolerant", "intolerant"),
            ("ongoing", "ongoing"),
        ):
            if role in token.context or (role == "ongoing" and "medication section" in sentence.section):
                regimen.outcome = regimen.outcome or outcome  # type: ignore[assignment]

    def _is_apart(self, regimen: Regimen, drug: Token, joints: set[str]) -> bool:
        if joints & {"then", ";", "failure"}:
            return True
        if not joints & {",", "and"} or "+" in joints:
            return False
        is_combination = len(regimen.drugs) > 1 or any(
            self.vocabulary[one.id].implies for one in (drug, *regimen.drugs)
        )
        if "," not in joints:
            return (
                bool(self.vocabulary[drug.id].implies and self.vocabulary[regimen.drugs[-1].id].implies)
                or "dated" in joints
            )
        # "Carboplatin, pemetrexed and pembrolizumab" is one regimen.
        return (
            is_combination
            or "dated" in joints
            or not is_one_of(regimen.drugs[0].id, _PLATINUM, self.vocabulary)
        )

    def _date(self, own: list[Regimen], sentence: Sentence) -> None:
        for regimen, following in zip(own, [*own[1:], None], strict=False):
            end = following.drugs[0].start if following else sentence.end
            start = regimen.drugs[0].start if regimen is not own[0] else sentence.start
            stretch = [one for one in sentence.tokens if start <= one.start <= end]
            regimen.date = latest_date(stretch, self.chart, self.today)
            if not regimen.outcome and any(
                "since" in self.chart.text.lowered[one.start : one.end] for one in stretch
            ):
                regimen.outcome = "ongoing"


def _label(regimen: Regimen, labels: list[Token]) -> None:
    for label in labels:
        regimen.is_adjuvant |= "adjuvant" in label.roles
        regimen.is_maintenance |= "maintenance" in label.roles
        regimen.label = next(
            (line for role, line in _LINE_LABELS.items() if role in label.roles), regimen.label
        )


def _number_lines(walk: _Walk, patient: Patient, chart: Chart) -> None:
    vocabulary = chart.vocabulary
    is_staged = walk.diagnosis is None or has_settings(walk.diagnosis, chart)
    counts_all = not is_staged or (
        walk.diagnosis is not None and is_one_of(walk.diagnosis, _ALWAYS_LINES, vocabulary)
    )
    therapies: dict[tuple[str, int | None], Therapy] = {}
    line, is_sure, dated = 0, True, set[str]()
    # A summary names again what the dated or numbered history tells, so that is read first.
    is_told = [
        bool(one.date or one.label) or "course section" in one.sentence.section for one in walk.regimens
    ]
    told = {
        drug
        for one, is_firm in zip(walk.regimens, is_told, strict=True)
        if is_firm
        for drug in _drugs(one, chart)
    }
    for at, regimen in enumerate(walk.regimens):
        drugs = _drugs(regimen, chart)
        known = {name for name, _ in therapies} | (set() if is_told[at] else told)
        is_new = not all(any(vocabulary.is_a(one, drug) for one in known) for drug in drugs)
        is_again = (
            not is_new
            and regimen.date
            and regimen.date[:4] not in dated
            and len(drugs) > 1
            and not regimen.is_maintenance
            and bool(dated)
        )
        is_early = patient.stage == "early" or (
            not regimen.label and (regimen.is_adjuvant or (regimen.phase == "early" and at < walk.turn))
        )
        setting: Extent | None = None if not is_staged else "early" if is_early else patient.stage
        if not (is_new or is_again or regimen.label):
            for therapy in therapies.values():
                if therapy.id in drugs and regimen.outcome and therapy.outcome != "progressed":
                    therapy.outcome = regimen.outcome
            continue
        is_line = counts_all or not is_early
        is_backbone = all(is_one_of(drug, _BACKBONES, vocabulary) for drug in drugs)
        if is_line and (regimen.label or not ((regimen.is_maintenance or is_backbone) and line)):
            line = regimen.label or line + 1
            is_sure &= not regimen.is_listed or len(drugs) > 1
        dated.add(regimen.date[:4])
        for drug, token in drugs.items():
            therapies[drug, line if is_line else None] = Therapy(
                id=drug,
                name=vocabulary[drug].name,
                span=chart.span(token.start, token.end),
                line=line if is_line else None,
                setting=setting,
                outcome=regimen.outcome,
                date=regimen.date,
            )
    lines = max((one.line or 0 for one in therapies.values()), default=0)
    patient.therapies = sorted(
        [*therapies.values(), *_distinct(patient.therapies)], key=lambda one: one.span or (0, 0)
    )
    has_course = (
        any(is_told)
        or len({one.line for one in therapies.values()}) > 1
        or any(
            one.roles & {"narrative", "then"} or "time" in one.roles
            for regimen in walk.regimens
            for one in regimen.sentence.tokens
        )
    )
    is_vague = any(
        one.id == CANCER_DRUGS or (one.id == "drug:chemotherapy" and one.line) for one in therapies.values()
    )
    patient.history_complete = (
        bool(therapies) and has_course and not is_vague and (walk.stated_lines or 0) <= lines + 1
    )
    if walk.stated_lines is not None:
        patient.prior_lines = walk.stated_lines
    elif therapies and (is_sure or patient.history_complete) and (lines or patient.stage == "advanced"):
        patient.prior_lines = lines


def _drugs(regimen: Regimen, chart: Chart) -> dict[str, Token]:
    """A regimen's name stands for its drugs, and a class gives way to a member beside it."""
    vocabulary = chart.vocabulary
    drugs: dict[str, Token] = {}
    for token in regimen.drugs:
        parts = [split_term(term)[0] for term in vocabulary[token.id].implies]
        drugs |= dict.fromkeys(
            [one for one in parts if "cancer drug" in sorts_of(one, vocabulary)] or [token.id], token
        )
    return {
        drug: token
        for drug, token in drugs.items()
        if not any(drug in vocabulary.ancestors(other) for other in drugs)
    }


def _settle_treated(walk: _Walk, patient: Patient, chart: Chart) -> None:
    said = walk.said
    drugs = [one for one in patient.therapies if "cancer drug" in sorts_of(one.id, chart.vocabulary)]
    is_staged = walk.diagnosis is None or has_settings(walk.diagnosis, chart)
    later_line = said.keys() & {
        "second line",
        "third line",
        "fourth line",
        "fifth line",
        "pretreated",
        "refractory",
    }
    if (
        patient.prior_lines
        or any(one.line or patient.stage != "advanced" or one.setting is None for one in drugs)
        or later_line
    ):
        patient.treated = True
    elif "untreated" in said or (drugs and patient.stage == "advanced"):
        patient.treated = False
    elif patient.relapsed and (
        not is_staged or ("progressing" in said and "failure" in said["progressing"].roles)
    ):
        patient.treated = True
    elif ("new" in said or "first line" in said) and not patient.relapsed:
        patient.treated = "first line" in said and "prior" in said["first line"].context
    if patient.treated is False:
        patient.history_complete = patient.history_complete or (not drugs and not patient.relapsed)
        patient.prior_lines = 0 if patient.stage != "early" else None
        if patient.relapsed is None and not patient.therapies and "new" in said:
            patient.relapsed = False
    if shown := next(
        (said[role] for role in ("untreated", "pretreated", "new", "first line") if role in said), None
    ):
        patient.spans["treated"] = chart.span(shown.start, shown.end)


def _distinct(facts: list[Fact] | list[Therapy]) -> list:  # type: ignore[type-arg]
    return list({fact.id: fact for fact in reversed(facts)}.values())[::-1]
