"""Adding a user's table, or a publisher's newer release, to a compiled vocabulary."""

import csv
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from io import StringIO
from pathlib import Path
from typing import IO

from lxml import etree

from trialsift.model.concepts import is_mesh_descriptor, join_term, split_term
from trialsift.model.decoding import decode
from trialsift.model.errors import InputError
from trialsift.model.vocabulary.build import civic, hgnc, mesh, tables
from trialsift.model.vocabulary.build.lexicon import Lexicon
from trialsift.model.vocabulary.build.mesh_xml import read_mesh_xml
from trialsift.model.vocabulary.build.packing import pack
from trialsift.model.vocabulary.build.rows import read_rows
from trialsift.model.vocabulary.table import Vocabulary

MAX_TABLE_BYTES = 5_000_000
MAX_RELEASE_BYTES = 2_000_000_000


def add_table(
    vocabulary: Vocabulary, path: Path, tell: Callable[[str], None] = lambda notice: None
) -> Vocabulary:
    with _reading(path, MAX_TABLE_BYTES):
        rows = list(read_rows(StringIO(decode(path.read_bytes(), path.name)), path.name, tell))
    if not rows:
        raise InputError(f"{path.name} has no rows; write a header and then a line for each concept.")
    lexicon = Lexicon.of(vocabulary)
    lexicon.promote(tables.add_rows(lexicon, rows))
    _inherit_treatments(lexicon, vocabulary)
    return pack(lexicon)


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
    lexicon = Lexicon.of(vocabulary)
    civic.add_responses(lexicon, civic.read_responses(lines), vocabulary)
    _inherit_treatments(lexicon, vocabulary)
    return pack(lexicon)


def _import_hgnc(vocabulary: Vocabulary, lines: IO[str]) -> Vocabulary:
    lexicon = Lexicon.of(vocabulary)
    hgnc.add_genes(lexicon, hgnc.read_genes(lines))
    return pack(lexicon)


def _import_mesh(vocabulary: Vocabulary, path: Path) -> Vocabulary:
    records = list(read_mesh_xml(path))
    if not records:
        raise ValueError("it holds no MeSH records")
    lexicon = Lexicon.of(vocabulary)
    mesh.add_descriptors(lexicon, (record for record in records if is_mesh_descriptor(record.id)))
    mesh.add_supplementary(lexicon, (record for record in records if not is_mesh_descriptor(record.id)))
    return pack(lexicon)


def _inherit_treatments(lexicon: Lexicon, vocabulary: Vocabulary) -> None:
    """A variant's first drug of its own must not hide those that it had through its gene."""
    for term in lexicon.treatments.keys() - vocabulary.table.treatments.keys():
        concept_id, polarity = split_term(term)
        broader = vocabulary.ancestors(concept_id) if vocabulary.get(concept_id) else ()
        inherited = (vocabulary.treatments(join_term(ancestor, polarity)) for ancestor in broader)
        lexicon.treatments[term] += next(filter(None, inherited), [])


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
