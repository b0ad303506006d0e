import gzip

import msgspec

from trialsift.model.concepts import Concept
from trialsift.model.vocabulary.merging import with_missing
from trialsift.model.vocabulary.table import FORMAT, Table, Vocabulary


def vocabulary_of(names, treatments):
    ids, keys = sorted(set(names.values())), sorted(names)
    concepts = [msgspec.Raw(msgspec.json.encode(Concept(one, one, "drug"))) for one in ids]
    table = Table(FORMAT, ids, concepts, keys, [f"0 {names[key]}" for key in keys], treatments, ids)
    return Vocabulary(gzip.compress(msgspec.json.encode(table)))


def test_new_names_are_gained_and_the_users_own_stand():
    own = vocabulary_of({"zorbax": "drug:ours", "shared": "drug:ours"}, {"gene:KRAS": ["drug:ours"]})
    newer = vocabulary_of({"newtinib": "drug:new", "shared": "drug:new"}, {"gene:KRAS": ["drug:new"]})
    merged = with_missing(own, newer)
    meanings = [merged[merged.lookup(name).readings[0]].id for name in ("zorbax", "shared", "newtinib")]
    assert meanings == ["drug:ours", "drug:ours", "drug:new"]
    assert merged.treatments("gene:KRAS") == ["drug:ours", "drug:new"]
    assert with_missing(merged, newer).digest == merged.digest
