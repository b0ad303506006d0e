import gzip
import json
import random
from datetime import date

import msgspec
import pytest

from trialsift.model.errors import InputError
from trialsift.model.patient import Patient
from trialsift.model.reports import limits, read_files

MAF = (
    "#version 2.4\nHugo_Symbol\tVariant_Classification\tTumor_Sample_Barcode\tHGVSp_Short\tFILTER\tCLIN_SIG\n"
    "KRAS\tMissense_Mutation\tS1\tp.G12C\tPASS\tpathogenic\n"
    "EGFR\tSilent\tS1\tp.Q787=\tPASS\t\n"
    "BRAF\tMissense_Mutation\tS1\tp.V600E\tweak_evidence\t\n"
    "TP53\tMissense_Mutation\tS1\tp.P72R\tPASS\tbenign\n"
    "ATM\tMissense_Mutation\tS1\tp.L2890R\tPASS\tuncertain_significance\n"
)
COLUMNS = "#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\tFORMAT\tNORMAL\tTUMOR\n"
VEP = (
    '##fileformat=VCFv4.2\n##INFO=<ID=CSQ,Number=.,Type=String,Description="From VEP. '
    f'Format: Allele|Consequence|SYMBOL|HGVSp|CANONICAL|gnomADe_AF">\n{COLUMNS}'
    "7\t1\t.\tT\tG\t.\tPASS\tCSQ=G|missense_variant|EGFR|p.Leu813Arg||,G|missense_variant|EGFR|p.Leu858Arg|YES|"
    "\tGT\t0/0\t0/1\n"
    "12\t2\t.\tC\tA,T\t.\t.\tCSQ=A|missense_variant|KRAS|p.Gly12Val|YES|,T|missense_variant|KRAS|p.Gly12Asp|YES|"
    "\tGT\t0/0\t0/2\n"
    "7\t3\t.\tA\tT\t.\tLowQual\tCSQ=T|missense_variant|BRAF|p.Val600Glu|YES|\tGT\t0/0\t0/1\n"
    "17\t4\t.\tG\tC\t.\tPASS\tCSQ=C|missense_variant|TP53|p.Pro72Arg|YES|0.7\tGT\t0/1\t0/1\n"
    "7\t5\t.\tG\tA\t.\tPASS\tCSQ=A|synonymous_variant|EGFR|p.Gln787%3D|YES|\tGT\t0/0\t0/1\n"
)
SNPEFF = (
    f"##fileformat=VCFv4.2\n{COLUMNS}"
    "7\t1\t.\tG\tA\t.\tPASS\tANN=A|splice_donor_variant|HIGH|MET|||||14/20|c.3028+1G>A|\tGT\t0/0\t0/1\n"
    "2\t2\t.\tG\t<INV>\t.\tPASS\tANN=<INV>|gene_fusion|HIGH|EML4&ALK|||||||\tGT\t0/0\t0/1\n"
)
XML = f"""<?xml version="1.0" encoding="UTF-8"?>
<rr:ResultsReport xmlns:rr="urn:r"><FinalReport>
<PMI><MRN>998877</MRN><FullName>Quill, Ada</FullName><Gender>Female</Gender>
<DOB>{date.today().year - 58}-01-01</DOB></PMI>
<PertinentNegatives><PertinentNegative><Gene>KRAS</Gene></PertinentNegative></PertinentNegatives>
</FinalReport><variant-report xmlns="urn:v" disease-ontology="Lung adenocarcinoma">
<short-variant gene="EGFR" protein-effect="E746_A750del" status="known"/>
<short-variant gene="ATM" protein-effect="R77S" status="unknown"/>
<copy-number-alteration gene="CDKN2A" type="loss" status="known"/>
<rearrangement targeted-gene="ALK" other-gene="EML4" type="fusion" description="EML4-ALK" status="known"/>
<microsatellite-instability status="MSS"/><tumor-mutation-burden score="12.6" status="intermediate"/>
</variant-report></rr:ResultsReport>"""


