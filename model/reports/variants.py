"""A variant's name as a clinician would type it, from a laboratory's notation."""

import re
from urllib.parse import unquote

from trialsift.model.reports.report import BENIGN, UNCERTAIN, Reason

_AMINO_ACIDS = dict(
    zip(
        re.findall("...", "AlaArgAsnAspCysGlnGluGlyHisIleLeuLysMetPheProSerThrTrpTyrValTer"),
        "ARNDCQEGHILKMFPSTWYV*",
        strict=True,
    )
)
_THREE_LETTERS = re.compile("|".join(_AMINO_ACIDS))
_CHANGE = re.compile(r"(?P<old>[A-Z*])(?P<first>\d{1,5})(?:_[A-Z*](?P<last>\d{1,5}))?(?P<new>\D.*)")
_REPLACEMENT = re.compile(r"(?:delins|>)([A-Z]+)")
# Trials name these in-frame changes by their exon: the gene, the kind of change, and the codons.
_IN_FRAME = (
    ("EGFR", "deletion", range(729, 762), "EGFR exon 19 deletion"),
    ("EGFR", "insertion", range(762, 824), "EGFR exon 20 insertion"),
    ("ERBB2", "insertion", range(770, 832), "ERBB2 exon 20 insertion"),
    ("FLT3", "insertion", range(569, 661), "FLT3-ITD"),
    ("KIT", "insertion", range(449, 515), "KIT exon 9 mutation"),
    ("KIT", "insertion", range(550, 592), "KIT exon 11 mutation"),
    ("KIT", "deletion", range(550, 592), "KIT exon 11 mutation"),
)
# The edges of MET's exon 14, as numbered in NM_000245 and in NM_001127500.
_MET_SPLICE_SITE = re.compile(r"(?<!\d)((2888|2942)-|(3028|3082)\+)\d")
_MET_LAST_CODON = re.compile(r"D(1010|1028)[HNY]|X(96[34]|98[12]|1009|1010|1027|1028)_splice")
_TERT_PROMOTER = re.compile(r"-(124C>[TA]|146C>T|57A>C|139_-138|125_-124)")


def variant_name(gene: str, protein: str = "", coding: str = "") -> str:
    """`protein` and `coding` are HGVS, with or without their transcript, and may be empty."""
    protein = short_protein(protein)
    if gene == "MET" and (_MET_SPLICE_SITE.search(coding) or _MET_LAST_CODON.fullmatch(protein)):
        return "MET exon 14 skipping"
    if gene == "TERT" and _TERT_PROMOTER.search(coding):
        return "TERT promoter mutation"
    change = _CHANGE.fullmatch(protein)
    if not change or is_silent(protein) or re.search(r"splice|\?|ext", protein):
        return f"{gene} mutation"
    if "fs" in change["new"]:
        return f"{gene} {change['old']}{change['first']}fs"
    kind, codons = _in_frame_kind(change), (int(change["first"]), int(change["last"] or change["first"]))
    for its_gene, its_kind, exon, name in _IN_FRAME:
        if (its_gene, its_kind) == (gene, kind) and any(codon in exon for codon in codons):
            return name
    return f"{gene} {protein.replace('>', 'delins')}"


def short_protein(hgvs: str) -> str:
    """`NP_004976.2:p.(Gly12Cys)` is `G12C`."""
    change = unquote(hgvs[:1000]).rpartition("p.")[2].strip("() ")
    return _THREE_LETTERS.sub(lambda letters: _AMINO_ACIDS[letters[0]], change)


def is_silent(protein: str) -> bool:
    return bool(re.fullmatch(r".*=|([A-Z*])\d+\1", short_protein(protein)))


def is_named_driver(name: str) -> bool:
    """These act although the protein's sequence may not change."""
    return name in ("MET exon 14 skipping", "TERT promoter mutation")


def fusion_name(*genes: str) -> str:
    return f"{'::'.join(dict.fromkeys(genes))} fusion"


def doubt_in(significance: str) -> Reason | None:
    """From ClinVar's, OncoKB's or AMP's classes. One submitter's `pathogenic` outweighs the others."""
    stated = significance.lower().replace("_", " ")
    if re.search(r"(?<!non-)\b(pathogenic|oncogenic|drug response)\b", stated):
        return None
    if re.search(r"benign|neutral|non-pathogenic|tier (iv|4)\b", stated):
        return BENIGN
    if re.search(r"uncertain|unknown significance|\bvus\b|conflicting|inconclusive|tier (iii|3)\b", stated):
        return UNCERTAIN
    return None


def _in_frame_kind(change: re.Match[str]) -> str:
    new = change["new"]
    if "*" in new:
        return ""
    if replacement := _REPLACEMENT.search(new):
        growth = len(replacement[1]) - (int(change["last"] or change["first"]) - int(change["first"]) + 1)
        return "insertion" if growth > 0 else "deletion" if growth < 0 else ""
    return "insertion" if "ins" in new or "dup" in new else "deletion" if "del" in new else ""
