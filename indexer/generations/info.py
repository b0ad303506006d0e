"""What a generation records about itself."""

from msgspec import Struct, field

# Of the mapping, the documents and the companion index.
FORMAT = 2


class Scope(Struct, frozen=True):
    """The part of the registry that was asked for. Empty means all of it."""

    condition: str = ""
    statuses: tuple[str, ...] = ()


class Info(Struct, kw_only=True):
    # An earlier format is not searched, but its trials and all else here can be read, to retag them.
    format: int = FORMAT
    tagger_version: int
    vocabulary_digest: str
    # The user extended the vocabulary, so later loads keep it instead of taking the packaged one.
    own_vocabulary: bool = False
    # The packaged vocabulary at the time, all of whose names the generation has.
    packaged_digest: str = ""
    # The first is the default.
    recommenders: list[str] = []
    count: int = 0
    # The day on which the registry made the data, or else the latest update of any trial, if one is dated.
    data_date: str = ""
    # UTC, in ISO 8601.
    loaded_at: str = ""
    examples: bool = False
    scope: Scope = field(default_factory=Scope)
    # The registry's changes are applied up to this day.
    cursor: str = ""
