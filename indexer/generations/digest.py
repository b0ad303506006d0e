"""All that ranking reads of a trial, packed small. The engine returns it without opening the document."""

from binascii import a2b_base64
from functools import lru_cache
from sys import intern

import msgspec
from msgspec import Struct
from msgspec.structs import astuple

from trialsift.model import tags
from trialsift.model.eligibility.requirements import Requirement, Unread, decode_eligibility
from trialsift.model.trial import TaggedTrial

# The part of a search's body that asks for each hit's digest and nothing else.
ONLY_DIGESTS = {"stored_fields": "_none_", "docvalue_fields": ["digest"]}


class Names(Struct, frozen=True, array_like=True, gc=False):
    """The concepts that a trial names in each place."""

    conditions: tuple[str, ...]
    title: tuple[str, ...]
    inclusion: tuple[str, ...]
    exclusion: tuple[str, ...]


class Demands(Struct, frozen=True, array_like=True, gc=False):
    """A trial's eligibility, less all that is the same for every patient."""

    common: tuple[Requirement, ...]
    by_cohort: tuple[tuple[Requirement, ...], ...]
    unread: int


class Digest(Struct, frozen=True, array_like=True, gc=False):
    names: Names
    demands: Demands


_DECODER = msgspec.msgpack.Decoder(Digest)


def pack_digest(trial: TaggedTrial) -> bytes:
    sections = (tags.CONDITION, tags.TITLE, tags.INCLUSION + tags.PRIOR, tags.EXCLUSION)
    names = Names(*(tuple(tags.terms_at(one, trial.tags)) for one in sections))
    return msgspec.msgpack.encode(Digest(names, _demands(trial.eligibility)))


def digest_in(fields: dict[str, list[str]]) -> Digest:
    return _unpacked(bytes_in(fields, "digest"))


@lru_cache(maxsize=2_000)
def _unpacked(packed: bytes) -> Digest:
    """Most searches meet some of the same trials."""
    digest = _DECODER.decode(packed)
    common, by_cohort, unread = astuple(digest.demands)
    cohorts = tuple(tuple(map(_shared, own)) for own in by_cohort)
    names = Names(*(tuple(map(intern, own)) for own in astuple(digest.names)))
    return Digest(names, Demands(tuple(map(_shared, common)), cohorts, unread))


@lru_cache(maxsize=20_000)
def _shared(requirement: Requirement) -> Requirement:
    """One object for equal requirements, which saves memory, and comparing them part by part."""
    return requirement


def bytes_in(fields: dict[str, list[str]], name: str) -> bytes:
    """From a hit's `fields`. OpenSearch leaves the padding off its base64."""
    return a2b_base64(fields[name][0] + "==")


def _demands(stored: str) -> Demands:
    eligibility = decode_eligibility(stored)
    common = [eligibility.headline] if eligibility.headline else []
    own: dict[str, list[Requirement]] = {cohort: [] for cohort in eligibility.cohorts}
    unread = 0
    for line in eligibility.criteria:
        if isinstance(line.requirement, Unread):
            unread += not line.cohorts
        elif line.requirement:
            for asked in [own[cohort] for cohort in line.cohorts] or (common,):
                asked.append(line.requirement)
    return Demands(tuple(common), tuple(map(tuple, own.values())), unread)
