"""A patient, as read from a chart or a file, or as confirmed in a form. What is absent is unknown.

This is also the JSON that a search takes in place of text. A fact may come with only its `name`;
`queries/resolve.py` then finds its id. Dates are `yyyy`, `yyyy-MM` or `yyyy-MM-dd`, as exact as known.
"""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from trialsift.model.concepts import Polarity, Span

MAX_FACTS = 2_000

Sex = Literal["FEMALE", "MALE"]
# Early disease is treated for cure, and advanced disease has spread or cannot be removed.
Extent = Literal["early", "advanced"]
State = Literal[
    "active",
    "past",
    "untreated",
    "treated",
    "symptomatic",
    "asymptomatic",
    "uncontrolled",
    "controlled",
    "severe",
    "mild",
]
Sign = Literal["", "<", "≤", ">", "≥"]
Outcome = Literal["ongoing", "completed", "progressed", "intolerant"]
Date = Annotated[str, Meta(pattern=r"^((19|20)\d\d(-(0[1-9]|1[0-2])(-(0[1-9]|[12]\d|3[01]))?)?)?$")]
Words = Annotated[str, Meta(max_length=200)]
_FEW = Meta(max_length=MAX_FACTS)


class Fact(Struct, kw_only=True, forbid_unknown_fields=True):
    id: Words = ""
    name: Words = ""
    # Where the text says so, or else the kind of file that does.
    span: Span | None = None
    source: Words = ""


class Finding(Fact, kw_only=True):
    """A disease, a site of spread, a symptom or a past operation."""

    present: bool = True
    states: list[State] = []
    # CTCAE grade, NYHA class or the like.
    grade: int | None = None
    date: Date = ""


class Marker(Fact, kw_only=True):
    result: Polarity = "positive"


class Therapy(Fact, kw_only=True):
    """A drug, a class of drugs, radiotherapy or a transplant. A regimen is listed as its drugs."""

    # Counted from 1, among the lines for advanced disease or for a blood cancer.
    line: int | None = None
    setting: Extent | None = None
    outcome: Outcome | None = None
    # When it was last given.
    date: Date = ""


class Measure(Fact, kw_only=True):
    """A laboratory value or a named score."""

    value: float
    # For a result that is only a bound, as in "testosterone <20".
    sign: Sign = ""
    unit: Words = ""
    # The laboratory's upper normal value, in the same unit.
    upper_normal: float | None = None


class Patient(Struct, kw_only=True, forbid_unknown_fields=True):
    format: Literal[1] = 1
    # The day from which the dates count; empty for the day of the search.
    as_of: Date = ""
    age_years: Annotated[float, Meta(ge=0, le=130)] | None = None
    sex: Sex | None = None
    # An age or a sex in doubt lowers the trials that it does not fit, and hides none.
    age_certain: bool = True
    sex_certain: bool = True
    diagnosis: Finding | None = None
    stage: Extent | None = None
    stage_number: Annotated[str, Meta(pattern=r"^((0|I{1,3}|IV)[A-D]?)?$")] = ""
    tnm: Words = ""
    metastatic: bool | None = None
    resectable: bool | None = None
    # The cancer has come back, or grown despite treatment.
    relapsed: bool | None = None
    markers: Annotated[list[Marker], _FEW] = []
    findings: Annotated[list[Finding], _FEW] = []
    # Whether there has been any systemic therapy for the disease at its present stage.
    treated: bool | None = None
    prior_lines: Annotated[int, Meta(ge=0, le=50)] | None = None
    # In the order given.
    therapies: Annotated[list[Therapy], _FEW] = []
    # With a complete history, a cancer drug that is not in `therapies` was never had.
    history_complete: bool = False
    never_had: Annotated[list[Fact], _FEW] = []
    # Drugs that trials should give, such as those that the chart plans or suggests.
    sought: Annotated[list[Fact], _FEW] = []
    medications: Annotated[list[Therapy], _FEW] = []
    # Treatments for which the patient is unfit, such as a transplant or cisplatin, or is fit.
    unfit_for: Annotated[list[Fact], _FEW] = []
    fit_for: Annotated[list[Fact], _FEW] = []
    ecog: Annotated[int, Meta(ge=0, le=4)] | None = None
    measures: Annotated[list[Measure], _FEW] = []
    # Where the text states each of the plain fields above, by the field's name.
    spans: dict[str, Span] = {}
    # What is doubtful, contradictory or left out, in sentences for the user.
    warnings: Annotated[list[str], _FEW] = []
