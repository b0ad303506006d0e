"""The Variant Call Format, with the gene names that VEP (`CSQ`) or SnpEff (`ANN`) adds."""

import re
from collections.abc import Iterator

from trialsift.model.errors import InputError
from trialsift.model.reports.calls import Call, add_call
from trialsift.model.reports.report import Report, check_count, several_patients

_START = re.compile(r"^(##fileformat=VCF|##INFO=<|#CHROM\s+POS\s)", re.MULTILINE)
_LINE = re.compile(r"^(##\w|#CHROM|\S+\t\d+\t|\S+ +\d+ +\S+ +[ACGTN]+ ).*", re.MULTILINE)
_VEP_FIELDS = re.compile(r'^##INFO=<ID=(CSQ|ANN|vep),.*?Format: ?([^"\n]+)', re.MULTILINE)
# SnpEff's fields never change. Those that are used go by VEP's names here.
_SNPEFF_FIELDS = ["allele", "consequence", "impact", "symbol", "", "", "", "", "", "hgvsc", "hgvsp"]
_NORMAL = re.compile(r"normal|germline|blood|control|(^|[-_.\d])N\d?$", re.IGNORECASE)
_TUMOR = re.compile(r"tumou?r|(^|[-_.\d])T\d?$", re.IGNORECASE)
_FIXED_COLUMNS = 8


def find(text: str) -> tuple[int, int] | None:
    start = _START.search(text)
    if not start:
        return None
    return start.start(), max((line.end() for line in _LINE.finditer(text, start.start())), default=len(text))


def read(text: str) -> Report:
    check_count(text.count("\n") - text.count("\n#"), "variants")
    lines = [line for line in text.split("\n") if line.strip()]
    headers = [_cells(line) for line in lines if line.startswith("#CHROM")]
    if len(headers) != 1:
        raise InputError("A VCF has one #CHROM line, and this has none or several; give each file whole.")
    tumor = _tumor_column(headers[0][_FIXED_COLUMNS + 1 :], text)
    layouts = {"ann": _SNPEFF_FIELDS}
    layouts |= {key.lower(): fields.lower().split("|") for key, fields in _VEP_FIELDS.findall(text)}
    report, has_genes = Report("VCF"), False
    rows = [line for line in lines if not line.startswith("#")]
    for number, cells in enumerate(map(_cells, rows), 1):
        if len(cells) < _FIXED_COLUMNS:
            raise InputError(f"Variant {number} of the VCF is cut short; give the file as exported.")
        calls = list(_annotations(cells, layouts))
        has_genes = has_genes or any(call.gene for call in calls)
        carried, alleles = _genotype(cells, tumor), cells[4].split(",")[:50]
        for index in range(1, len(alleles) + 1):
            own = [call for call in calls if _is_of(call, cells[3], alleles, index)]
            present = alleles != ["."] and (carried is None or str(index) in carried)
            add_call(report, _chief(own), cells[6], present=present)
    if rows and not has_genes:
        raise InputError(
            "The VCF names no genes; annotate it with VEP (--symbol --hgvs) or SnpEff and keep its header, "
            "or type the variants, such as KRAS G12C."
        )
    return report


def _cells(line: str) -> list[str]:
    return line.split("\t" if "\t" in line else None)


def _tumor_column(samples: list[str], text: str) -> int:
    """Two samples are one patient's only if they are marked as a tumor and its normal tissue."""
    if len(samples) < 2:
        return 0
    if len(samples) == 2:
        stated = dict(re.findall(r"^##(tumor|normal)_sample=(.*)", text, re.MULTILINE))
        if stated.get("tumor") in samples:
            return samples.index(stated["tumor"])
        normal = [name == stated.get("normal") or bool(_NORMAL.search(name)) for name in samples]
        if normal.count(True) == 1:
            return normal.index(False)
    hint = "" if all(map(_TUMOR.search, samples)) else ", not named as one TUMOR and its NORMAL"
    raise several_patients(f"{len(samples)} samples{hint}")


def _genotype(cells: list[str], tumor: int) -> list[str] | None:
    """The numbers of the tumor's alleles, if the caller gives them."""
    keys, samples = cells[_FIXED_COLUMNS : _FIXED_COLUMNS + 1], cells[_FIXED_COLUMNS + 1 :]
    if tumor >= len(samples) or not keys[0].startswith("GT"):
        return None
    return re.split(r"[/|]", samples[tumor].partition(":")[0])


def _annotations(cells: list[str], layouts: dict[str, list[str]]) -> Iterator[Call]:
    info = {key.lower(): value for key, _, value in (item.partition("=") for item in cells[7].split(";"))}
    for key, fields in layouts.items():
        for annotation in filter(None, info.get(key, "").split(",")[:1000]):
            given = info | dict(zip(fields, annotation.split("|"), strict=False))
            gene, consequence, coding = (given.get(name, "") for name in ("symbol", "consequence", "hgvsc"))
            yield Call(gene, consequence, given.get("hgvsp") or _substitution(given), coding, cells[1], given)


def _substitution(given: dict[str, str]) -> str:
    """Without --hgvs, VEP still gives the amino acids and their position."""
    acids = re.fullmatch(r"([A-Z])/([A-Z*])", given.get("amino_acids", ""))
    return f"{acids[1]}{given.get('protein_position', '').partition('/')[0]}{acids[2]}" if acids else ""


def _is_of(call: Call, reference: str, alleles: list[str], index: int) -> bool:
    if number := call.details.get("allele_num"):
        return number == str(index)
    allele = alleles[index - 1]
    # VEP drops the base that an indel's alleles share.
    trimmed = (allele[1:] or "-") if all(other[:1] == reference[:1] for other in alleles) else allele
    stated = call.details.get("allele")
    return (
        len(alleles) == 1 or stated == trimmed or (stated == allele and "symbol_source" not in call.details)
    )


def _chief(calls: list[Call]) -> Call:
    """Each gene is judged on its main transcript, since the others number their codons differently."""
    by_gene: dict[str, Call] = {}
    for call in sorted(calls, key=_transcript_rank):
        by_gene.setdefault(call.gene, call)
    return max(by_gene.values(), key=lambda call: call.alters, default=Call("", "", "", "", "", {}))


def _transcript_rank(call: Call) -> tuple[bool, ...]:
    marks = (call.details.get(mark) for mark in ("mane_select", "canonical", "pick"))
    return (*(not mark for mark in marks), not call.alters)
