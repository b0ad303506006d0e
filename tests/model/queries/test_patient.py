"""Charts as clinicians write them, each with what must and must not be read."""

import pytest

from trialsift.expander.expansion.intake import understand
from trialsift.model.queries import read_query
from trialsift.model.queries.patient import NO_CANCER
from trialsift.model.query import NO_EDITS


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "newly diagnosed multiple myeloma, transplant-ineligible",
            "diagnosis Multiple myeloma; unfit Transplant; prior_lines 0",
        ),
        ("HER2+ MBC, ILD", "diagnosis Breast cancer; HER2+; has Interstitial lung disease; metastatic True"),
        ("mUC, T2DM", "diagnosis Urothelial carcinoma; has Type 2 diabetes; metastatic True"),
        ("mUC (bladder)", "diagnosis Bladder cancer; metastatic True"),
        ("CaP", "diagnosis Prostate cancer"),
        ("STS", "diagnosis Soft tissue sarcoma"),
        ("CUP", "diagnosis Cancer of unknown primary"),
        ("HL", "diagnosis Hodgkin lymphoma"),
        ("LARC", "diagnosis Rectal cancer"),
        ("met PDAC", "diagnosis Pancreatic ductal adenocarcinoma; metastatic True; not MET"),
        ("non-GCB DLBCL", "diagnosis Activated B-cell DLBCL"),
        ("ovarian clear cell ca, h/o DVT", "diagnosis Ovarian clear cell carcinoma"),
        ("77M AML-MR", "diagnosis Acute myeloid leukemia; not Mitral"),
        ("19M osteosarc, lung mets", "diagnosis Osteosarcoma"),
        ("Malignant neoplasm of breast (CMS/HCC)", "diagnosis Breast cancer; not Hepatocellular"),
        ("Mass 6 cm from the anal verge. Bx: adenocarcinoma", "diagnosis Rectal cancer"),
        (
            "Pancreatic head mass. FNB: adenocarcinoma.\nPMH: breast cancer 2011",
            "diagnosis Pancreatic ductal adenocarcinoma",
        ),
        ("Gallbladder cancer. Liver: free of tumor.", "not Liver cancer"),
        (
            "Sarcoma. The profile argues against GIST and metastatic melanoma.",
            "lacks Melanoma; not metastatic True",
        ),
        (
            "Sarcoma. CKD stage 3b. Mum has asthma.",
            "has Chronic kidney disease; not stage_number; not Asthma",
        ),
        ("Left breast, core biopsy: invasive carcinoma", "diagnosis Breast cancer"),
        ("Ca rectum", "diagnosis Rectal cancer"),
        ("mHSPC 2024, now CRPC", "diagnosis Castration-resistant prostate cancer"),
        ("Tonsil tumor, no tongue base extension. Path: SCC", "not tongue"),
    ],
)
def test_the_diagnosis(check, text, expected):
    check(text, expected)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("NSCLC, 1L osimertinib, now PD", "line 1 Osimertinib; prior_lines 1; treated True; not seeks"),
        ("VRd -> ASCT", "line 1 Bortezomib; line 1 Lenalidomide; had Autologous stem cell transplant"),
        ("prev pembro", "had Pembrolizumab; not seeks"),
        ("myeloma s/p DPd, KCd", "line 1 Daratumumab; line 2 Carfilzomib; prior_lines 2"),
        ("65M NSCLC\n-KRAS G12C\n-prior pembrolizumab", "KRAS G12C+; had Pembrolizumab"),
        (
            "Cholangiocarcinoma, FGFR2 fusion\nTHERAPIES WITH CLINICAL RELEVANCE\nPemigatinib\nFutibatinib",
            "seeks Pemigatinib; seeks Futibatinib; not had",
        ),
        ("recurrent glioblastoma after RT with adjuvant TMZ", "had Temozolomide; treated True; not early"),
        ("myeloma, D-RVd → KPd → relapse; tec-naive", "line 2 Carfilzomib; never Teclistamab; prior_lines 2"),
        ("NSCLC, alectinib → lorlatinib; brain mets untreated", "line 2 Lorlatinib; treated True"),
        ("Metastatic NSCLC. Osimertinib. Now PD in liver.", "line 1 Osimertinib"),
        ("Myeloma. VRd, then ASCT. 1st relapse DPd. Teclistamab being arranged.", "line 2 Daratumumab"),
        ("MBC\nL1: THP\nL2: T-DXd", "line 1 Pertuzumab; line 2 Trastuzumab deruxtecan"),
        ("MCL, BR → R maint → acala (PD)", "line 2 Acalabrutinib"),
        ("CML, failed dasatinib (pleural effusions), on ponatinib", "line 2 Ponatinib"),
        ("NSCLC. Rheumatoid arthritis on methotrexate.", "takes Methotrexate; not had"),
        ("Stage III melanoma, adjuvant pembro, recurred on treatment. Ipi/nivo x2", "line 1 Ipilimumab"),
        ("Hx of breast ca 2009 (tamoxifen x5y), now newly diagnosed metastatic PDAC", "prior_lines 0"),
        ("Ovarian cancer. 2021 carbo/taxol. 2023 relapse: PLD. 2026 weekly taxol.", "prior_lines 3"),
        ("Breast cancer, TC x4", "had Docetaxel; had Cyclophosphamide"),
        ("Ovarian cancer, TC x6", "had Paclitaxel; had Carboplatin"),
        ("RCC, cabo then len/eve", "line 2 Lenvatinib; not Lenalidomide"),
        ("DLBCL, IPI 3, s/p R-CHOP", "prior_lines 1; not Ipilimumab"),
        ("AML relapsed after 7+3, on hydroxyurea", "prior_lines 1; had Hydroxyurea"),
        ("Stage III NSCLC. PET: avid 4R and 4L nodes. On 2L O2. No treatment so far.", "treated False"),
        ("B-ALL. Frontline: vincristine, pegaspargase, daunorubicin. Now relapsed.", "prior_lines 1"),
        ("AML, refractory to 7+3 and to salvage FLAG-Ida", "prior_lines 2"),
        ("Myeloma\nL1 VRd\nL2 DPd", "line 1 Bortezomib; line 2 Daratumumab"),
        (
            "Metastatic thyroid cancer\n2018 thyroidectomy\n2020 vandetanib → PD\n2026 new mets",
            "line 1 Vandetanib",
        ),
        ("Crohn's on adalimumab. We talked through upadacitinib.", "seeks Upadacitinib; not takes Upa"),
        ("PDAC dx 12/2026. He hasn't had Onivyde.", "never Liposomal irinotecan"),
        ("Metastatic colon cancer. Systemic therapy not yet begun.", "prior_lines 0"),
        (
            "NSCLC\nTherapy hx: pembrolizumab\nAlteration | Therapies\nMET exon 14 skipping | capmatinib",
            "seeks Capmatinib",
        ),
        ("MBC. We had a long conversation regarding eribulin.", "seeks Eribulin; not had"),
        ("NSCLC on osimertinib. On progression: amivantamab.", "prior_lines 1; seeks Amivantamab"),
        ("NSCLC. His wife is on pembrolizumab.", "not Pembrolizumab"),
        ("mPDAC; third-line candidate after FFX and GnP", "prior_lines 2"),
        ("CLL, Rai III", "not Radioactive"),
        ("SCLC\nPrior tarlatamab: No\nILD: N", "never Tarlatamab; lacks Interstitial lung disease"),
    ],
)
def test_the_treatment_history(check, text, expected):
    check(text, expected)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("breast cancer pT2 pN1a. Metastatic carcinoma in 2 of 14 lymph nodes", "stage early"),
        ("cT3N1M0", "stage early; metastatic False"),
        ("SCLC, untreated brain mets", "untreated Brain metastases; not treated False"),
        ("RCC, two brain metastases, not yet irradiated", "untreated Brain metastases"),
        ("NSCLC, brain MRI neg", "lacks Brain metastases"),
        ("colon cancer\nmetastatic: no", "metastatic False; not Brain"),
        ("Bladder cancer, ypT3a ypN2\nDistant metastasis: Not applicable", "stage early"),
        ("Melanoma with in-transit metastases, stage IIIC", "stage_number IIIC"),
        ("NSCLC, stage IIIB, now with malignant pleural effusion", "metastatic True"),
        ("Breast cancer. No symptoms to suggest brain mets.", "not has Brain"),
        ("HCC, BCLC C", "stage advanced"),
    ],
)
def test_the_extent(check, text, expected):
    check(text, expected)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "No pathogenic single nucleotide variants, indels, or copy number changes found in: IDH1, BRAF",
            "IDH1-; BRAF-; not +",
        ),
        ("HER2: 2+", "HER2 IHC = 2; not HER2+; not HER2-; not HER2 low; not HER2 amp"),
        ("HER2 IHC 2+, FISH pending", "not HER2+; not HER2-; not HER2 low; not HER2 amp"),
        ("HER2 2+ (FISH amplified)", "HER2 amplification+"),
        ("HER2 by IHC: Equivocal (2+). HER2 by FISH: Not amplified.", "HER2 low"),
        ("HER2 3+", "HER2+"),
        ("ERBB2 amplification - equivocal", "not HER2"),
        ("DETECTED\n  KRAS G12C\nNOT DETECTED\n  EGFR, ALK, ROS1", "KRAS G12C+; EGFR-; ROS1-"),
        ("BRAF V600E\nNot detected\nKRAS G12C\nDetected", "BRAF V600E-; KRAS G12C+"),
        ("ALK, ROS1 and RET could not be evaluated. BRAF V600E present.", "BRAF V600E+; not ALK; not RET"),
        ("Colon cancer; MMR not yet back; BRAF in process", "not BRAF; not MSI"),
        ("Mutations in TET2 and DNMT3A likely reflect clonal hematopoiesis.", "not TET2; not DNMT3A"),
        ("A variant of uncertain significance was found in BRCA2 (p.K3326*).", "not BRCA2"),
        ("The BRAF D594G and ERBB2 I655V variants are of uncertain significance.", "not +"),
        ("KRAS  G12C  34%  I\nATM  R337C  48%  III", "KRAS G12C+; not ATM"),
        ("FGFR2 fusion. Neg: IDH1, BRAF.", "FGFR2 fusion+; IDH1-; BRAF-"),
        ("KRAS exon 2, 3, 4 and NRAS: no mutations identified", "not +"),
        ("DLBCL, BCL6+. FISH: BCL6 not rearranged.", "BCL6+"),
        ("MDS; ASXL1, RUNX1, SRSF2 mutated", "ASXL1 mutation+; RUNX1 mutation+"),
        ("ALK+ NSCLC", "ALK fusion+"),
        (
            "MDS. Karyotype: complex, incl. +8 and -7",
            "Complex karyotype+; Trisomy 8+; 7q deletion or monosomy 7+",
        ),
        ("HER2 negative (score 1+)", "HER2 low"),
        ("loss of MLH1 and PMS2, HER2 negative", "PMS2 loss+; MSI-H/dMMR+; HER2-"),
        ("Microsatellite status - MSI-High\nTumor Mutational Burden - 48 Muts/Mb", "MSI-H/dMMR+"),
        ("NSCLC, adrenal mets. EGFR/ALK neg.", "EGFR-"),
        ("BCR::ABL1 (RT-PCR) negative", "BCR::ABL1 fusion-"),
        ("Finding    Therapies\nCDKN2A loss    none", "CDKN2A loss+"),
        ("Tier III (uncertain)  ERBB3 R1127H, ERCC2 A635V", "not +"),
        ("BRCA1 p.(Gln1756Profs*74)", "BRCA1 Q1756fs+"),
        ("breast IDC g3, TNBC", "Estrogen receptor-; HER2-"),
        ("EGFR mutation, ALK fusion, ROS1 fusion: not detected", "not +"),
        ("MET exon 14 skipping and RET fusions were not identified", "not +"),
        ("KRAS G12C, STK11 mut, EGFR: negative", "KRAS G12C+; STK11 mutation+"),
        ("NSCLC. Not detected - EGFR, ALK", "EGFR-; ALK-"),
        ("NSCLC. This panel covers EGFR and ALK. Low coverage regions: STK11 exon 3", "not +"),
        ("Other variants (significance unknown): NOTCH1 R1598H", "not +"),
        ("Intact expression of MLH1, MSH2, MSH6 and PMS2.", "MSI-H/dMMR-"),
        ("MLH1 (-), PMS2 (-), MSH2 (+), MSH6 (+)", "MLH1 loss+; MSH2-; MSI-H/dMMR+"),
        ("Estrogen and progesterone receptors are positive", "Estrogen receptor+; Progesterone receptor+"),
        ("Liver biopsy: ER 0%. The original tumor was ER+.", "Estrogen receptor-"),
        ("**KRAS:** wild type", "KRAS-"),
        ("NSCLC. Tissue exhausted before ALK. QNS: RET, NTRK", "not +"),
        ("NSCLC. NGS: KEAP1, SMARCA4", "KEAP1 mutation+; SMARCA4+"),
        ("NSCLC. Rebiopsy to look for MET amplification. Possible RET fusion.", "not +"),
        ("KRAS G12C, VUS x2 (ATM, NF1)", "KRAS G12C+; not ATM"),
        ("ATM R337C, NF1 M102V (both VUS)", "not +"),
        ("NSCLC. His son carries a BRCA2 mutation.", "not +"),
        ("looking for trials for patients with KRAS G12C", "KRAS G12C+"),
        ("Myeloma, t(4;14), 1q+", "1q gain+"),
    ],
)
def test_the_markers(check, text, expected):
    check(text, expected)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("44 Y / F", "age_years 44.0; sex FEMALE"),
        ("61yo G2P2", "age_years 61.0; sex FEMALE"),
        ("65 m", "age_years 65.0; sex MALE"),
        ("F 58", "age_years 58.0; sex FEMALE"),
        ("hi, my dad is 72 and has prostate cancer", "age_years 72.0; diagnosis Prostate cancer"),
        ("Crohn's, TB neg, on pred", "lacks Tuberculosis; takes Prednisone"),
        ("mCRPC, Testosterone <20", "Testosterone = 20; not had; not seeks"),
        ("IPF, FVC 68% pred", "FVC = 68; not Prednisone"),
        ("ECOG 0-1", "ecog 1"),
        ("ECOG 1 to 2", "ecog 2"),
        ("PS0/1", "ecog 1"),
        ("KPS 100", "ecog 0"),
        ("KPS 90", "ecog 1"),
        ("Lansky 70", "ecog 2"),
        ("She is very well (WHO 1).", "ecog 1"),
        ("creatinine: #DIV/0!\nplatelets: #REF!\nHgb: 9", "not Creatinine; not Platelets; Hemoglobin = 9"),
        ("PSA 18->34->61.2", "PSA = 61.2"),
        ("creatinine pending, Hgb 9", "not Creatinine; Hemoglobin = 9"),
        ("Right: Gleason 4+4=8. Left: Gleason 3+4=7.", "Gleason score = 8"),
        ("Male | 59 | PDAC", "age_years 59.0"),
        ("WBC  3.2 L  4.0-11.0\nHemoglobin  9.1 L  12-16", "White cells = 3.2; Hemoglobin = 9.1"),
        ("ECOG was 2 in hospital, now 1.", "ecog 1"),
        ("SLEDAI-2K 12, HIT-6 66", "SLEDAI = 12; HIT-6 = 66; not has"),
        ("Acct 99812 | Ph 555-0100 | Smith 4471902", "not =; not BCR"),
        ("Atopic dermatitis, failed NB-UVB. HBV immune. TB 0.9", "not Neuroblastoma; not has"),
        ("PSADT 3.1 months, pain 6/10", "PSA doubling time = 3.1; Pain score = 6"),
        ("Astrocytoma gr 2. Karyotype 46,XX", "not ="),
    ],
)
def test_the_person_and_the_values(check, text, expected):
    check(text, expected)


