"""The recommenders that a load can fit, by name. Fitting needs scipy, so it is imported only then."""

from importlib import import_module
from typing import TYPE_CHECKING, cast

from trialsift.model.errors import InputError
from trialsift.model.recommenders.counts import TermCounts
from trialsift.model.recommenders.recommender import Recommender
from trialsift.model.vocabulary.table import Vocabulary

if TYPE_CHECKING:
    from trialsift.model.recommenders.predictor import Predictor

# The default first.
_CLASSES = {
    "blend": "blend.Blend",
    "paper": "paper.PaperModel",
    "ease": "ease.Ease",
}
RECOMMENDER_NAMES = tuple(_CLASSES)
DEFAULT_RECOMMENDER = RECOMMENDER_NAMES[0]


def predictor_named(name: str) -> "Predictor":
    if name not in _CLASSES:
        raise InputError(f"There is no recommender {name!r}; choose {', '.join(RECOMMENDER_NAMES)}.")
    module, class_name = _CLASSES[name].split(".")
    return cast("Predictor", getattr(import_module(f"{__package__}.{module}"), class_name)())


def fit_recommender(name: str, counts: TermCounts, vocabulary: Vocabulary) -> Recommender:
    from trialsift.model.recommenders.fitting import fit_table

    return Recommender(name, fit_table(predictor_named(name), counts, vocabulary))