def coded(display, code="0"):
    return {"coding": [{"code": code, "display": display}]}


def bundle(*resources):
    return json.dumps(
        {"resourceType": "Bundle", "entry": [{"resource": item} for item in resources]}, indent=1
    )


def drug(name, status, kind="MedicationStatement", **others):
    return {"resourceType": kind, "status": status, "medicationCodeableConcept": coded(name), **others}


def observed(code, **others):
    return {"resourceType": "Observation", "code": code, **others}


def variant(gene, protein, answer="Present", significance=""):
    parts = {"48018-6": gene, "48005-3": protein, "53037-8": significance}
    component = [
        {"code": coded("", code), "valueCodeableConcept": coded(text)} for code, text in parts.items()
    ]
    return observed(coded("", "69548-6"), valueCodeableConcept=coded(answer), component=component)


FHIR = bundle(
    {"resourceType": "Patient", "id": "998877", "name": [{"family": "Quill"}], "gender": "male"},
    {"resourceType": "Condition", "code": coded("Non-small cell lung cancer (disorder)")},
    {"resourceType": "Condition", "code": coded("Asthma"), "verificationStatus": coded("", "refuted")},
    variant("KRAS", "p.Gly12Cys"),
    variant("EGFR", "p.Leu858Arg", "Absent"),
    variant("ATM", "p.Arg77Ser", significance="Uncertain significance"),
    observed(coded("", "89247-1"), valueInteger=2, effectiveDateTime="2025-06-01"),
    observed(coded("", "89247-1"), valueInteger=0, effectiveDateTime="2024-01-01"),
    observed(coded("PD-L1 tumor proportion score"), valueQuantity={"value": 60, "unit": "%"}),
    drug("Pembrolizumab 25 MG/ML Injection", "active", effectiveDateTime="2025-01-01"),
    drug("Carboplatin", "stopped", statusReason=[coded("Disease progression")], effectiveDateTime="2024"),
    drug("Sotorasib", "intended"),
    drug("Adagrasib", "active", "MedicationRequest", intent="proposal"),
    drug("Docetaxel", "not-taken"),
    drug("Cisplatin", "entered-in-error"),
    drug("Metformin 500 MG Oral Tablet", "active"),
)
STRUCTURED = {"maf": MAF, "vep": VEP, "snpeff": SNPEFF, "xml": XML, "fhir": FHIR}


def pdf(*pages):
    """Each page is a list of (x, y, text), or None for a scan."""
    scan = "q 612 0 0 792 0 0 cm BI /W 1 /H 1 /BPC 8 /CS /G ID x EI Q"
    kids = " ".join(f"{3 + 2 * at} 0 R" for at in range(len(pages)))
    objects = ["<</Type/Catalog/Pages 2 0 R>>", f"<</Type/Pages/Kids[{kids}]/Count {len(pages)}>>"]
    for page in pages:
        drawn = "\n".join(f"BT /F 10 Tf {x} {y} Td ({text}) Tj ET" for x, y, text in page) if page else scan
        objects += [
            f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]/Contents {len(objects) + 2} 0 R"
            "/Resources<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>>>",
            f"<</Length {len(drawn)}>>\nstream\n{drawn}\nendstream",
        ]
    body = "".join(f"{number} 0 obj\n{item}\nendobj\n" for number, item in enumerate(objects, 1))
    return f"%PDF-1.4\n{body}trailer\n<</Root 1 0 R>>\n%%EOF".encode()


def read(*contents):
    return read_files([("Quill.dat", item.encode() if isinstance(item, str) else item) for item in contents])


def markers(patient):
    return {marker.name: marker.result for marker in patient.markers}


def test_a_maf_gives_what_can_be_sought_and_accounts_for_the_rest():
    patient = read(MAF).patient
    assert markers(patient) == {"KRAS G12C": "positive"}
    assert patient.warnings == [
        "MAF: 4 variants were left out: 1 silent or outside the coding sequence, 1 failed the laboratory's "
        "filters, 1 benign or common in the population, 1 of uncertain significance."
    ]


