"""Foundation Medicine's XML: a whole results report, or its variant report alone."""

import math
import re
from contextlib import suppress
from typing import TYPE_CHECKING

from trialsift.model.concepts import Polarity
from trialsift.model.errors import InputError
from trialsift.model.patient import Finding
from trialsift.model.reports.limits import MAX_NESTING
from trialsift.model.reports.report import (
    FAILED,
    HIGH_TMB,
    NAMELESS,
    SILENT,
    UNCERTAIN,
    Report,
    check_count,
    several_patients,
    words,
)
from trialsift.model.reports.variants import fusion_name, is_named_driver, is_silent, variant_name

if TYPE_CHECKING:
    from lxml.etree import _Element as Element

_START = re.compile(r"<\?xml\s|<!DOCTYPE\s|<(\w{1,20}:)?(ResultsReport|FinalReport|variant-report)[\s>]")
_ROOT = re.compile(r"<([A-Za-z][\w:.-]*)")
_VARIANTS = ("{*}short-variant", "{*}copy-number-alteration", "{*}rearrangement")
_MSI: dict[str, Polarity] = {"MSI-H": "positive", "MSS": "negative", "MSI-L": "negative"}
_TMB: dict[str, Polarity] = {"high": "positive", "intermediate": "low", "low": "low"}


def find(text: str) -> tuple[int, int] | None:
    start = _START.search(text)
    if not start:
        return None
    root = _ROOT.search(text, start.start())
    closing = f"</{root[1] if root else ''}>"
    end = text.find(closing, start.start())
    return start.start(), end + len(closing) if end >= 0 else len(text)


def read(text: str) -> Report:
    root = _parse(text)
    results, people = list(root.iter("{*}variant-report")), list(root.iter("{*}PMI"))
    if max(len(results), len(people)) > 1:
        raise several_patients(f"{max(len(results), len(people))} reports")
    if not results:
        raise InputError(
            "The XML has no Foundation Medicine variant report; give the report's PDF, or FHIR as JSON."
        )
    report, result = Report("Foundation Medicine report"), results[0]
    report.set_sex(root.findtext(".//{*}PMI/{*}Gender") or result.get("gender", ""))
    report.set_birth(root.findtext(".//{*}PMI/{*}DOB") or "")
    if disease := result.get("disease-ontology") or root.findtext(".//{*}SubmittedDiagnosis"):
        name = re.sub(r"^PEDIATRIC | \(NOS\)", "", words(disease))
        report.patient.diagnosis = Finding(name=name, source=report.source)
    quality = next((check.get("status", "") for check in result.iter("{*}quality-control")), "").lower()
    variants = list(result.iter(*_VARIANTS))
    check_count(len(variants), "variants")
    if quality.startswith("fail"):
        report.left_out[FAILED] += len(variants)
        report.warn("the specimen failed quality control, so no result was read.")
        return report
    if quality == "qualified":
        report.warn("the report is qualified, so alterations may have been missed.")
    for variant in variants:
        _add_variant(report, variant)
    _add_biomarkers(report, result)
    for gene in root.iterfind(".//{*}PertinentNegative/{*}Gene"):
        if gene.text and gene.text.strip():
            report.add_marker(gene.text, "negative")
    return report


def _parse(text: str) -> "Element":
    from lxml import etree

    if "<!DOCTYPE" in text:
        raise InputError("It is a web page, or XML with a DOCTYPE; give the laboratory's own XML or PDF.")
    parser = etree.XMLParser(encoding="utf-8", resolve_entities=False, no_network=True)
    try:
        root = etree.fromstring(text.encode(errors="replace"), parser)
    except etree.XMLSyntaxError as error:
        raise InputError(
            f"The XML is damaged or cut short at line {error.lineno}; export it again."
        ) from None
    if root.xpath(f"boolean({'/*' * (MAX_NESTING + 1)})"):
        raise InputError(f"The XML is nested over {MAX_NESTING} deep; give the laboratory's own file.")
    return root


def _add_variant(report: Report, variant: "Element") -> None:
    gene = (variant.get("gene") or variant.get("targeted-gene") or variant.get("target-gene", "")).strip()
    name = _name(gene, variant)
    if variant.get("status", "").lower() not in ("known", "likely"):
        report.left_out[UNCERTAIN] += 1
    elif not gene:
        report.left_out[NAMELESS] += 1
    elif is_silent(variant.get("protein-effect", "")) and not is_named_driver(name):
        report.left_out[SILENT] += 1
    else:
        report.add_marker(name)
        if variant.get("equivocal") == "true":
            report.warn(f"{words(name)} is equivocal.")


def _name(gene: str, variant: "Element") -> str:
    kind, partner = variant.get("type", "").lower(), variant.get("other-gene", "N/A")
    if variant.tag.endswith("short-variant"):
        return variant_name(gene, variant.get("protein-effect", ""), variant.get("cds-effect", ""))
    if variant.tag.endswith("copy-number-alteration"):
        return f"{gene} {'amplification' if 'amplification' in kind else 'loss'}"
    if kind in ("truncation", "deletion", "duplication") or partner == gene:
        # Within one gene, and so not the fusion that trials mean by a rearrangement.
        return f"{gene} mutation"
    if partner in ("N/A", ""):
        return f"{gene} rearrangement"
    # Only the description tells which gene comes first.
    description = variant.get("description", "")
    leads = -1 < description.find(gene) < description.find(partner)
    return fusion_name(gene, partner) if leads else fusion_name(partner, gene)


def _add_biomarkers(report: Report, result: "Element") -> None:
    for stability in result.iter("{*}microsatellite-instability"):
        if polarity := _MSI.get(stability.get("status", "").upper()):
            report.add_marker("MSI-H", polarity)
        else:
            report.warn("microsatellite status was not determined.")
    for burden in result.iter("{*}tumor-mutation-burden"):
        if burden.get("status", "").lower() not in _TMB:
            report.warn("tumor mutational burden was not determined.")
            continue
        polarity = _TMB[burden.get("status", "").lower()]
        with suppress(ValueError):
            if math.isfinite(score := float(burden.get("score", ""))):
                report.add_measure("TMB", score, "mut/Mb")
                # Older reports call up to 19 intermediate, which trials now count as high.
                polarity = "positive" if score >= HIGH_TMB else polarity
        report.add_marker("TMB-high", polarity)
    for virus in result.iter("{*}non-human"):
        if organism := virus.get("organism", "").strip():
            report.add_marker({"HHV-4": "EBV"}.get(organism, organism))
