"""What one file states, gathered as its reader goes through it."""

from collections import Counter
from contextlib import suppress
from datetime import date

from trialsift.model.concepts import Polarity
from trialsift.model.errors import InputError
from trialsift.model.patient import Marker, Measure, Patient, Sex
from trialsift.model.reports.limits import MAX_RECORDS

# Why a variant is not sought, in the words of the warning.
Reason = str
FAILED = "failed the laboratory's filters"
SILENT = "silent or outside the coding sequence"
ABSENT = "absent from the tumor"
BENIGN = "benign or common in the population"
UNCERTAIN = "of uncertain significance"
NAMELESS = "without a gene name"

# Mutations per megabase, as in pembrolizumab's label.
HIGH_TMB = 10
_SEXES: dict[str, Sex] = {"female": "FEMALE", "f": "FEMALE", "male": "MALE", "m": "MALE"}


class Report:
    def __init__(self, source: str) -> None:
        self.source = source
        self.patient = Patient()
        self.left_out: Counter[Reason] = Counter()
        # Only to tell whether two files are about one person; it never reaches the patient.
        self.born = ""

    def add_marker(self, name: str, result: Polarity = "positive") -> None:
        self.patient.markers.append(Marker(name=words(name), result=result, source=self.source))

    def add_measure(self, name: str, value: float, unit: str = "", upper_normal: float | None = None) -> None:
        self.patient.measures.append(
            Measure(
                name=words(name), value=value, unit=words(unit), upper_normal=upper_normal, source=self.source
            )
        )

    def warn(self, sentence: str) -> None:
        self.patient.warnings.append(f"{self.source}: {sentence}")

    def set_sex(self, stated: str) -> None:
        self.patient.sex = _SEXES.get(stated.strip().lower())

    def set_birth(self, stated: str) -> None:
        """A date that gives only the year or the month counts from its middle."""
        stated = stated.strip()[:10]
        with suppress(ValueError):
            born, today = (
                date.fromisoformat(stated + {4: "-07-01", 7: "-15"}.get(len(stated), "")),
                date.today(),
            )
            years = today.year - born.year - ((today.month, today.day) < (born.month, born.day))
            if 0 <= years <= 130:
                self.born = stated
                self.patient.age_years = years if years >= 2 else round((today - born).days / 365.25, 2)


def words(text: str) -> str:
    """On one line, and no longer than a fact's name may be."""
    return " ".join(text.split())[:200]


def check_count(count: int, things: str) -> None:
    if count > MAX_RECORDS:
        raise InputError(f"It has over {MAX_RECORDS:,} {things}; keep only those that were reported.")


def several_patients(evidence: str) -> InputError:
    return InputError(f"It seems to hold several patients ({evidence}); split it, and give one patient's.")