def test_a_vcf_gives_the_tumors_alleles_on_the_main_transcript():
    assert list(markers(read(VEP).patient)) == ["EGFR L858R", "KRAS G12D"]
    assert list(markers(read(SNPEFF).patient)) == ["MET exon 14 skipping", "EML4::ALK fusion"]


def test_a_foundation_report():
    patient = read(XML).patient
    assert (patient.age_years, patient.sex, patient.diagnosis.name) == (58, "FEMALE", "Lung adenocarcinoma")
    positive = ["EGFR exon 19 deletion", "CDKN2A loss", "EML4::ALK fusion", "TMB-high"]
    assert markers(patient) == dict.fromkeys(positive, "positive") | {"MSI-H": "negative", "KRAS": "negative"}


def test_a_bundle_tells_given_from_intended_and_not_given():
    patient = read(FHIR).patient
    assert (patient.diagnosis.name, patient.findings) == ("Non-small cell lung cancer", [])
    assert markers(patient) == {"KRAS G12C": "positive"}
    assert {measure.name: measure.value for measure in patient.measures} == {"ECOG": 2, "PD-L1 TPS": 60}
    given = [(therapy.name, therapy.outcome) for therapy in patient.therapies]
    assert given == [("carboplatin", "progressed"), ("pembrolizumab", "ongoing")]
    assert [fact.name for fact in patient.sought] == ["sotorasib", "adagrasib"]
    assert [fact.name for fact in patient.medications] == ["metformin"]
    assert any("not given" in warning and "docetaxel" in warning for warning in patient.warnings)


@pytest.mark.parametrize("content", STRUCTURED.values(), ids=STRUCTURED)
def test_a_format_reads_alike_however_it_arrives_and_keeps_no_identity(content):
    text, patient = read(content)
    assert text == ""
    assert read(gzip.compress(content.encode())).patient == patient
    assert read(content.replace("\n", "\r\n").encode("utf-16")).patient == patient
    assert read_files([], f"65M NSCLC\nECOG 1\n{content}\nno brain mets") == (
        "65M NSCLC\nECOG 1\nno brain mets",
        patient,
    )
    assert not any(word in repr(patient) for word in ("Quill", "998877", str(date.today().year - 58)))


def test_prose_is_left_for_the_reader_of_text():
    typed = " PD-L1 <1%,\r\n{KRAS} #1 "
    assert read_files([], typed) == (typed, None)
    assert read_files([("note", b"On osimertinib.\n")], "NSCLC") == ("NSCLC\n\nOn osimertinib.", None)


@pytest.mark.parametrize("order", [lambda cell: -cell[1], lambda cell: cell[0]], ids=["rows", "columns"])
def test_a_pdfs_table_has_one_row_to_a_line(order):
    cells = [(50, 700, "KRAS"), (200, 700, "G12C"), (50, 680, "EGFR"), (200, 680, "Not detected")]
    assert read(pdf(sorted(cells, key=order))) == ("KRAS G12C\nEGFR Not detected", None)


