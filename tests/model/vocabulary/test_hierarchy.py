"""Verdicts rest on `is_a` and `implies`: a false parent is a false exclusion, a missing one a missed one."""

import pytest

from trialsift.model.concepts import CANCER_DRUGS
from trialsift.model.vocabulary.build.compiler import own_rows

CHEMOTHERAPY = "drug:chemotherapy"

# Each category, with what belongs to it and what only seems to.
CATEGORIES = {
    "D011878": ("XRT|radiation|IMRT|gamma knife|WBRT|brachytherapy|chemoRT", "ultraviolet rays|TACE"),
    "D018380": ("BMT|ASCT|allo-SCT|haploidentical transplant", "kidney transplant|CAR-T"),
    "term:autologous-transplant": ("AHCT|autologous bone marrow transplant", "alloHCT|HSCT"),
    "term:allogeneic-transplant": ("MUD transplant|allogeneic hematopoietic cell transplantation", "ASCT"),
    "solid organ transplant": ("renal transplant|OLT|heart transplant|lung transplant", "BMT"),
    "D013514": ("RALP|Whipple|lumpectomy|debulking|gastric bypass", "biopsy|colonoscopy|SBRT|HSCT"),
    "anticancer therapy": (
        "osimertinib|class:EGFR|class:MS4A1|Pluvicto|BCG|VRd|bispecific",
        "pred|leucovorin|denosumab|zoledronate|G-CSF|tofacitinib|tocilizumab|mesna|class:TNFSF11",
    ),
    "chemotherapy": ("irinotecan|CCNU|fludarabine|FLOT|KCd", "T-DXd|SG|KRd|len/pem|rituximab"),
    "drug:intensive-chemotherapy": ("7+3|Vyxeos|FLAG-Ida|hyper-CVAD", "aza/ven|cytarabine"),
    "immunotherapy": ("pembro|IL-2|interferon|axi-cel", "immunization|immunosuppressive therapy"),
    "topoisomerase I inhibitor": ("T-DXd|SG|Dato-DXd|topotecan", "T-DM1|enfortumab vedotin|etoposide"),
    "third-generation EGFR TKI": ("osimertinib|lazertinib", "erlotinib|afatinib|amivantamab"),
    "first- or second-generation EGFR-TKI": ("gefitinib|afatinib", "osimertinib|cetuximab"),
    "second-generation ALK inhibitor": ("alectinib|brigatinib", "crizotinib|lorlatinib"),
    "covalent BTK inhibitor": ("ibrutinib|zanubrutinib", "pirtobrutinib|BGB-16673"),
    "non-covalent BTKi": ("pirtobrutinib", "acalabrutinib"),
    "KRAS G12C inhibitor": ("sotorasib|adagrasib", "MRTX1133|daraxonrasib"),
    "KRAS G12D inhibitor": ("zoldonrasib", "sotorasib"),
    "monoclonal antibody": ("rituximab|pembrolizumab|denosumab", "imatinib"),
    "ARPI": ("abiraterone|enzalutamide|apalutamide|darolutamide", "bicalutamide|leuprolide"),
    "systemic steroids": ("pred|dex", "fluticasone|budesonide"),
    "steroids": ("pred|fluticasone", "testosterone|cholesterol|bile acids and salts"),
    "anticoagulation": ("warfarin|Eliquis|enoxaparin", "aspirin|clopidogrel"),
    "strong CYP3A4 inhibitors": ("posaconazole|ritonavir", "fluconazole|rifampin"),
    "strong inducers of CYP3A": ("rifampin|phenytoin|enzalutamide", "levetiracetam"),
    "autoimmune disease": ("RA|SLE|Crohn's|psoriasis|scleroderma|T1DM", "T2DM|hypothyroidism|gout|OA"),
    "cardiac disease": ("MI|AF|CHF", "HTN|T2DM|stroke|tachycardia"),
    "cardiovascular disease": ("CAD|CVA|PAD", "HTN|hemorrhoids|varicose veins|diabetic retinopathy"),
    "ventricular arrhythmia": ("VT|torsades de pointes", "AF|SVT"),
    "thromboembolic event": ("DVT|PE|ischemic stroke", "intracerebral hemorrhage"),
    "stroke": ("cerebral infarction|intracerebral hemorrhage", "TIA"),
    "ILD": ("pneumonitis|IPF|radiation pneumonitis", "pneumonia|COPD"),
    "infection": ("HBV|TB|UTI", "psoriatic arthritis|ankylosing spondylitis|chronic fatigue syndrome"),
    "psychiatric illness": ("schizophrenia|MDD", "OSA|syncope|erectile dysfunction|tobacco dependence"),
    "substance abuse": ("alcoholism|OUD", "tobacco dependence"),
    "seizures": ("epilepsy|seizure disorder", "syncope"),
    "neuropathy": ("CIPN|diabetic neuropathy", "carpal tunnel|sciatica"),
    "immunodeficiency": ("HIV|CVID", "lymphopenia"),
    "bleeding diathesis": ("hemophilia A|vWD", "bruising|factor V Leiden"),
    "kidney disease": ("CKD|ESRD", "kidney stones|RCC"),
    "pregnant": ("multiple pregnancy", "parity|pregnancy test"),
    "visceral metastases": ("liver mets|lung mets", "bone mets"),
    "brain metastases": ("CNS involvement|CNS disease|intracranial mets", "glioma"),
    "melanoma": ("SKCM|UVM", "KIRC"),
    "variant:PDGFRA:exon18": ("variant:PDGFRA:D842V", "variant:PDGFRA:V561D"),
    "variant:PIK3CA:exon20": ("variant:PIK3CA:H1047R", "variant:PIK3CA:E545K"),
    "variant:RAS:exon2": ("variant:KRAS:G12C|variant:NRAS:G13R", "variant:NRAS:Q61R"),
    "variant:ERBB2:exon20ins": (
        "variant:ERBB2:G776delinsVC|variant:ERBB2:Y772_A775dup",
        "variant:ERBB2:V777L",
    ),
    "variant:EGFR:exon19del": ("variant:EGFR:L747_P753delinsS", "variant:EGFR:L747P"),
    "variant:MET:exon14skip": (
        "variant:MET:D1010H|variant:MET:X1010_splice|variant:MET:Y1003F",
        "variant:MET:T1010I|variant:MET:D1228N",
    ),
    "variant:MET:loss": ("", "variant:MET:X1010_splice"),
    "variant:H3:K27M": ("variant:H3-3A:K28M|variant:H3C2:K27M", "variant:H3-3A:G35R"),
    "variant:H3-3A:G35R": ("variant:H3-3A:G34R", "variant:H3-3A:G34W"),
    "variant:IDH:mutation": ("variant:IDH1:R132H", "variant:IDH1:amplification"),
    "variant:BRCA:mutation": ("variant:BRCA2:mutation", "variant:PALB2:mutation"),
    "variant:FLT3:TKD": ("variant:FLT3:D835Y", "variant:FLT3:ITD"),
}


