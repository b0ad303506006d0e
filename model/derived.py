"""Concepts that follow from a gene, too many to list: its alterations, and the class of drugs against it.

variant:BRAF:V600E -> variant:BRAF:V600 -> variant:BRAF:mutation -> gene:BRAF
variant:EGFR:exon19del -> variant:EGFR:exon19 -> variant:EGFR:mutation
variant:ALK:EML4-fusion -> variant:ALK:fusion -> gene:ALK
class:FGFR2 -> class:FGFR
"""

import re
from collections.abc import Callable

from trialsift.model.concepts import Concept

BROAD_ALTERATIONS = ("mutation", "amplification", "overexpression", "loss", "fusion")

_SITE_AND_CHANGE = re.compile(r"(exon\d+|[A-Z]\d+)(.*)")
# Trials of these genes select by exon as often as by codon.
_EXON_CODONS = {
    "EGFR": {18: range(688, 729), 19: range(729, 762), 20: range(762, 824), 21: range(824, 876)},
    "KIT": {9: range(449, 514), 11: range(550, 592), 13: range(627, 664), 17: range(788, 829)},
}
_EXON_CHANGES = {"": "", "del": " deletion", "ins": " insertion", "skip": " skipping"}


def symbol_of(concept_id: str) -> str:
    """The gene symbol in the id of a gene, a variant or a class."""
    return concept_id.split(":")[1]


def gene_of(concept_id: str) -> str:
    """A variant's gene; any other concept stands for itself."""
    return f"gene:{symbol_of(concept_id)}" if concept_id.startswith("variant:") else concept_id


def derived_concept(concept_id: str, known: Callable[[str], Concept | None]) -> Concept | None:
    prefix, _, rest = concept_id.partition(":")
    symbol, _, change = rest.partition(":")
    gene = known(f"gene:{symbol}") if prefix in ("variant", "class") else None
    if gene is None:
        return None
    if prefix == "class":
        families = tuple(
            f"class:{symbol_of(parent)}" for parent in gene.parents if parent.startswith("gene:")
        )
        return Concept(concept_id, f"{gene.name}-directed therapy", "drug", families)
    name, broader = _describe(gene.name, change)
    return Concept(concept_id, name, "variant", (f"variant:{symbol}:{broader}" if broader else gene.id,))


def _describe(gene: str, change: str) -> tuple[str, str | None]:
    """An alteration's name, and the broader alteration that it is a case of."""
    if change in BROAD_ALTERATIONS:
        return f"{gene} {change}", None
    if change.endswith("-fusion"):
        return f"{change.removesuffix('-fusion')}::{gene} fusion", "fusion"
    parts = _SITE_AND_CHANGE.fullmatch(change)
    if parts is None:
        return f"{gene} {change}", "mutation"
    site, detail = parts.groups()
    if not detail and not site.startswith("exon"):
        exons = _EXON_CODONS.get(gene, {})
        return f"{gene} {site}", next((f"exon{n}" for n in exons if int(site[1:]) in exons[n]), "mutation")
    if site.startswith("exon"):
        change = f"exon {site.removeprefix('exon')}{_EXON_CHANGES.get(detail, detail)}"
    return f"{gene} {change}", site if detail else "mutation"
