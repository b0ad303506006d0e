"""Concepts that follow from a gene, too many to list: its alterations, and the class of drugs against it.

variant:BRAF:V600E -> variant:BRAF:V600 -> variant:BRAF:exon15 -> variant:BRAF:mutation -> gene:BRAF
variant:IDH1:mutation -> variant:IDH:mutation
variant:EGFR:exon19del -> variant:EGFR:exon19 -> variant:EGFR:mutation
variant:EGFR:E746_A750del -> variant:EGFR:exon19del
variant:PTEN:Q171* -> variant:PTEN:Q171 and variant:PTEN:loss
variant:ALK:EML4-fusion -> variant:ALK:fusion and variant:EML4:fusion
class:FGFR2 -> class:FGFR
"""

import re
from collections.abc import Callable, Container, Mapping

from trialsift.model.concepts import Concept

BROAD_ALTERATIONS = ("mutation", "amplification", "overexpression", "loss", "fusion")

_SITE_AND_CHANGE = re.compile(r"(exon\d+|[A-Z]\d+)(.*)")
_RAS_EXONS = {"exon2": range(1, 38), "exon3": range(38, 98), "exon4": range(98, 151)}
# Trials of these oncogenes select by exon, or by class, as often as by codon.
_REGIONS: dict[str, Mapping[str, Container[int]]] = {
    **dict.fromkeys(("KRAS", "NRAS", "HRAS", "RAS"), _RAS_EXONS),
    "EGFR": {
        "exon18": range(688, 729),
        "exon19": range(729, 762),
        "exon20": range(762, 824),
        "exon21": range(824, 876),
    },
    "ERBB2": {
        "exon8": range(301, 341),
        "exon17": range(650, 696),
        "exon18": range(696, 737),
        "exon19": range(737, 770),
        "exon20": range(770, 832),
        "exon21": range(832, 884),
    },
    "KIT": {
        "exon8": range(411, 449),
        "exon9": range(449, 514),
        "exon11": range(550, 592),
        "exon13": range(627, 664),
        "exon14": range(664, 714),
        "exon17": range(788, 829),
        "exon18": range(829, 866),
    },
    "PDGFRA": {"exon12": range(552, 596), "exon14": range(631, 668), "exon18": range(814, 855)},
    # Its exons are counted both with and without the first, which codes for nothing.
    "PIK3CA": {
        **dict.fromkeys(("exon9", "exon10"), range(514, 555)),
        **dict.fromkeys(("exon20", "exon21"), range(979, 1070)),
    },
    "BRAF": {
        "class-II": (464, 469, 597, 601),
        "class-III": (466, 581, 594, 596),
        "exon11": range(439, 478),
        "exon15": range(581, 621),
    },
    "JAK2": {"exon12": range(505, 548), "exon14": range(593, 622)},
    "CALR": {"exon9": range(352, 418)},
    "CTNNB1": {"exon3": range(5, 81)},
    "FLT3": {"TKD": (835, 836)},
}
# In the numbering of either transcript. The residue counts, since T1010I is harmless; X marks a splice site.
_MET_SKIPPING_SITES = frozenset(
    {"Y1003", "D1010", "Y1021", "D1028", *(f"X{codon}" for codon in range(963, 1029))}
)
# Papers count a histone's residues without its first methionine, and laboratories with it.
_HISTONE_SITES = {"K27": "K28", "K28": "K27", "G34": "G35", "G35": "G34", "K36": "K37", "K37": "K36"}
_HISTONES = frozenset({"H3", "H3-3A", "H3-3B", "H3C2", "H3C3"})
_TRUNCATION = re.compile(r"\*|fs|splice")
# Cutting these proteins short turns them on, or moves them.
_ACTIVE_WHEN_TRUNCATED = frozenset({"CCR4", "CSF3R", "CXCR4", "MET", "NOTCH1", "NOTCH2", "NPM1", "PPM1D"})
# Most genes that drive a fusion are its second half, and these are its first.
_FUSED_FIRST = frozenset({"FGFR2", "FGFR3", "KMT2A", "NUP98", "EWSR1"})
_MISMATCH_REPAIR = frozenset({"MLH1", "MSH2", "MSH6", "PMS2"})
_RECOMBINATION_REPAIR = frozenset({"BRCA", "BRCA1", "BRCA2", "PALB2", "RAD51C", "RAD51D"})
_EXON_CHANGES = {"": "", "del": " deletion", "ins": " insertion", "skip": " skipping"}