@pytest.fixture
def concept_id(vocabulary):
    return lambda name: name if vocabulary.get(name) else vocabulary.lookup(name).readings[0]


@pytest.mark.parametrize("category", CATEGORIES)
def test_a_category_holds_its_members_and_no_look_alike(vocabulary, concept_id, category):
    members, others = (names.split("|") if names else [] for names in CATEGORIES[category])
    held = [name for name in members + others if vocabulary.is_a(concept_id(name), concept_id(category))]
    assert held == members


@pytest.mark.parametrize(
    ("name", "implied"),
    [
        ("chemoradiation", {CHEMOTHERAPY}),
        ("variant:MSH2:loss", {"marker:MSI-H"}),
        ("variant:MSH2:amplification", set()),
        ("variant:BRCA2:mutation", {"marker:HRD"}),
        ("variant:BRCA1:amplification", set()),
    ],
)
def test_what_a_fact_implies(vocabulary, concept_id, name, implied):
    assert set(vocabulary[concept_id(name)].implies) == implied


def test_every_drug_of_the_cancer_tables_is_anticancer_or_supportive(vocabulary, concept_id):
    names = [row.name for table in ("targeted-drugs", "chemotherapy", "regimens") for row in own_rows(table)]
    supportive = {name for name in names if not vocabulary.is_a(concept_id(name), CANCER_DRUGS)}
    assert supportive == {
        "Denosumab",
        "Luspatercept",
        "Plerixafor",
        "Motixafortide",
        "Tocilizumab",
        "Sarilumab",
    }


def test_no_everyday_drug_is_anticancer(vocabulary, concept_id):
    names = [row.name for row in own_rows("everyday-drugs")]
    assert [name for name in names if vocabulary.is_a(concept_id(name), CANCER_DRUGS)] == []


def test_a_regimen_has_drugs_and_is_chemotherapy_if_one_of_them_is(vocabulary, concept_id):
    for row in own_rows("regimens"):
        regimen = vocabulary[row.id or concept_id(row.name)]
        assert regimen.implies, row.name
        holds_chemotherapy = any(vocabulary.is_a(drug, CHEMOTHERAPY) for drug in regimen.implies)
        assert vocabulary.is_a(regimen.id, CHEMOTHERAPY) == holds_chemotherapy, row.name


def test_pregnancy_and_breastfeeding_are_conditions(vocabulary, concept_id):
    assert {vocabulary[concept_id(name)].kind for name in ("pregnant", "breastfeeding")} == {"disease"}
