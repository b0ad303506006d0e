"""The tally of one part of one set: for each row, how many items were right, missed and wrong."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import Literal

# An `extra` was read but not labelled, and counts in no share.
Outcome = Literal["right", "missed", "wrong", "extra"]
Figures = dict[str, dict[str, float]]

SHARES: tuple[Outcome, ...] = ("right", "missed", "wrong")
AUC = "ROC AUC"
# What is missed may rise when less is wrong, so it is not guarded.
_BETTER = {"right": 1, AUC: 1, "wrong": -1, "extra": -1}


class Sheet:
    def __init__(self) -> None:
        self.rows: defaultdict[str, Counter[Outcome]] = defaultdict(Counter)
        self.errors: defaultdict[str, list[str]] = defaultdict(list)
        # For each row that is a ROC AUC: whether each item is a positive one, and its score.
        self.ranked: defaultdict[str, list[tuple[bool, int]]] = defaultdict(list)

    def add(self, outcome: Outcome, *rows: str, error: str = "") -> None:
        """Counts one item in each of `rows`. Unless it is right, `error` is listed under the first."""
        for row in rows:
            self.rows[row][outcome] += 1
        if error and outcome != "right":
            self.errors[f"{rows[0]} ({outcome})"].append(error)

    def __add__(self, other: "Sheet") -> "Sheet":
        both = Sheet()
        for row, counts in (*self.rows.items(), *other.rows.items()):
            both.rows[row].update(counts)
        for row, items in (*self.ranked.items(), *other.ranked.items()):
            both.ranked[row] += items
        return both

    def figures(self) -> Figures:
        figures: Figures = {}
        for row, counts in sorted(self.rows.items()):
            size = sum(counts[outcome] for outcome in SHARES)
            figures[row] = {"n": size} | {one: round(counts[one] / (size or 1), 4) for one in SHARES}
            figures[row]["extra"] = counts["extra"]
        for row, items in self.ranked.items():
            # Importing it takes longer than scoring most sets.
            from sklearn.metrics import roc_auc_score

            area = float(roc_auc_score(*zip(*items, strict=True)))
            figures[row] = {"n": len(items), AUC: round(area, 4)}
        return figures


def compare(read: object, labelled: object) -> Outcome:
    return "missed" if read is None else "right" if read == labelled else "wrong"


def setbacks(stored: Figures, now: Figures) -> Iterator[str]:
    for row, figures in stored.items():
        if row not in now:
            yield f"{row}: is no longer scored"
            continue
        for name, before in figures.items():
            if (now[row][name] - before) * _BETTER.get(name, 0) < 0:
                yield f"{row}: {name} went from {before} to {now[row][name]}"
