"""The few elements of FHIR's resources that are read. Names and identifiers are not among them."""

import re

from msgspec import Struct, field


class _Element(Struct, rename="camel"):
    pass


class Coding(_Element):
    code: str = ""
    display: str = ""


class Coded(_Element):
    coding: list[Coding] = []
    text: str = ""

    @property
    def codes(self) -> list[str]:
        return [coding.code for coding in self.coding]

    @property
    def label(self) -> str:
        """Without SNOMED's tag, as in `Positive (qualifier value)`."""
        label = next((coding.display for coding in self.coding if coding.display), self.text)[:300]
        tags = "disorder|finding|procedure|qualifier value|morphologic abnormality|product|regime/therapy"
        return " ".join(re.sub(rf"\(({tags})\)", "", label).split())[:200]


class Reference(_Element):
    reference: str = ""
    display: str = ""


class Quantity(_Element):
    value: float | None = None
    comparator: str = ""
    unit: str = ""
    code: str = ""


class Range(_Element):
    high: Quantity = field(default_factory=Quantity)


class Period(_Element):
    start: str = ""
    end: str = ""


class Extension(_Element):
    url: str = ""
    value_codeable_concept: Coded = field(default_factory=Coded)


class Meta(_Element):
    profile: list[str] = []


class Stage(_Element):
    summary: Coded = field(default_factory=Coded)


class Component(_Element):
    code: Coded = field(default_factory=Coded)
    value_codeable_concept: Coded = field(default_factory=Coded)
    value_quantity: Quantity = field(default_factory=Quantity)
    value_string: str = ""
    value_integer: int | None = None

    @property
    def stated(self) -> str:
        return self.value_codeable_concept.label or self.value_string[:200]

    @property
    def number(self) -> float | None:
        integer = self.value_integer
        return integer if integer is not None and abs(integer) < 2**31 else self.value_quantity.value


class Resource(Component):
    resource_type: str = ""
    id: str = ""
    meta: Meta = field(default_factory=Meta)
    extension: list[Extension] = []
    subject: Reference = field(default_factory=Reference)
    status: str = ""
    # Patient
    gender: str = ""
    birth_date: str = ""
    deceased_boolean: bool = False
    deceased_date_time: str = ""
    # Condition
    clinical_status: Coded = field(default_factory=Coded)
    verification_status: Coded = field(default_factory=Coded)
    stage: list[Stage] = []
    onset_date_time: str = ""
    recorded_date: str = ""
    # Observation
    component: list[Component] = []
    interpretation: list[Coded] = []
    reference_range: list[Range] = []
    effective_date_time: str = ""
    effective_period: Period = field(default_factory=Period)
    # The medication resources, and Procedure
    medication_codeable_concept: Coded = field(default_factory=Coded)
    medication_reference: Reference = field(default_factory=Reference)
    status_reason: Coded | list[Coded] = []
    intent: str = ""
    do_not_perform: bool = False
    authored_on: str = ""
    performed_date_time: str = ""
    performed_period: Period = field(default_factory=Period)

    def has_profile(self, part: str) -> bool:
        return any(part in profile for profile in self.meta.profile)

    @property
    def began(self) -> str:
        return _day(self.effective_period.start or self.performed_period.start) or self.date

    @property
    def date(self) -> str:
        """The last day that it speaks of."""
        periods = (self.effective_period, self.performed_period)
        moments = (self.effective_date_time, self.performed_date_time, self.onset_date_time)
        stated = (*(p.end or p.start for p in periods), *moments, self.authored_on, self.recorded_date)
        return next(filter(None, map(_day, stated)), "")


def _day(moment: str) -> str:
    day = re.match(r"(19|20)[0-9]{2}(-(0[1-9]|1[0-2])(-(0[1-9]|[12][0-9]|3[01]))?)?", moment)
    return day[0] if day else ""
