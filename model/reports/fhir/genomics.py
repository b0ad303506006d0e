"""An observation of a genomic variant, whose parts are told apart by their LOINC codes."""

import re

from trialsift.model.reports.fhir.resources import Coded, Resource
from trialsift.model.reports.known import named_in
from trialsift.model.reports.report import ABSENT, NAMELESS, SILENT, UNCERTAIN, Report
from trialsift.model.reports.variants import doubt_in, fusion_name, is_named_driver, is_silent, variant_name

VARIANT = "69548-6"
_GENE, _PROTEIN, _CODING, _DESCRIPTION = "48018-6", "48005-3", "48004-6", "81252-9"
_SIGNIFICANCE, _COPIES = "53037-8", "82155-3"
# Exports often give HGNC's id with the gene's long name, or with none.
_HGNC_IDS = (
    "ABL1 76, AKT1 391, ALK 427, APC 583, AR 644, ATM 795, BCR 1014, BRAF 1097, BRCA1 1100, BRCA2 1101, "
    "CDK4 1773, CDKN2A 1787, EGFR 3236, EML4 1316, ERBB2 3430, ESR1 3467, FGFR1 3688, FGFR2 3689, "
    "FGFR3 3690, FLT3 3765, HRAS 5173, IDH1 5382, IDH2 5383, JAK2 6192, KEAP1 23177, KIT 6342, KRAS 6407, "
    "MET 7029, MLH1 7127, MSH2 7325, MSH6 7329, MYC 7553, NF1 7765, NPM1 7910, NRAS 7989, NRG1 7997, "
    "NTRK1 8031, NTRK2 8032, NTRK3 8033, PALB2 26144, PDGFRA 8803, PIK3CA 8975, PMS2 9122, PTEN 9588, "
    "RB1 9884, RET 9967, ROS1 10261, STK11 11389, TERT 11730, TP53 11998"
)
_SYMBOLS = {number: symbol for symbol, number in map(str.split, _HGNC_IDS.split(", "))}
_SYMBOL = re.compile(r"[A-Z][A-Za-z\d-]{1,14}")
# LOINC's answers: absent; no call and indeterminate; benign and likely benign; uncertain significance.
_ABSENT, _NO_CALL = {"LA9634-2", "260385009", "260415000"}, {"LA18198-4", "LA11884-6"}
_CLASSES = {"LA6675-8": "benign", "LA26334-5": "benign", "LA26333-7": "uncertain"}


def add_variant(report: Report, observation: Resource) -> None:
    genes = list(filter(None, map(_symbol, _parts(observation, _GENE))))
    description = _text(observation, _DESCRIPTION)
    genes = genes or re.findall(r"\(([A-Z][A-Z\d-]+)\):", description)
    answers = [observation.value_codeable_concept, *observation.interpretation]
    codes = {code for answer in answers for code in answer.codes}
    stated = " ".join(answer.label for answer in answers).lower()
    classes = " ".join(
        _CLASSES.get(code, "") for part in _parts(observation, _SIGNIFICANCE) for code in part.codes
    )
    protein = _text(observation, _PROTEIN) or "".join(re.findall(r"p\.[^\s)]+", description)[:1])
    if codes & _ABSENT or re.search("absent|negative|not detected", stated):
        report.left_out[ABSENT] += 1
    elif codes & _NO_CALL or re.search("no call|indeterminate", stated):
        report.left_out[UNCERTAIN] += 1
    elif doubt := doubt_in(f"{stated} {classes} {_text(observation, _SIGNIFICANCE)}"):
        report.left_out[doubt] += 1
    elif not genes:
        report.left_out[NAMELESS] += 1
    else:
        name = _name(observation, genes, protein, _text(observation, _CODING) or description)
        if is_silent(protein) and not is_named_driver(name):
            report.left_out[SILENT] += 1
        else:
            report.add_marker(name)


def _name(observation: Resource, genes: list[str], protein: str, coding: str) -> str:
    kind = " ".join(part.stated for part in observation.component if _GENE not in part.code.codes).lower()
    copies = next((part.number for part in observation.component if _COPIES in part.code.codes), None)
    if len(set(genes)) == 2 or "fusion" in kind:
        return fusion_name(*genes[:2])
    if not protein:
        if re.search("amplification|copy.number.(gain|increase)", kind) or (copies or 0) >= 6:
            return f"{genes[0]} amplification"
        if re.search("copy.number.(loss|decrease)|ablation", kind) or copies == 0:
            return f"{genes[0]} loss"
    return variant_name(genes[0], protein, coding)


def _parts(observation: Resource, code: str) -> list[Coded]:
    return [
        Coded(text=part.value_string) if part.value_string else part.value_codeable_concept
        for part in observation.component
        if code in part.code.codes
    ]


def _text(observation: Resource, code: str) -> str:
    return next((part.label or "".join(part.codes[:1]) for part in _parts(observation, code)), "")


def _symbol(gene: Coded) -> str:
    for code in gene.codes:
        if symbol := _SYMBOLS.get(code.removeprefix("HGNC:")):
            return symbol
    if _SYMBOL.fullmatch(gene.label):
        return gene.label
    return next((concept.id.removeprefix("gene:") for concept in named_in(gene.label, "gene")), "")
