"""Adding a user's table, or a publisher's newer release, to a compiled vocabulary."""

import csv
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from lxml import etree

from trialsift.model.concepts import is_mesh_descriptor, join_term, split_term
from trialsift.model.errors import InputError
from trialsift.model.lexicon import civic, hgnc, mesh, tables
from trialsift.model.lexicon.draft import Draft
from trialsift.model.lexicon.mesh_xml import read_mesh_xml
from trialsift.model.lexicon.packing import pack
from trialsift.model.lexicon.rows import read_rows
from trialsift.model.vocabulary import Vocabulary

MAX_TABLE_BYTES = 5_000_000
MAX_RELEASE_BYTES = 2_000_000_000


def add_table(vocabulary: Vocabulary, path: Path) -> Vocabulary:
    with _reading(path, MAX_TABLE_BYTES), path.open(encoding="utf-8-sig", newline="") as lines:
        rows = list(read_rows(lines, path.name))
    if not rows:
        raise InputError(f"{path.name} has no rows; write a header and then a line for each concept.")
    draft = Draft.of(vocabulary)
    draft.promote(tables.add_rows(draft, rows))
    _inherit_treatments(draft, vocabulary)
    return pack(draft)


def import_release(vocabulary: Vocabulary, path: Path) -> Vocabulary:
    """MeSH's XML, HGNC's complete set or CIViC's evidence summaries, told apart by their first line."""
    with _reading(path, MAX_RELEASE_BYTES), path.open(encoding="utf-8-sig", newline="") as lines:
        first_line = lines.readline(10_000)
        lines.seek(0)
        if first_line.lstrip().startswith("<"):
            return _import_mesh(vocabulary, path)
        if "\t" in first_line and "molecular_profile" in first_line:
            return _import_civic(vocabulary, lines)
        if "\t" in first_line and "symbol" in first_line:
            return _import_hgnc(vocabulary, lines)
        raise ValueError("it is not MeSH XML, nor a tab-separated HGNC or CIViC release")


def _import_civic(vocabulary: Vocabulary, lines: IO[str]) -> Vocabulary:
    draft = Draft.of(vocabulary)
    civic.add_responses(draft, civic.read_responses(lines), vocabulary)
    _inherit_treatments(draft, vocabulary)
    return pack(draft)


def _import_hgnc(vocabulary: Vocabulary, lines: IO[str]) -> Vocabulary:
    draft = Draft.of(vocabulary)
    hgnc.add_genes(draft, hgnc.read_genes(lines))
    return pack(draft)


def _import_mesh(vocabulary: Vocabulary, path: Path) -> Vocabulary:
    records = list(read_mesh_xml(path))
    if not records:
        raise ValueError("it holds no MeSH records")
    draft = Draft.of(vocabulary)
    mesh.add_descriptors(draft, (record for record in records if is_mesh_descriptor(record.id)))
    mesh.add_supplementary(draft, (record for record in records if not is_mesh_descriptor(record.id)))
    return pack(draft)


def _inherit_treatments(draft: Draft, vocabulary: Vocabulary) -> None:
    """A variant's first drug of its own must not hide those that it had through its gene."""
    for term in draft.treatments.keys() - vocabulary.table.treatments.keys():
        concept_id, polarity = split_term(term)
        broader = vocabulary.ancestors(concept_id) if vocabulary.get(concept_id) else ()
        inherited = (vocabulary.treatments(join_term(ancestor, polarity)) for ancestor in broader)
        draft.treatments[term] += next(filter(None, inherited), [])


@contextmanager
def _reading(path: Path, most_bytes: int) -> Iterator[None]:
    """Turns whatever is wrong with a file into one line."""
    if path.stat().st_size > most_bytes:
        raise InputError(f"{path.name} is over {most_bytes // 1_000_000:,} MB; split it.")
    try:
        yield
    except UnicodeDecodeError:
        raise InputError(f"{path.name} is not UTF-8 text; unpack it, or save it as UTF-8.") from None
    except KeyError as column:
        raise InputError(f"{path.name} lacks the column {column}; download the full release.") from None
    except (ValueError, csv.Error, etree.XMLSyntaxError) as error:
        raise InputError(
            f"Cannot read {path.name}: {error}; see docs/vocabulary.md for the formats."
        ) from None
