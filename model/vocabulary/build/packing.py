"""From a lexicon to the stored table. The same lexicon always gives the same bytes."""

import gzip
from collections.abc import Iterable

import msgspec

from trialsift.model.concepts import Concept
from trialsift.model.text.folding import name_key
from trialsift.model.vocabulary.build.hierarchy import repair_hierarchy
from trialsift.model.vocabulary.build.lexicon import Entry, Lexicon, Reading, Trust
from trialsift.model.vocabulary.build.pruning import usable_names
from trialsift.model.vocabulary.build.word_lists import own_tables_digest
from trialsift.model.vocabulary.table import FORMAT, Guard, Table, Vocabulary

_MOST_READINGS = 4
_MOST_SYNONYMS = 12


def pack(lexicon: Lexicon) -> Vocabulary:
    names = usable_names(lexicon)
    repair_hierarchy(lexicon, {reading.term for readings in names.values() for reading in readings})
    ids, keys = sorted(lexicon.entries), sorted(names)
    table = Table(
        format=FORMAT,
        ids=ids,
        concepts=[
            msgspec.Raw(msgspec.json.encode(_concept(lexicon, lexicon.entries[at], names))) for at in ids
        ],
        keys=keys,
        entries=[_entry(names[key]) for key in keys],
        treatments={term: _distinct(lexicon, drugs) for term, drugs in sorted(lexicon.treatments.items())},
        prominent=_distinct(lexicon, lexicon.prominent),
        own_tables=own_tables_digest(),
    )
    return Vocabulary(gzip.compress(msgspec.json.encode(table), mtime=0))


def _distinct(lexicon: Lexicon, terms: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(map(lexicon.current, terms)))


def _entry(readings: list[Reading]) -> str:
    best = readings[0]
    # Rewordings overlap by accident, and a lesser name of a disease is no second meaning.
    others = (reading.term for reading in readings if reading.trust is not Trust.REWORDED)
    terms = list(dict.fromkeys([best.term, *others]))[:_MOST_READINGS]
    return " ".join([str(best.guard.value), *terms])


def _concept(lexicon: Lexicon, entry: Entry, names: dict[str, list[Reading]]) -> Concept:
    name = _natural_name(entry)
    synonyms = {_squeezed(name): name}
    for synonym in entry.synonyms:
        readings = names.get(name_key(synonym))
        # Synonyms are also searched as plain text, where no guard protects them.
        if (
            readings
            and readings[0].term == entry.id
            and readings[0].guard < Guard.CONTEXT
            and "," not in synonym
        ):
            synonyms.setdefault(_squeezed(synonym), synonym)
    shown = tuple(synonyms.values())[1 : _MOST_SYNONYMS + 1]
    implies = tuple(_distinct(lexicon, entry.implies))
    return Concept(entry.id, name, entry.kind, tuple(entry.parents), shown, implies, tuple(entry.mesh_trees))


def _squeezed(name: str) -> str:
    return name_key(name).replace(" ", "").removesuffix("s")


def _natural_name(entry: Entry) -> str:
    """MeSH's inverted heading, such as "Renal Insufficiency, Chronic", in the order of speech."""
    if ", " not in entry.name:
        return entry.name
    words = sorted(name_key(entry.name).split())
    in_order = (
        name for name in entry.synonyms if "," not in name and sorted(name_key(name).split()) == words
    )
    return next(in_order, entry.name)
