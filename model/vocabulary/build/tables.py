"""Applying the rows of a table to a lexicon."""

from collections.abc import Iterable

from trialsift.model.concepts import MARKER_KINDS, Kind, split_term
from trialsift.model.text.folding import name_key
from trialsift.model.vocabulary.build.lexicon import TERM, Entry, Lexicon, best_known, own_id
from trialsift.model.vocabulary.build.naming import add_curated, add_fused_names, add_tumor_wordings
from trialsift.model.vocabulary.build.rows import Row
from trialsift.model.vocabulary.derived import symbol_of
from trialsift.model.vocabulary.table import Guard

_GUARD_MARKS = {"!": Guard.CAPITALS, "?": Guard.CONTEXT}
_NO_PARENTS = "-"
_LONGEST_NAME = 200
# Far above any real concept, and low enough for the hierarchy to be walked by recursion.
_MOST_BROADER = 100


def add_rows(lexicon: Lexicon, rows: Iterable[Row]) -> list[str]:
    """Returns each row's term. Relations come last, so that a row may refer to a later one."""
    terms = [(row, _add_concept(lexicon, row)) for row in rows]
    stored = [(row, entry) for row, term in terms if (entry := lexicon.entries.get(lexicon.current(term)))]
    for row, entry in stored:
        _add_relations(lexicon, row, entry)
    for row, entry in stored:
        if row.parents:
            _check_lineage(lexicon, row, entry)
    # Once for each concept, however many rows gave it names.
    for entry in {entry.id: entry for _, entry in stored}.values():
        if entry.kind == "disease":
            add_tumor_wordings(lexicon, entry)
        elif entry.kind == "gene":
            add_fused_names(lexicon, entry)
    return [lexicon.current(term) for _, term in terms]


def _unmarked(name: str) -> str:
    return name.rstrip("".join(_GUARD_MARKS))


def _is_searchable(name: str) -> bool:
    return name.isprintable() and len(name_key(name)) > 1 and len(name) <= _LONGEST_NAME


def _add_concept(lexicon: Lexicon, row: Row) -> str:
    names = [row.name, *row.synonyms]
    if bad := [name for name in names if not _is_searchable(name)]:
        raise row.error(
            f"cannot search for {bad[0][:40]!r}; use 2 to {_LONGEST_NAME} Latin letters or digits."
        )
    entry = _stated_entry(lexicon, row) if row.id else _named_entry(lexicon, row)
    term = entry.id if entry else row.id
    derived = lexicon.concept(term) if row.kind == "variant" else None
    for name in names:
        if derived and name == derived.name:
            continue  # the tagger reads "BRAF V600E" itself, and also what may follow it
        add_curated(lexicon, term, _unmarked(name), _GUARD_MARKS.get(name[-1]))
    if entry:
        synonyms = [_unmarked(name) for name in row.synonyms if "," not in name]
        entry.synonyms = [*synonyms, entry.name, *entry.synonyms]
        entry.kind = row.kind
        if row.id or entry.id not in lexicon.prominent:
            entry.name = _unmarked(row.name)
        else:
            entry.synonyms.insert(0, _unmarked(row.name))
    return term


def _stated_entry(lexicon: Lexicon, row: Row) -> Entry | None:
    """None for a variant or a negative, which a table can name but which is never stored."""
    if not TERM.fullmatch(row.id):
        raise row.error(f"{row.id!r} is not an id; write one such as D002289 or drug:my-drug, or none.")
    prefix = row.id.partition(":")[0]
    stated = "drug" if prefix == "class" else prefix
    if stated != row.kind and (row.kind in MARKER_KINDS or prefix in (*MARKER_KINDS, "class")):
        raise row.error(f"{row.id} is not the id of a {row.kind}; correct the kind or the id.")
    known = lexicon.concept(split_term(row.id)[0])
    if known is None and (prefix in ("variant", "class") or "~" in row.id):
        raise row.error(f"{row.id} belongs to nothing known; check the gene's symbol, or add its row above.")
    if row.kind == "variant" or "~" in row.id:
        return None
    entry = lexicon.add(Entry(row.id, _unmarked(row.name), row.kind, list(known.parents) if known else []))
    return _merge(lexicon, row, entry, _same_things(lexicon, row))


def _named_entry(lexicon: Lexicon, row: Row) -> Entry:
    name = _unmarked(row.name)
    if row.kind == "variant":
        raise row.error("a variant needs an id; write one such as variant:KRAS:G12C.")
    same = _same_things(lexicon, row)
    if known := lexicon.find(name, row.kind):
        same.insert(0, known)
    if not same:
        return lexicon.add(Entry(own_id(row.kind, name), name, row.kind))
    well_known = [entry for entry in same if entry.id in lexicon.prominent]
    return _merge(lexicon, row, best_known(well_known or same), same)


def _merge(lexicon: Lexicon, row: Row, kept: Entry, same: list[Entry]) -> Entry:
    if other := next((entry for entry in same if entry is not kept and entry.id in lexicon.prominent), None):
        raise row.error(f"{other.name} is a concept apart from {kept.name}; relate them through parents.")
    return lexicon.merge(kept, same)


def _same_things(lexicon: Lexicon, row: Row) -> list[Entry]:
    """The concepts whose own name is one that this row claims."""
    if row.kind in MARKER_KINDS:
        return []
    names = [name for name in (row.name, *row.synonyms) if name == _unmarked(name)]
    same = [entry for name in names for entry in lexicon.titled(name_key(name))]
    return [entry for entry in same if entry.kind in (row.kind, "term")]


def _add_relations(lexicon: Lexicon, row: Row, entry: Entry) -> None:
    def resolve(reference: str, kind: Kind | None = None) -> str:
        if term := lexicon.resolve(reference, kind):
            return term
        raise row.error(f"{reference!r} is no known {kind or 'concept'}; correct it, or give it a row.")

    if row.parents:
        targeted = [parent for parent in entry.parents if parent.startswith("class:")]
        entry.parents = [
            resolve(parent, row.kind) for parent in row.parents if parent != _NO_PARENTS
        ] + targeted
    if (row.targets or row.treats) and row.kind != "drug":
        raise row.error("only a drug has targets or treats a marker; move them to the drug's row.")
    genes = [resolve(gene, "gene") for gene in row.targets]
    entry.parents += [f"class:{symbol_of(gene)}" for gene in genes]
    entry.implies += map(resolve, row.implies)
    for marker in row.treats:
        lexicon.treatments[resolve(marker)].append(entry.id)


def _check_lineage(lexicon: Lexicon, row: Row, entry: Entry) -> None:
    broader = lexicon.ancestors(entry.id)
    if entry.id in broader:
        raise row.error(f"{entry.name} would be broader than itself; correct its parents.")
    if len(broader) > _MOST_BROADER:
        raise row.error(f"{entry.name} has over {_MOST_BROADER} broader concepts; give it fewer parents.")
