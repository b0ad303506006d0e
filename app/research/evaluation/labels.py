"""The Human PM labels that TREC's assessors gave, and the paper's way of sampling them."""

import csv
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from sklearn.model_selection import StratifiedKFold

from trialsift.model.errors import InputError

FOLDS = 5


class Label(NamedTuple):
    topic: str
    nct_id: str
    is_human_pm: bool


def read_pm_labels(folder: Path) -> list[Label]:
    path = folder / "judgments.csv"
    try:
        with path.open(encoding="utf-8", newline="") as lines:
            return [
                Label(row["trec_topic_number"], row["trec_doc_id"], row["pm_rel_desc"] == "Human PM")
                for row in csv.DictReader(lines)
            ]
    except (OSError, KeyError, UnicodeError, csv.Error) as error:
        raise InputError(f"Cannot read {path} ({error}); give a folder of TREC PM judgments.") from error


def balanced_sample(labels: Sequence[Label], seed: int = 0) -> list[Label]:
    """Every pair of the rarer class and as many of the other, drawn at random."""
    rarer, commoner = sorted(
        ([label for label in labels if label.is_human_pm == side] for side in (True, False)), key=len
    )
    drawn = np.random.default_rng(seed).choice(len(commoner), len(rarer), replace=False)
    return sorted(rarer + [commoner[at] for at in drawn])


def paper_folds(labels: Sequence[Label], seed: int = 0) -> list[tuple[NDArray[np.intp], NDArray[np.intp]]]:
    """Positions to train and to test on. Pairs are split at random, so topics recur on both sides."""
    answers = [label.is_human_pm for label in labels]
    return list(StratifiedKFold(FOLDS, shuffle=True, random_state=seed).split(answers, answers))
