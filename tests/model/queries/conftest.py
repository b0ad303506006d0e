import pytest

_SIGNS = {"positive": "+", "negative": "-", "low": " low"}
_FIELDS = ("age_years", "sex", "stage", "stage_number", "metastatic", "treated", "prior_lines", "ecog")


@pytest.fixture(scope="session")
def facts(patient_of):
    """A patient as a set of short statements, such as "had Docetaxel", "KRAS G12C+" and "ecog 1"."""

    def read(text):
        patient = patient_of(text)
        fields = ((field, getattr(patient, field)) for field in _FIELDS)
        return {
            *(f"{field} {value}" for field, value in fields if value not in (None, "")),
            *([f"diagnosis {patient.diagnosis.name}"] if patient.diagnosis else []),
            *(marker.name + _SIGNS[marker.result] for marker in patient.markers),
            *(f"{'has' if one.present else 'lacks'} {one.name}" for one in patient.findings),
            *(f"{state} {one.name}" for one in patient.findings for state in one.states),
            *(f"had {one.name}" for one in patient.therapies),
            *(f"line {one.line} {one.name}" for one in patient.therapies if one.line),
            *(f"takes {one.name}" for one in patient.medications),
            *(f"never {one.name}" for one in patient.never_had),
            *(f"seeks {one.name}" for one in patient.sought),
            *(f"unfit {one.name}" for one in patient.unfit_for),
            *(f"{one.name} = {one.value:g}" for one in patient.measures),
        }

    return read


@pytest.fixture(scope="session")
def check(facts):
    """`expected` lists statements, parted by "; ". After "not " stand words that none may hold."""

    def check(text, expected):
        read = facts(text)
        for statement in expected.split("; "):
            if statement.startswith("not "):
                assert not [one for one in read if statement.removeprefix("not ") in one]
            else:
                assert statement in read

    return check
