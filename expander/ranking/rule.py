"""One way in which a trial may rule the patient out."""

from msgspec import Struct

from trialsift.model.tags.checks import NEVER, Check


class Rule(Struct):
    """A conflict holds when the trial has one of the tags in `sign` and does not pass `unless`."""

    feature: str
    id: str
    reason: str
    sign: Check
    unless: Check = NEVER

    @property
    def check(self) -> Check:
        return self.sign - self.unless
