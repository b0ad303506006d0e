"""Concepts that follow from a gene, too many to list: its alterations, and the class of drugs against it.

variant:BRAF:V600E -> variant:BRAF:V600 -> variant:BRAF:mutation -> gene:BRAF
variant:EGFR:exon19del -> variant:EGFR:exon19 -> variant:EGFR:mutation
variant:EGFR:E746_A750del -> variant:EGFR:exon19del
variant:PTEN:Q171* -> variant:PTEN:Q171 and variant:PTEN:loss
variant:ALK:EML4-fusion -> variant:ALK:fusion -> gene:ALK
class:FGFR2 -> class:FGFR
"""

import re
from collections.abc import Callable, Container

from trialsift.model.concepts import Concept

BROAD_ALTERATIONS = ("mutation", "amplification", "overexpression", "loss", "fusion")

_SITE_AND_CHANGE = re.compile(r"(exon\d+|[A-Z]\d+)(.*)")
# Trials of these oncogenes select by exon, or by class, as often as by codon.
_REGIONS: dict[str, dict[str, Container[int]]] = {
    "EGFR": {
        "exon18": range(688, 729),
        "exon19": range(729, 762),
        "exon20": range(762, 824),
        "exon21": range(824, 876),
    },
    "ERBB2": {"exon20": range(770, 832)},
    "KIT": {
        "exon9": range(449, 514),
        "exon11": range(550, 592),
        "exon13": range(627, 664),
        "exon17": range(788, 829),
    },
    "BRAF": {"class-II": (464, 469, 597, 601), "class-III": (466, 581, 594, 596)},
}
_TRUNCATION = re.compile(r"\*|fs")
# Cutting these proteins short turns them on, or moves them.
_ACTIVE_WHEN_TRUNCATED = frozenset({"CALR", "CCR4", "CSF3R", "CXCR4", "NOTCH1", "NOTCH2", "NPM1", "PPM1D"})
_EXON_CHANGES = {"": "", "del": " deletion", "ins": " insertion", "skip": " skipping"}


def symbol_of(concept_id: str) -> str:
    """The gene symbol in the id of a gene, a variant or a class."""
    return concept_id.split(":")[1]


def change_of(variant_id: str) -> str:
    return variant_id.split(":")[2]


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
    parents = tuple(f"variant:{symbol}:{broader}" for broader in _broader_changes(symbol, change))
    return Concept(concept_id, _name(gene.name, change), "variant", parents or (gene.id,))


def _name(gene: str, change: str) -> str:
    if change.endswith("-fusion"):
        return f"{change.removesuffix('-fusion')}::{gene} fusion"
    parts = _SITE_AND_CHANGE.fullmatch(change)
    if parts and change.startswith("exon"):
        change = f"exon {parts[1].removeprefix('exon')}{_EXON_CHANGES.get(parts[2], parts[2])}"
    elif change.startswith("class-"):
        change = f"{change.replace('-', ' ')} mutation"
    return f"{gene} {change}"


def _broader_changes(symbol: str, change: str) -> list[str]:
    if change in BROAD_ALTERATIONS:
        return []
    if change.endswith("-fusion"):
        return ["fusion"]
    parts = _SITE_AND_CHANGE.fullmatch(change)
    if parts is None:
        return ["mutation"]
    site, detail = parts.groups()
    if site.startswith("exon"):
        return [site if detail else "mutation"]
    regions = _REGIONS.get(symbol, {})
    region = next((name for name, codons in regions.items() if int(site[1:]) in codons), "mutation")
    if not detail:
        return [region]
    if _TRUNCATION.search(detail):
        return [site] if regions or symbol in _ACTIVE_WHEN_TRUNCATED else [site, "loss"]
    edit = "del" if "del" in detail else "ins" if "ins" in detail or "dup" in detail else None
    return [region + edit if edit and region.startswith("exon") else site]
