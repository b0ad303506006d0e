"""One term of a trial's score."""

from msgspec import Struct

from trialsift.model.logic import Clause


class Signal(Struct):
    """Adds the feature's weight, times `scale`, to each trial that matches `clause`.

    If `is_scored`, times the clause's own score as well. A conflict's weight is taken off instead.
    """

    feature: str
    clause: Clause
    scale: float = 1.0
    is_scored: bool = False
