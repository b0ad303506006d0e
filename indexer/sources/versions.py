"""Which of two versions of a trial stands.

The newer one does, or on the same date the one read last. An undated version counts as the oldest.
A CSV row holds only some fields, so it is laid over the full record instead of replacing it.
"""

import hashlib

import msgspec
from msgspec.structs import asdict, replace

from trialsift.model.trial import CLOSED_STATUSES, Trial, whole_criteria

# A row's sites lack status and coordinates, and its outcomes run several fields together.
_POORER_IN_ROWS = ("sites", "primary_outcomes", "secondary_outcomes")


class Version(Trial, omit_defaults=True):
    """A trial, with what is needed to weigh the next version against it."""

    # What came from CSV, if anything did, and the date of the full record beneath it, if there is one.
    row: Trial | None = None
    record_date: str | None = None

    def __post_init__(self) -> None:
        # Without what tagging derives, a trial has one fingerprint, from its source or from the index.
        self.criteria = whole_criteria(self)
        self.inclusion = self.exclusion = ""


def as_version(trial: Trial, is_row: bool = False) -> Version:
    return Version(**asdict(trial), row=trial if is_row else None)


def fingerprint(version: Version) -> int:
    digest = hashlib.sha256(msgspec.json.encode(version)).digest()
    return int.from_bytes(digest[:8], signed=True)


def resolve(stored: Version, incoming: Version) -> Version:
    if incoming.row is not None:
        return _with_row(stored, incoming.row)
    stored_date = _record_date(stored)
    if stored_date is not None and incoming.last_update < stored_date:
        return stored
    return _with_row(incoming, stored.row) if stored.row else incoming


def _record_date(version: Version) -> str | None:
    return version.record_date if version.row else version.last_update


def _with_row(version: Version, row: Trial) -> Version:
    if row.last_update < version.last_update:
        return version
    given = {name: value for name, value in asdict(row).items() if value not in (None, "", [])}
    if (
        row.status == "UNKNOWN"
        and row.last_update == version.last_update
        and version.status in CLOSED_STATUSES
    ):
        del given["status"]  # a row lacks the last known status
    all_rows = replace(version.row, **given) if version.row else row
    record_date = _record_date(version)
    if record_date is not None:
        for name in _POORER_IN_ROWS:
            if getattr(version, name):
                given.pop(name, None)
        if row.interventions:
            fuller = {intervention.name: intervention for intervention in version.interventions}
            given["interventions"] = [fuller.get(named.name, named) for named in row.interventions]
    return replace(version, **given, row=all_rows, record_date=record_date)
