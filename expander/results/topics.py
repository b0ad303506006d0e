"""What a clinician can be asked, and the answers that take one click. A laboratory value has none."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from typing import Literal, NamedTuple

from trialsift.expander.results.facts import marker_label
from trialsift.model.concepts import BLOOD_CANCER, Polarity
from trialsift.model.eligibility.checklist import Question
from trialsift.model.eligibility.judges.answer import in_a_sentence
from trialsift.model.eligibility.requirements import Atom, Carries, FitFor
from trialsift.model.patient import Fact, Finding, Marker, Patient, State, Therapy
from trialsift.model.vocabulary.derived import gene_of
from trialsift.model.vocabulary.sorts import RADIOTHERAPY, TRANSPLANT, sorts_of
from trialsift.model.vocabulary.table import Vocabulary

TopicKind = Literal["marker", "treatment", "stage", "spread", "performance", "fitness", "illness"]
# Each answer's label, and the facts that it adds.
Answers = dict[str, Patient]

_HER2, _PD_L1, _PD_L1_HIGH = "gene:ERBB2", "gene:CD274", "marker:PD-L1-high"
_ER, _PR, _HR = "marker:ER", "marker:PR", "marker:HR"
_MARKER_TOPICS = {"marker:MSI-H": "Microsatellite status", "marker:TMB": "Tumor mutational burden"}
_DRIVERS = "drivers"
# The several ways in which criteria ask for one thing.
_SAME_AS = {
    **dict.fromkeys((_PD_L1, _PD_L1_HIGH, "pd-l1-tps", "pd-l1-cps"), _PD_L1),
    **dict.fromkeys((_ER, _PR, _HR), _HR),
    **dict.fromkeys(("ecog", "karnofsky"), "ecog"),
    **dict.fromkeys(("treated", "prior_lines"), "treated"),
    "stage": "stage",
}
# Pregnancy and breastfeeding, which nearly every trial bars and so tell none apart.
ROUTINE = frozenset({"D011247", "D001942", "D007774"})
_MOST_DRIVERS = 6
_MOST_LINES = 4


class Topic(NamedTuple):
    id: str
    kind: TopicKind
    label: str
    answers: Answers


class Topics:
    def __init__(self, patient: Patient, vocabulary: Vocabulary, atoms: Iterable[Atom]) -> None:
        """`atoms` are all that the leading trials ask."""
        self.patient, self.vocabulary = patient, vocabulary
        self._stated = {marker.id for marker in patient.markers}
        # A gene of which no change is asked, such as CD20, is a matter of expression.
        self._driver_genes = {
            gene_of(atom.id) for atom in atoms if isinstance(atom, Carries) and atom.id.startswith("variant:")
        }
        diagnosis = patient.diagnosis
        self._is_cancer = diagnosis is None or "cancer" in sorts_of(diagnosis.id, vocabulary)
        self._is_blood_cancer = diagnosis is not None and vocabulary.is_a(diagnosis.id, BLOOD_CANCER)

    def id_of(self, question: Question, atoms: Sequence[Atom]) -> str | None:
        """The topic that a criterion's question falls under. `atoms` are the criterion's open ones."""
        if question.id in _SAME_AS:
            return _SAME_AS[question.id] if self._is_cancer else None
        if question.id == "fitness":
            return next((f"fitness:{atom.id}" for atom in atoms if isinstance(atom, FitFor)), None)
        if question.kind in ("field", "measure") or question.id in ROUTINE:
            return None
        if question.kind == "marker":
            is_level = question.id == _HER2 and any(map(_is_her2_level, atoms))
            return _DRIVERS if question.id in self._driver_genes and not is_level else question.id
        sorts = sorts_of(question.id, self.vocabulary)
        if question.kind == "therapy":
            if "cancer drug" in sorts and self.patient.treated is None:
                return "treated"
            return f"had:{question.id}" if "cancer drug" in sorts or "procedure" in sorts else None
        return None if "cancer" in sorts else f"has:{question.id}"

    def topic(self, topic_id: str, atoms: Sequence[Atom]) -> Topic | None:
        """`atoms` are all that the leading trials ask under it. None if it has been answered already."""
        fixed: dict[str, Callable[[], Topic | None]] = {
            _DRIVERS: lambda: self._drivers(atoms),
            _PD_L1: self._pd_l1,
            _HER2: self._her2,
            _HR: self._receptors,
            "ecog": self._ecog,
            "treated": self._treatment,
            "stage": self._stage,
        }
        if topic_id in fixed:
            return fixed[topic_id]()
        prefix, _, concept_id = topic_id.partition(":")
        about = {"had": self._therapy, "has": self._finding, "fitness": self._fitness}.get(prefix)
        return about(concept_id) if about else self._marker(topic_id)

    def _results(self, results: dict[str, Polarity]) -> Patient:
        markers = [
            Marker(id=marker, name=self.vocabulary[marker].name, result=result)
            for marker, result in results.items()
        ]
        return Patient(markers=markers)

    def _drivers(self, atoms: Sequence[Atom]) -> Topic | None:
        carried = [one.id for one in self.patient.markers if one.result == "positive"]
        asked = Counter(
            atom.id
            for atom in atoms
            if isinstance(atom, Carries)
            and self.id_of(Question(gene_of(atom.id), "marker"), [atom]) == _DRIVERS
            and gene_of(atom.id) not in self._stated
            and not any(self.vocabulary.is_a(one, atom.id) for one in carried)
        )
        genes = [gene for gene, _ in Counter(map(gene_of, asked.elements())).most_common(_MOST_DRIVERS)]
        if not genes:
            return None
        answers: Answers = {}
        absent: dict[str, Polarity] = {}
        names = []
        for gene in genes:
            changes = (one for one, _ in asked.most_common() if one != gene and gene_of(one) == gene)
            change = next(changes, gene)
            name = self.vocabulary[change].name
            answers[f"{name} altered" if change == gene else name] = self._results({change: "positive"})
            # The whole gene cannot be denied if another change in it is known, nor HER2's, which is a level.
            is_whole = gene != _HER2 and gene not in map(gene_of, self._stated)
            absent[gene if is_whole else change] = "negative"
            names.append(self.vocabulary[gene].name if is_whole else name)
        symbols = ", ".join(names)
        if len(genes) == 1:
            answers["Not found"] = self._results(absent)
            return Topic(_DRIVERS, "marker", f"{symbols} status", answers)
        answers["None of these"] = self._results(absent)
        return Topic(_DRIVERS, "marker", f"Driver alterations ({symbols})", answers)

    def _pd_l1(self) -> Topic | None:
        if _PD_L1_HIGH in self._stated:
            return None
        answers = {
            "Under 1%": self._results({_PD_L1: "negative"}),
            "1 to 49%": self._results({_PD_L1: "positive", _PD_L1_HIGH: "negative"}),
            "50% or more": self._results({_PD_L1: "positive", _PD_L1_HIGH: "positive"}),
        }
        is_scored = any(measure.id.startswith("pd-l1") for measure in self.patient.measures)
        if is_scored or any(one.id == _PD_L1 and one.result != "positive" for one in self.patient.markers):
            return None
        if _PD_L1 in self._stated:
            del answers["Under 1%"]
        return Topic(_PD_L1, "marker", "PD-L1 expression", answers)

    def _her2(self) -> Topic:
        results: tuple[Polarity, ...] = ("positive", "low", "negative")
        answers = {result.capitalize(): self._results({_HER2: result}) for result in results}
        return Topic(_HER2, "marker", "HER2 status", answers)

    def _receptors(self) -> Topic | None:
        unstated = [one for one in (_ER, _PR) if one not in self._stated]
        if len(unstated) < 2:
            return self._marker(unstated[0]) if unstated else None
        answers = {
            "ER and PR positive": self._results({_ER: "positive", _PR: "positive"}),
            "ER positive, PR negative": self._results({_ER: "positive", _PR: "negative"}),
            "ER and PR negative": self._results({_ER: "negative", _PR: "negative"}),
        }
        return Topic(_HR, "marker", "Hormone receptor status", answers)

    def _marker(self, marker: str) -> Topic:
        name = self.vocabulary[marker].name
        results: tuple[Polarity, ...] = ("positive", "negative")
        answers = {marker_label(marker, name, result): self._results({marker: result}) for result in results}
        return Topic(marker, "marker", _MARKER_TOPICS.get(marker, f"{name} status"), answers)

    def _ecog(self) -> Topic:
        answers = {str(score): Patient(ecog=score) for score in range(5)}
        return Topic("ecog", "performance", "ECOG performance status", answers)

    def _treatment(self) -> Topic | None:
        patient = self.patient
        if patient.prior_lines is not None or patient.treated is False:
            return None
        answers = {} if patient.treated else {"None": Patient(treated=False, prior_lines=0)}
        if patient.stage == "early":
            # Lines are counted only in advanced disease.
            answers["Had some"] = Patient(treated=True)
            return (
                None
                if patient.treated
                else Topic("treated", "treatment", "Prior systemic treatment", answers)
            )
        least = max((therapy.line or 1 for therapy in patient.therapies), default=1)
        for lines in range(least, least + _MOST_LINES):
            answers[f"{lines} line{'s' * (lines > 1)}"] = Patient(treated=True, prior_lines=lines)
        label = "Lines of prior treatment" if patient.treated else "Prior systemic treatment"
        return Topic("treated", "treatment", label, answers)

    def _stage(self) -> Topic:
        if self._is_blood_cancer:
            answers = {f"Stage {one}": Patient(stage_number=one) for one in ("I", "II", "III", "IV")}
        else:
            answers = {
                "Early, resectable": Patient(stage="early", metastatic=False, resectable=True),
                "Locally advanced": Patient(stage="advanced", metastatic=False, resectable=False),
                "Metastatic": Patient(stage="advanced", metastatic=True),
            }
        return Topic("stage", "stage", "Stage", answers)

    def _therapy(self, therapy: str) -> Topic:
        name = self.vocabulary[therapy].name
        answers = {
            "Had it": Patient(therapies=[Therapy(id=therapy, name=name)]),
            "Never had it": Patient(never_had=[Fact(id=therapy, name=name)]),
        }
        is_usual = (
            "cancer drug" in sorts_of(therapy, self.vocabulary)
            or therapy == RADIOTHERAPY
            or (self._is_blood_cancer and self.vocabulary.is_a(therapy, TRANSPLANT))
        )
        return Topic(therapy, "treatment" if is_usual else "illness", f"Prior {in_a_sentence(name)}", answers)

    def _fitness(self, therapy: str) -> Topic:
        fact = Fact(id=therapy, name=self.vocabulary[therapy].name)
        answers = {"Fit": Patient(fit_for=[fact]), "Unfit": Patient(unfit_for=[fact])}
        return Topic(f"fitness:{therapy}", "fitness", f"Fitness for {in_a_sentence(fact.name)}", answers)

    def _finding(self, finding: str) -> Topic:
        name = self.vocabulary[finding].name

        def having(*states: State, present: bool = True) -> Patient:
            return Patient(findings=[Finding(id=finding, name=name, present=present, states=list(states))])

        if "spread" not in sorts_of(finding, self.vocabulary):
            answers = {"No": having(present=False), "In the past": having("past"), "Now": having("active")}
            return Topic(finding, "illness", name, answers)
        answers = {
            "None": having(present=False),
            "Treated and stable": having("treated", "controlled"),
            "Untreated": having("untreated"),
        }
        return Topic(finding, "spread", name, answers)


def _is_her2_level(atom: Atom) -> bool:
    return isinstance(atom, Carries) and atom.id in (
        _HER2,
        "variant:ERBB2:amplification",
        "variant:ERBB2:overexpression",
    )
