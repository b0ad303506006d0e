"""Brain metastases, which charts seldom call so: "mets to liver and brain", "cerebellar lesion, SRS"."""

import re
from collections.abc import Iterator
from itertools import takewhile

from msgspec.structs import replace

from trialsift.model.patient import Finding, State
from trialsift.model.queries.chart import Chart, Sentence, is_affirmed, is_the_patients
from trialsift.model.queries.drugs import standing_of
from trialsift.model.text.tokens import Token
from trialsift.model.vocabulary.sorts import RADIOTHERAPY, is_one_of

REMOVED = re.compile(r"\b(?:excised|removed|resected|excision|resection|mohs|craniotomy|\w+ectomy)\b")

_NEW = re.compile(r"(?<!no )(?<!without )(?<!nothing )\b(?:new|newly|enlarging|growing|increasing)\b")
_LESIONS = re.compile(
    r"\b(?:met|mets|metasta\w+|lesions?|disease|involvement|progression|pd|relapse|deposits?)\b"
)
_HARMLESS = re.compile(r"\b(?:vascular|vessel|ischemic|meningioma|infarct\w*|white matter|demyelinat\w+)\b")
_NOTHING_NEW = re.compile(r"(?:no|without) (?:\w+ ){0,2}(?:new|progress|edema|oedema|change)")
_GROWS_NOW = re.compile(
    r"(?:\b(?:now|but|still)|,) (?:progress(?:ing|ed|ion)|growing|enlarging)"
    r"(?: on\b.{0,20}\bmri| in the brain|(?<=ing)\W*$)"
)
_OF_THE_HEAD = re.compile(r"srs|gk|gamma ?knife|wbrt|whole.brain|(?:stereotactic )?radiosurgery")
_ELSEWHERE = re.compile(r"\b(?:spin\w+|vertebra\w*|[ctl]\d\d?|lung|liver|bone|adrenal)\b")
_NOT_TREATED = re.compile(r"\bnot (?:yet )?(?:been )?(?:treated|irradiated|radiated)\b")
_VERDICTS = frozenset({"negation", "clear", "metastatic", ",", "controlled"})
_QUIET: tuple[State, ...] = ("controlled", "asymptomatic", "untreated")
_OWN_TUMORS = ("central nervous system tumor",)


def brain_findings(chart: Chart, diagnosis: str) -> Iterator[Finding]:
    """One for each sentence that speaks of them."""
    brain = _id_of_brain_metastases(chart)
    cancers = [one.id for one, _ in chart.tokens("disease") if "cancer" in one.roles and is_affirmed(one)]
    if brain is None or not cancers or is_one_of(diagnosis, _OWN_TUMORS, chart.vocabulary):
        return
    last: Finding | None = None
    for sentence in chart.sentences:
        sites = (one for one in sentence.tokens if one.id == brain or "brain" in one.roles)
        sightings = (_Sighting(site, sentence, chart) for site in sites if _is_reported(site, sentence))
        if found := next(filter(None, (sighting.finding(brain) for sighting in sightings)), None):
            yield (last := found)
        elif last and last.present and _irradiates_the_head(sentence, chart):
            yield replace(last, states=["treated"])


def _irradiates_the_head(sentence: Sentence, chart: Chart) -> bool:
    """ "SRS x3" needs no word of where."""
    lowered = chart.text.lowered
    return not _ELSEWHERE.search(lowered, sentence.start, sentence.end) and any(
        one.kind == "procedure"
        and _OF_THE_HEAD.match(lowered, one.start)
        and standing_of(one, sentence) == "had"
        for one in sentence.tokens
    )


def _id_of_brain_metastases(chart: Chart) -> str | None:
    name = chart.vocabulary.lookup("brain metastases")
    return name.readings[0] if name else None


def _is_reported(site: Token, sentence: Sentence) -> bool:
    if sentence.section & {"family section", "advice section"} or not is_the_patients(site):
        return False
    doubts = (one for one in sentence.clause_of(site) if one.roles & {"hypothetical", "doubtful", "pending"})
    # A screening scan has a result like any other.
    return all(one.end + 1 == site.start and "brain scan" in site.roles for one in doubts)


class _Sighting:
    def __init__(self, site: Token, sentence: Sentence, chart: Chart) -> None:
        self.site, self.sentence, self.chart, self.folded = site, sentence, chart, chart.text.folded
        self.before = [one for one in sentence.tokens if one.start < site.start]
        later = (one for one in sentence.tokens if one.start > site.start)
        self.after = list(takewhile(lambda one: ";" not in one.roles, later))
        self.end = self.after[-1].end if self.after else site.end

    def finding(self, brain: str) -> Finding | None:
        site = self.site
        finding = Finding(
            id=brain, name=self.chart.vocabulary[brain].name, span=self.chart.span(site.start, site.end)
        )
        if site.id != brain and self._is_clear():
            finding.present = False
        elif is_affirmed(site) if site.id == brain else self._has_lesions():
            finding.states = self._states()
        else:
            return None
        return finding

    def _is_clear(self) -> bool:
        verdict = next((one for one in self.after[:6] if one.roles & _VERDICTS), None)
        if verdict and verdict.roles & {"negation", "clear"}:
            said_first = _LESIONS.search(self.folded, self.site.end, verdict.start)
            return not (said_first and verdict.gap) and not _NOTHING_NEW.match(self.folded, verdict.start)
        return any("negation" in one.roles for one in self.before[-1:])

    def _has_lesions(self) -> bool:
        site = self.site
        if _HARMLESS.search(self.folded, site.start, self.end):
            return False
        is_listed = any(
            one.roles & {"metastatic", "spread", "progressing"} and is_affirmed(one) for one in self.before
        )
        if is_listed and "brain scan" not in site.roles:
            return True
        lesions = _LESIONS.search(self.folded, site.end, min(self.end, site.end + 60))
        return lesions is not None and not _NOTHING_NEW.search(self.folded, site.end, lesions.end())

    def _states(self) -> list[State]:
        states: list[State] = ["treated"] if self._is_treated() else []
        if _NOT_TREATED.search(self.folded, self.site.end, self.end):
            states = ["untreated"]
        states += (state for state in _QUIET if any(state in one.roles for one in self.after[:8]))
        is_growing = self._is_growing() and ("treated" not in states or self._grew_after_treatment())
        if is_growing or _GROWS_NOW.search(self.chart.text.lowered, self.site.end, self.end):
            states += ["active", "uncontrolled"]
        return states

    def _is_treated(self) -> bool:
        return (
            any(map(self._is_radiotherapy_given, self.sentence.tokens))
            or bool(REMOVED.search(self.folded, self.site.start, self.end))
            or any("treated" in one.roles and "negation" not in one.roles for one in self.after[:3])
        )

    def _is_radiotherapy_given(self, token: Token) -> bool:
        is_radiotherapy = token.kind == "procedure" and self.chart.vocabulary.is_a(token.id, RADIOTHERAPY)
        return is_radiotherapy and is_affirmed(token) and token.context.keys().isdisjoint(("plan", "forgone"))

    def _is_growing(self) -> bool:
        around = max(self.sentence.start, self.site.start - 25), min(self.end, self.site.end + 25)
        beside = (*self.before[-1:], *self.after[:1])
        is_said = any(one.roles & {"progressing", "uncontrolled"} and is_affirmed(one) for one in beside)
        return is_said or bool(_NEW.search(self.folded, *around))

    def _grew_after_treatment(self) -> bool:
        """As in "progressing brain metastases after WBRT", but not "new ones, s/p SRS"."""
        return any(one.roles & {"order", "failure"} for one in self.after[:2])