def test_two_columns_of_prose_stay_apart():
    lines = [f"Line {number} of a paragraph that runs on for a while" for number in range(4)]
    page = [(50 + 280 * (at // 2), 700 - 14 * (at % 2), line) for at, line in enumerate(lines)]
    assert read(pdf(page)).text.splitlines() == lines


def test_a_scanned_page_among_others_is_reported():
    text, patient = read(pdf([(50, 700, "Melanoma")], None))
    assert text == "Melanoma"
    assert patient.warnings == ["PDF: scanned pages were not read (2); run OCR, or type their findings."]


def test_drivers_outlast_an_exomes_passengers():
    rows = "".join(f"OR{number}A1\tp.A5T\n" for number in range(300))
    patient = read(f"Hugo_Symbol\tHGVSp_Short\n{rows}KRAS\tp.G12C\n").patient
    assert (patient.markers[0].name, len(patient.markers)) == ("KRAS G12C", limits.MAX_MARKERS)
    assert "201 markers" in patient.warnings[0]


REFUSED = {
    "OCR": [pdf(None)],
    "PDF is damaged": [b"%PDF-1.4 and no more"],
    "over 200 pages": [pdf(*[None] * 201)],
    "annotate it with VEP": [VEP.replace("CSQ=", "X=")],
    "2 samples in": [MAF.replace("S1", "S2", 1)],
    "2 samples, not named": [VEP.replace("NORMAL\tTUMOR", "A\tB")],
    "2 in the bundle": [bundle(*({"resourceType": "Patient", "id": name} for name in "ab"))],
    "differ in birth date or sex": [XML, FHIR],
    "DOCTYPE": ['<!DOCTYPE a [<!ENTITY b "c">]><variant-report disease-ontology="&b;"/>'],
    "XML is damaged": [XML[:-30]],
    "bundle is damaged": [FHIR[:-30]],
    "XML is nested": [f"<variant-report>{'<a>' * 70}{'</a>' * 70}</variant-report>"],
    "JSON is nested": ['{"resourceType": "Bundle", "entry": ' + "[" * 70 + "]" * 70 + "}"],
    "File 2 of 2.*Office": [MAF, b"PK\x03\x04"],
    "unknown format": ['{"genes": ["KRAS"]}'],
    "empty": [""],
    "over 20 files": ["a"] * 21,
    "over 50 MB": [gzip.compress(bytes(10**6)) * 51],
    "over 100,000 variants": [MAF + "A\tB\n" * 100_001],
}


@pytest.mark.parametrize("message", REFUSED)
def test_a_refusal_says_what_to_do(message):
    with pytest.raises(InputError, match=message) as refusal:
        read(*REFUSED[message])
    assert "; " in str(refusal.value) and "Quill" not in str(refusal.value)


@pytest.mark.parametrize("kind", [*STRUCTURED, "pdf"])
def test_damaged_input_gives_a_valid_patient_or_a_message(kind):
    whole = STRUCTURED[kind].encode() if kind in STRUCTURED else pdf([(50, 700, "KRAS"), (50, 680, "G12C")])
    chance = random.Random(kind)
    scraps = [b"", b"\t", b"\n", b'"', b",", b"|", b"#", b"<", b"[]", b"nan", b"9" * 400, b"\\ud800", b"\xff"]
    for _ in range(400):
        data = bytearray(whole)
        for _ in range(chance.randint(1, 3)):
            at, other = chance.randrange(len(data) + 1), chance.randrange(len(whole))
            data[at : at + chance.choice([0, 1, 4, 60])] = chance.choice([*scraps, whole[other : other + 40]])
        try:
            patient = read(bytes(data)).patient
        except InputError as error:
            assert ";" in str(error)
        else:
            assert msgspec.json.decode(msgspec.json.encode(patient), type=Patient | None) == patient


@pytest.mark.parametrize(
    ("name", "found", "left_out"),
    [
        ("foundation.xml", {"BRAF V600E", "CDK4 amplification", "FLT3-ITD"}, {"HDAC1 R77S"}),
        ("mcode-bundle.json", {"ESR1 mutation", "PIK3CA mutation", "ER", "HER2"}, set()),
        (
            "one-sample.maf",
            {"PIK3CA E545K", "MET exon 14 skipping", "TERT promoter mutation"},
            {"MTOR mutation"},
        ),
    ],
)
def test_the_publishers_examples(shared, name, found, left_out):
    names = markers(read((shared / "patients/files" / name).read_bytes()).patient).keys()
    assert found <= names and not left_out & names


@pytest.mark.parametrize(
    ("name", "metastatic"), [("Metastatic colon cancer", True), ("Non-metastatic colon cancer", None)]
)
def test_a_conditions_name_may_say_that_it_has_spread(name, metastatic):
    assert read(bundle({"resourceType": "Condition", "code": coded(name)})).patient.metastatic is metastatic
