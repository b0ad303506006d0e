from datetime import date

import pytest

from trialsift.expander.results.checklists import Checker
from trialsift.model.queries import read_query
from trialsift.model.tags.annotate import Annotator
from trialsift.model.trial import Trial

TODAY = date(2027, 1, 2)


@pytest.fixture(scope="session")
def annotate(vocabulary):
    annotator = Annotator(vocabulary, is_for_many=False)
    return lambda **fields: annotator.annotate(Trial("T", **{"conditions": ["Solid tumor"]} | fields))


@pytest.fixture(scope="session")
def patient_of(vocabulary):
    return lambda text: read_query(text, vocabulary, today=TODAY).patient


@pytest.fixture(scope="session")
def checker_of(vocabulary, patient_of):
    return lambda text: Checker(patient_of(text), vocabulary, TODAY)


@pytest.fixture(scope="session")
def conflicts(annotate, checker_of):
    return lambda text, **fields: checker_of(text).summary(annotate(**fields))[1]
