"""HGNC: protein-coding genes with their aliases and former symbols."""

import csv
import re
from collections.abc import Iterable, Iterator
from typing import IO, NamedTuple

from trialsift.model.text.folding import name_key
from trialsift.model.vocabulary.build.lexicon import Entry, Lexicon, Reading, Trust
from trialsift.model.vocabulary.build.naming import is_systematic
from trialsift.model.vocabulary.table import Guard

# The complete set names its columns one way, and a custom download, such as INDRA's, another.
_CUSTOM_COLUMNS = {
    "Approved symbol": "symbol",
    "Approved name": "name",
    "Status": "status",
    "Locus type": "locus_type",
    "Alias symbols": "alias_symbol",
    "Previous symbols": "prev_symbol",
}
_SYMBOL = re.compile(r"[A-Za-z][A-Za-z\d-]*")
_CLONE = re.compile(r"(FLJ|KIAA|MGC|DKFZ|LOC|PRO|HSPC|CGI-|UNQ|RP\d+-|[bd][AJK])\w*\d")
_SAFE_LENGTH = 5


class Gene(NamedTuple):
    symbol: str
    name: str
    aliases: list[str]
    former_symbols: list[str]


def read_genes(lines: IO[str]) -> Iterator[Gene]:
    rows = csv.DictReader(lines, delimiter="\t", restval="")
    rows.fieldnames = [_CUSTOM_COLUMNS.get(column, column) for column in rows.fieldnames or ()]
    for row in rows:
        is_coding = row["status"] == "Approved" and row["locus_type"] == "gene with protein product"
        if is_coding and _SYMBOL.fullmatch(row["symbol"]):
            yield Gene(
                row["symbol"], row["name"], _symbols(row["alias_symbol"]), _symbols(row["prev_symbol"])
            )


def _symbols(cell: str) -> list[str]:
    return [name for name in re.split(r"\||, ", cell) if _SYMBOL.fullmatch(name) and not _CLONE.match(name)]


def add_genes(lexicon: Lexicon, genes: Iterable[Gene]) -> None:
    genes = list(genes)
    # A renamed gene keeps its id, and with it its family and its drugs.
    retired = set(lexicon.entries) - {f"gene:{gene.symbol}" for gene in genes} - set(lexicon.prominent)
    for gene in genes:
        former = next((f"gene:{old}" for old in gene.former_symbols if f"gene:{old}" in retired), None)
        gene_id = f"gene:{gene.symbol}"
        entry = lexicon.add(
            Entry(former if former and gene_id not in lexicon.entries else gene_id, gene.symbol, "gene")
        )
        _add_symbol(lexicon, entry, gene.symbol, Trust.SYMBOL)
        for alias in (*gene.aliases, *gene.former_symbols):
            # Short aliases are nearly always something else in a chart: CT, PET, ANA, T1.
            telling = len(alias) >= _SAFE_LENGTH or (len(alias) == _SAFE_LENGTH - 1 and not alias.isalpha())
            _add_symbol(lexicon, entry, alias, Trust.ALIAS if telling else Trust.HINT)
        if gene.name.count(" ") > 1 and "," not in gene.name and not is_systematic(gene.name):
            lexicon.add_key(name_key(gene.name), Reading(Trust.ALIAS, entry.id, Guard.NONE))


def _add_symbol(lexicon: Lexicon, entry: Entry, symbol: str, trust: Trust) -> None:
    key = name_key(symbol)
    joined = key.replace(" ", "")
    if joined.isalpha() or len(joined) < _SAFE_LENGTH:
        guard = Guard.CONTEXT
    else:
        guard = Guard.NONE if trust is Trust.SYMBOL else Guard.CAPITALS
    for spelling in dict.fromkeys([key, joined]):
        lexicon.add_key(spelling, Reading(trust, entry.id, guard))
    if trust is Trust.ALIAS:
        entry.synonyms.append(symbol)
