"""Bringing a vocabulary that a user extended up to date with a newer packaged one."""

import gzip

import msgspec
from msgspec.structs import replace

from trialsift.model.vocabulary.table import Vocabulary


def with_missing(own: Vocabulary, newer: Vocabulary) -> Vocabulary:
    """Adds the concepts, names and treatments that `own` lacks.

    Whatever it has stands, since the table does not tell a user's choice from an old packaged one.
    """
    old, new = own.table, newer.table
    concepts = dict(zip(new.ids + old.ids, new.concepts + old.concepts, strict=True))
    entries = dict(zip(new.keys + old.keys, new.entries + old.entries, strict=True))
    ids, keys = sorted(concepts), sorted(entries)
    table = replace(
        new,
        ids=ids,
        concepts=[concepts[concept_id] for concept_id in ids],
        keys=keys,
        entries=[entries[key] for key in keys],
        treatments={
            term: list(dict.fromkeys(own.treatments(term) + newer.treatments(term)))
            for term in sorted(old.treatments | new.treatments)
        },
        prominent=list(dict.fromkeys(new.prominent + old.prominent)),
    )
    return Vocabulary(gzip.compress(msgspec.json.encode(table), 6, mtime=0))
