"""Why a trial was found, and what may rule the patient out."""

from msgspec import Struct


class Passage(Struct):
    """A sentence of the trial. Each mark is a `(start, end)` slice of `text`."""

    # title, condition, keyword, intervention, summary, body, inclusion or exclusion.
    place: str
    text: str
    marks: list[tuple[int, int]] = []
    # The lines that a criterion stands under, the outermost first.
    parents: list[str] = []
    # The cohorts that a criterion is for, if the patient's closest is not among them.
    other_cohorts: list[str] = []


class Match(Struct):
    """The trial names a typed concept, or the addition `id`."""

    id: str
    name: str
    added: bool
    passage: Passage


class Conflict(Struct):
    id: str
    reason: str
    sentence: str
    place: str
    marks: list[tuple[int, int]] = []
    # What the patient's record says.
    fact: str = ""
    # The lines that the sentence stands under, the outermost first, and those that spell it out.
    parents: list[str] = []
    details: list[str] = []


class Aspect(Struct):
    # human, cancer, treatment or gene.
    name: str
    holds: bool
    evidence: str


class HumanPM(Struct):
    flag: bool
    probability: float
    aspects: list[Aspect]
    genes: list[str]


class Explanation(Struct):
    # The most telling first.
    matches: list[Match]
    # The sentence to show under the title, if any matched.
    evidence: Passage | None
    human_pm: HumanPM
    # The trial says none of the typed names, only other names or additions.
    only_by_expansion: bool
    # The recommended conditions that the trial is for, if it names none of the patient's own concepts.
    recommended_for: list[str] = []