def symbol_of(concept_id: str) -> str:
    """The gene symbol in the id of a gene, a variant or a class."""
    return concept_id.split(":")[1]


def change_of(variant_id: str) -> str:
    return variant_id.split(":")[2]


def gene_of(concept_id: str) -> str:
    """A variant's gene; any other concept stands for itself."""
    return f"gene:{symbol_of(concept_id)}" if concept_id.startswith("variant:") else concept_id


def narrowest_first(concept_id: str, ancestors: list[str]) -> list[str]:
    """A variant's sites, its broad alterations and its gene, and then the same for the gene's family."""
    if not concept_id.startswith("variant:"):
        return ancestors

    def breadth(one: str) -> tuple[bool, bool, bool]:
        is_gene = one.startswith("gene:")
        return gene_of(one) != gene_of(concept_id), is_gene, is_gene or change_of(one) in BROAD_ALTERATIONS

    return sorted(ancestors, key=breadth)


def derived_concept(concept_id: str, known: Callable[[str], Concept | None]) -> Concept | None:
    prefix, _, rest = concept_id.partition(":")
    symbol, _, change = rest.partition(":")
    gene = known(f"gene:{symbol}") if prefix in ("variant", "class") else None
    if gene is None:
        return None
    families = [symbol_of(parent) for parent in gene.parents if parent.startswith("gene:")]
    if prefix == "class":
        classes = tuple(f"class:{family}" for family in families)
        return Concept(concept_id, f"{gene.name}-directed therapy", "drug", classes)
    own = [f"variant:{symbol}:{broader}" for broader in _broader_changes(symbol, change)] or [gene.id]
    parents = (*own, *(f"variant:{family}:{change}" for family in families))
    if change.endswith("-fusion") and known(f"gene:{(partner := change.removesuffix('-fusion'))}"):
        parents += (f"variant:{partner}:fusion",)
    implies = tuple(marker for marker in _implied_markers(symbol, change) if known(marker))
    return Concept(concept_id, _name(gene.name, change), "variant", parents, implies=implies)


def _implied_markers(symbol: str, change: str) -> list[str]:
    if symbol in _MISMATCH_REPAIR and change == "loss":
        return ["marker:MSI-H"]
    is_gain = change.endswith(("amplification", "overexpression", "fusion"))
    return ["marker:HRD"] if symbol in _RECOMBINATION_REPAIR and not is_gain else []


def _name(gene: str, change: str) -> str:
    if change.endswith("-fusion"):
        partner = change.removesuffix("-fusion")
        return f"{gene}::{partner} fusion" if gene in _FUSED_FIRST else f"{partner}::{gene} fusion"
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
    broader = _broader_than_codon(symbol, site, detail)
    if symbol in _HISTONES and site in _HISTONE_SITES:
        # Each is the other's parent, so that either matches a criterion in the other numbering.
        broader.append(_HISTONE_SITES[site] + detail)
    return broader


def _broader_than_codon(symbol: str, site: str, detail: str) -> list[str]:
    regions = [name for name, codons in _REGIONS.get(symbol, {}).items() if int(site[1:]) in codons]
    if not detail:
        return ["exon14skip"] if symbol == "MET" and site in _MET_SKIPPING_SITES else regions or ["mutation"]
    if _TRUNCATION.search(detail):
        return [site] if symbol in _REGIONS or symbol in _ACTIVE_WHEN_TRUNCATED else [site, "loss"]
    # A "delins" shortens exon 19 of EGFR, and lengthens exon 20.
    is_insertion = "dup" in detail or ("ins" in detail and ("del" not in detail or "exon20" in regions))
    edit = "ins" if is_insertion else "del" if "del" in detail else None
    return [*(region + edit for region in regions if edit and region.startswith("exon")), site]
