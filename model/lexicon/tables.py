"""Applying the rows of a table to a draft."""

from collections.abc import Iterable

from trialsift.model.concepts import MARKER_KINDS, Kind, split_term
from trialsift.model.derived import symbol_of
from trialsift.model.folding import name_key
from trialsift.model.lexicon.draft import TERM, Draft, Entry, best_known, own_id
from trialsift.model.lexicon.naming import add_curated, add_fused_names, add_tumor_wordings
from trialsift.model.lexicon.rows import Row
from trialsift.model.vocabulary import Guard

_GUARD_MARKS = {"!": Guard.CAPITALS, "?": Guard.CONTEXT}
_NO_PARENTS = "-"
_LONGEST_NAME = 200
# Far above any real concept, and low enough for the hierarchy to be walked by recursion.
_MOST_BROADER = 100


def add_rows(draft: Draft, rows: Iterable[Row]) -> list[str]:
    """Returns each row's term. Relations come last, so that a row may refer to a later one."""
    terms = [(row, _add_concept(draft, row)) for row in rows]
    stored = [(row, entry) for row, term in terms if (entry := draft.entries.get(draft.current(term)))]
    for row, entry in stored:
        _add_relations(draft, row, entry)
    for row, entry in stored:
        if row.parents:
            _check_lineage(draft, row, entry)
    # Once for each concept, however many rows gave it names.
    for entry in {entry.id: entry for _, entry in stored}.values():
        if entry.kind == "disease":
            add_tumor_wordings(draft, entry)
        elif entry.kind == "gene":
            add_fused_names(draft, entry)
    return [draft.current(term) for _, term in terms]


def _unmarked(name: str) -> str:
    return name.rstrip("".join(_GUARD_MARKS))


def _is_searchable(name: str) -> bool:
    return name.isprintable() and len(name_key(name)) > 1 and len(name) <= _LONGEST_NAME


def _add_concept(draft: Draft, row: Row) -> str:
    names = [row.name, *row.synonyms]
    if bad := [name for name in names if not _is_searchable(name)]:
        raise row.error(
            f"cannot search for {bad[0][:40]!r}; use 2 to {_LONGEST_NAME} Latin letters or digits."
        )
    entry = _stated_entry(draft, row) if row.id else _named_entry(draft, row)
    term = entry.id if entry else row.id
    derived = draft.concept(term) if row.kind == "variant" else None
    for name in names:
        if derived and name == derived.name:
            continue  # the tagger reads "BRAF V600E" itself, and also what may follow it
        add_curated(draft, term, _unmarked(name), _GUARD_MARKS.get(name[-1]))
    if entry:
        synonyms = [_unmarked(name) for name in row.synonyms if "," not in name]
        entry.synonyms = [*synonyms, entry.name, *entry.synonyms]
        entry.kind = row.kind
        if row.id or entry.id not in draft.prominent:
            entry.name = _unmarked(row.name)
        else:
            entry.synonyms.insert(0, _unmarked(row.name))
    return term


def _stated_entry(draft: Draft, row: Row) -> Entry | None:
    """None for a variant or a negative, which a table can name but which is never stored."""
    if not TERM.fullmatch(row.id):
        raise row.error(f"{row.id!r} is not an id; write one such as D002289 or drug:my-drug, or none.")
    prefix = row.id.partition(":")[0]
    stated = "drug" if prefix == "class" else prefix
    if stated != row.kind and (row.kind in MARKER_KINDS or prefix in (*MARKER_KINDS, "class")):
        raise row.error(f"{row.id} is not the id of a {row.kind}; correct the kind or the id.")
    known = draft.concept(split_term(row.id)[0])
    if known is None and (prefix in ("variant", "class") or "~" in row.id):
        raise row.error(f"{row.id} belongs to nothing known; check the gene's symbol, or add its row above.")
    if row.kind == "variant" or "~" in row.id:
        return None
    entry = draft.add(Entry(row.id, _unmarked(row.name), row.kind, list(known.parents) if known else []))
    return _merge(draft, row, entry, _same_things(draft, row))


def _named_entry(draft: Draft, row: Row) -> Entry:
    name = _unmarked(row.name)
    if row.kind == "variant":
        raise row.error("a variant needs an id; write one such as variant:KRAS:G12C.")
    same = _same_things(draft, row)
    if known := draft.find(name, row.kind):
        same.insert(0, known)
    if not same:
        return draft.add(Entry(own_id(row.kind, name), name, row.kind))
    well_known = [entry for entry in same if entry.id in draft.prominent]
    return _merge(draft, row, best_known(well_known or same), same)


def _merge(draft: Draft, row: Row, kept: Entry, same: list[Entry]) -> Entry:
    if other := next((entry for entry in same if entry is not kept and entry.id in draft.prominent), None):
        raise row.error(f"{other.name} is a concept apart from {kept.name}; relate them through parents.")
    return draft.merge(kept, same)


def _same_things(draft: Draft, row: Row) -> list[Entry]:
    """The concepts whose own name is one that this row claims."""
    if row.kind in MARKER_KINDS:
        return []
    names = [name for name in (row.name, *row.synonyms) if name == _unmarked(name)]
    same = [entry for name in names for entry in draft.titled(name_key(name))]
    return [entry for entry in same if entry.kind in (row.kind, "term")]


def _add_relations(draft: Draft, row: Row, entry: Entry) -> None:
    def resolve(reference: str, kind: Kind | None = None) -> str:
        if term := draft.resolve(reference, kind):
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
        draft.treatments[resolve(marker)].append(entry.id)


def _check_lineage(draft: Draft, row: Row, entry: Entry) -> None:
    broader = draft.ancestors(entry.id)
    if entry.id in broader:
        raise row.error(f"{entry.name} would be broader than itself; correct its parents.")
    if len(broader) > _MOST_BROADER:
        raise row.error(f"{entry.name} has over {_MOST_BROADER} broader concepts; give it fewer parents.")
