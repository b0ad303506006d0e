"""One trial's bytes, cut from a source but not yet parsed, so that another process can do that."""

from typing import Literal

from msgspec import Struct

# The registry's largest record has 3.6 MB.
MAX_RECORD_BYTES = 32 << 20
TOO_LARGE = f"a record is larger than {MAX_RECORD_BYTES >> 20} MB"

# `stored` is a trial in our own form. The last two hold a cause in place of data: one record was
# `refused` unread, or the source is `broken` and the rest of it is lost.
Format = Literal["json", "xml", "csv", "stored", "refused", "broken"]


class Record(Struct, gc=False):
    origin: str
    format: Format
    data: bytes
    # How much of its source has been read, from 0 to 1.
    progress: float = 0.0


class BadRecord(ValueError):
    """This record cannot be read, though the next may be."""


class BrokenSource(ValueError):
    """Nothing after this point can be read."""
