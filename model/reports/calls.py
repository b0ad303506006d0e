"""A variant caller's record, as MAF and VCF both give it, and whether it is worth seeking."""

import re
from collections.abc import Mapping
from contextlib import suppress
from typing import NamedTuple

from trialsift.model.reports.report import ABSENT, BENIGN, FAILED, NAMELESS, SILENT, Report
from trialsift.model.reports.variants import doubt_in, fusion_name, is_named_driver, is_silent, variant_name

# In the terms of MAF and of the Sequence Ontology.
_ALTERING = re.compile(
    r"missense|nonsense|nonstop|frame_?shift|in_?frame|splice_(site|donor_variant|acceptor)|start_site"
    r"|stop_(gained|lost)|start_lost|protein_altering|exon_loss|fusion|transcript_a(blation|mplification)",
    re.IGNORECASE,
)
# Annotators give no coding change upstream of a gene, so TERT's hotspots go by position: GRCh37, GRCh38.
_TERT_HOTSPOTS = ("1295228", "1295250", "1295242", "1295161", "1295113", "1295135", "1295127", "1295046")
_POPULATION_FREQUENCIES = ("gnomad_af", "gnomade_af", "gnomadg_af", "exac_af")
_COMMON_FREQUENCY = 0.01
_SIGNIFICANCE = ("clin_sig", "clnsig", "clinvar_clnsig", "oncogenic")


class Call(NamedTuple):
    gene: str
    consequence: str
    protein: str
    coding: str
    position: str
    # The other columns or annotations, by their names in lower case.
    details: Mapping[str, str]

    @property
    def name(self) -> str:
        consequence = self.consequence.lower()
        if "fusion" in consequence:
            return fusion_name(*re.split("&|::", self.gene))
        if "transcript_ablation" in consequence:
            return f"{self.gene} loss"
        if "transcript_amplification" in consequence:
            return f"{self.gene} amplification"
        if self.gene == "TERT" and self.position in _TERT_HOTSPOTS:
            return "TERT promoter mutation"
        return variant_name(self.gene, self.protein, self.coding)

    @property
    def alters(self) -> bool:
        if not self.consequence:
            return bool(self.protein) and not is_silent(self.protein)
        if _ALTERING.search(self.consequence):
            return True
        # Deep in an intron, a change leaves the splice site alone.
        return is_named_driver(self.name) and not re.search(r"\d[-+]\d{3}|\d[-+][3-9]\d[ACGT]>", self.coding)


def add_call(report: Report, call: Call, filters: str, *, present: bool = True) -> None:
    if filters.upper() not in ("", ".", "PASS"):
        report.left_out[FAILED] += 1
    elif not present:
        report.left_out[ABSENT] += 1
    elif not call.alters:
        report.left_out[SILENT if call.consequence or call.gene else NAMELESS] += 1
    elif call.gene in ("", ".", "Unknown"):
        report.left_out[NAMELESS] += 1
    elif doubt := doubt_in(" ".join(call.details.get(key, "") for key in _SIGNIFICANCE)):
        report.left_out[doubt] += 1
    elif _is_common(call):
        report.left_out[BENIGN] += 1
    else:
        report.add_marker(call.name)


def _is_common(call: Call) -> bool:
    for key in _POPULATION_FREQUENCIES:
        with suppress(ValueError):
            return float(call.details.get(key, "")) > _COMMON_FREQUENCY
    return False