def test_an_equivocal_her2_is_warned_of(patient_of):
    [warning] = patient_of("breast cancer, HER2: 2+").warnings
    assert "equivocal" in warning


def test_the_31st_word_changes_nothing(facts):
    typed = "NSCLC EGFR L858R amivantamab."
    assert facts(typed + " The visit was pleasant and short." * 6) == facts(typed) >= {"seeks Amivantamab"}


def test_a_misspelt_cancer_gets_a_suggestion_and_a_warning(vocabulary):
    query = read_query("66M with metastatic pancreatc adenocarcinomma and diabetes. ECOG 1.", vocabulary)
    assert NO_CANCER in query.patient.warnings
    assert {one.replacement for one in query.suggestions} == {"pancreatic", "adenocarcinoma"}


@pytest.mark.parametrize("layout", ["```json\n{}\n```", "```\n{}\n```\n", "Here she is:\n~~~json\n{}\n~~~"])
def test_json_in_a_code_block_is_a_patient(vocabulary, layout):
    text = layout.format('{"diagnosis": {"name": "NSCLC"}, "never_had": [{"name": "docetaxel"}]}')
    patient = understand(text, vocabulary, NO_EDITS).patient
    assert ([one.name for one in patient.never_had], patient.warnings) == (["Docetaxel"], [])


@pytest.mark.parametrize("text", ['{"diagnosis": {"name": "NSCLC"},}', "Patient: {'age_years': 60}"])
def test_json_that_is_read_as_prose_is_warned_of(vocabulary, text):
    assert any("JSON" in warning for warning in understand(text, vocabulary, NO_EDITS).patient.warnings)
