"""The Human PM flag of one trial, with the evidence for each of its four aspects."""

from trialsift.expander.expansion.case import Case
from trialsift.expander.results.passages import Passages
from trialsift.expander.results.reasons import Aspect, HumanPM
from trialsift.model import tags
from trialsift.model.concepts import NEOPLASMS
from trialsift.model.human_pm import Classifier
from trialsift.model.tags import SELECTING
from trialsift.model.tags.checks import has
from trialsift.model.trial import TaggedTrial
from trialsift.model.vocabulary.derived import symbol_of

_CANCER_NAMED = has(tags.within(SELECTING + tags.KEYWORD, NEOPLASMS))
_PURPOSES = {"TREATMENT": "treatment", "PREVENTION": "prevention", "DIAGNOSTIC": "diagnosis and prognosis"}
_STATED_MARKERS = tuple(f"{tags.REQUIRED}:{prefix}:" for prefix in ("gene", "variant", "marker"))
_MOST_GENES = 4


class Verdicts:
    def __init__(self, case: Case) -> None:
        self._case = case
        self._classifier = Classifier(case.markers)
        self._signs = [
            (
                case.vocabulary[marker.gene].name,
                marker.mentioned,
                marker.implicated,
            )
            for marker in case.markers
        ]

    def verdict(self, trial: TaggedTrial, passages: Passages) -> HumanPM:
        flag, probability = self._classifier.classify(passages.tags)
        genes = self._genes(passages)
        is_cancer = tags.CANCER in passages.tags
        aspects = [
            Aspect("human", True, "A study in people, as every registered study is"),
            Aspect(
                "cancer",
                is_cancer,
                passages.words(passages.spans_of(_CANCER_NAMED)[0])
                if is_cancer
                else "No cancer among its conditions",
            ),
            _treatment(trial, passages),
            Aspect(
                "gene",
                bool(genes),
                "; ".join(dict.fromkeys(map(passages.words, genes.values())))
                or "No gene or drug against one",
            ),
        ]
        return HumanPM(flag, round(probability, 3), aspects, list(genes))

    def _genes(self, passages: Passages) -> dict[str, int]:
        """The query's genes that the trial speaks of or, if it has none, those that the trial selects by."""
        if self._signs:
            return {
                name: spans[0]
                for name, own, other in self._signs
                if (spans := passages.spans_of(own) or passages.spans_of(other))
            }
        genes: dict[str, int] = {}
        if tags.MARKER_LED in passages.tags:
            for span, tag in sorted(
                (span, tag) for tag, span in passages.spans.items() if tag.startswith(_STATED_MARKERS)
            ):
                if not tag.endswith("~negative"):
                    genes.setdefault(symbol_of(tag[2:].partition("~")[0]), span)
        return dict(list(genes.items())[:_MOST_GENES])


def _treatment(trial: TaggedTrial, passages: Passages) -> Aspect:
    if trial.primary_purpose in _PURPOSES:
        return Aspect("treatment", True, f"Its purpose is {_PURPOSES[trial.primary_purpose]}")
    if tags.DRUG_STUDY in passages.tags:
        return Aspect("treatment", True, "It studies a drug")
    if "progno" in passages.lowered or "predict" in passages.lowered or "survival" in passages.lowered:
        return Aspect("treatment", True, "It studies prognosis")
    return Aspect("treatment", False, "No treatment, prevention or prognosis found")
