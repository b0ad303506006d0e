"""One criterion against one patient. `+` opens an inclusion and `-` an exclusion."""

import pytest

HEADINGS = {"+": "Inclusion Criteria:", "-": "Exclusion Criteria:"}
FAILED = "metastatic NSCLC, progressed on first-line carboplatin and pembrolizumab"
UNTREATED = "newly diagnosed metastatic NSCLC, no prior therapy"

CASES = {
    "treatment": [
        ("-Any earlier regimen containing docetaxel", "mCRPC after docetaxel", "fails"),
        ("+Prior therapy: no prior chemotherapy", UNTREATED, "passes"),
        ("+Prior therapy: no prior chemotherapy", FAILED, "fails"),
        ("+No prior chemotherapy is permitted", FAILED, "fails"),
        ("+No more than one prior cycle of chemotherapy", FAILED, "fails"),
        ("+No more than one prior cycle of chemotherapy", UNTREATED, "unknown"),
        ("+No prior systemic therapy. One cycle of therapy is allowed.", FAILED, "fails"),
        ("+Up to 2 prior lines of therapy are allowed", "NSCLC after 3 lines of therapy", "fails"),
        ("+Up to two prior regimens, including vaccines", FAILED, "unknown"),
        ("+Second- or third-line NSCLC", FAILED, "passes"),
        ("+Must be ineligible for cisplatin", "bladder cancer, fit for cisplatin", "fails"),
        ("+Must have had at least 6 months of carboplatin", UNTREATED, "fails"),
        ("+Prior therapy:\n  - Must have received platinum\n  - No prior PD-1 inhibitor", FAILED, "fails"),
        ("+Must meet all of these to be eligible:\n  - Prior docetaxel is required", FAILED, "fails"),
        ("-Pembrolizumab at any time during the study", FAILED, "unknown"),
        ("-History of allergic reactions attributed to compounds like carboplatin", FAILED, "unknown"),
        ("-Infliximab within 60 days", "ulcerative colitis, currently on infliximab", "unknown"),
        ("+Must have received both carboplatin and pembrolizumab", FAILED, "passes"),
        (
            "-Prior antibody-drug conjugate containing a topoisomerase I inhibitor",
            "MBC after T-DM1",
            "unknown",
        ),
        ("-Treatment with warfarin", "CLL, takes warfarin", "fails"),
        ("-Treatment with warfarin", "CLL, warfarin stopped in 2023", "passes"),
        ("+No prior systemic therapy. One cycle of therapy is allowed.", "NSCLC, 2 prior lines", "fails"),
        ("-Treatment with warfarin", "CLL, switched from warfarin to apixaban", "passes"),
        ("-Prior chemotherapy (except as noted), or fulvestrant", "MBC after fulvestrant", "fails"),
        ("-Has received prior gene therapy", FAILED, "unknown"),
        (
            "-Another malignancy that is progressing or has required active treatment within 3 years",
            FAILED,
            "unknown",
        ),
        (
            "-Autoimmune disease that required systemic therapy (e.g. steroids)",
            "glioma, on prednisone",
            "unknown",
        ),
        ("+No prior non-cytotoxic chemotherapy", UNTREATED, "unknown"),
        ("+Prior therapy: Biologic therapy: Not specified", UNTREATED, "unknown"),
        ("+No more than 1 other chemotherapy regimen", "NSCLC after 2 lines of chemotherapy", "unknown"),
        ("+Progression on therapy before the first dose of osimertinib", FAILED, "passes"),
        ("+At least one untreated target lesion", FAILED, "unknown"),
        ("+Eligible for transplant", "myeloma, not a transplant candidate", "fails"),
        ("-Major surgery", "sarcoma s/p nephrectomy", "unknown"),
    ],
    "stage": [
        ("-Stage 4 breast cancer", "breast cancer with bone metastases", "fails"),
        ("-Stage 4 or 5 chronic kidney disease", "stage IV NSCLC", "unknown"),
        ("-Non-advanced thyroid cancer", "metastatic thyroid cancer", "passes"),
        (
            "+Castration-resistant prostate cancer",
            "newly diagnosed prostate cancer, no prior therapy",
            "fails",
        ),
        ("+Low-grade serous ovarian cancer", "high-grade serous ovarian cancer", "fails"),
        ("+Non-clear cell renal cell carcinoma (RCC)", "clear cell renal cell carcinoma", "fails"),
        ("+Stage IIB and IIIA NSCLC", "stage IIA NSCLC", "fails"),
        ("+Relapsed or refractory disease", UNTREATED, "fails"),
    ],
    "markers": [
        ("+PD-L1 TPS ≥ 25%", "NSCLC PD-L1 TPS 5%", "fails"),
        ("+PD-L1 TPS ≥ 25%", "NSCLC PD-L1 TPS 60%", "passes"),
        ("+No ALK fusion. ALK testing is not required.", "NSCLC, EML4-ALK fusion", "fails"),
        ("+KRAS mutation other than G12C", "NSCLC KRAS G12C", "fails"),
        ("+KRAS mutation other than G12C", "NSCLC KRAS G12D", "passes"),
        ("+EGFR mutation (excluding exon 20 insertions)", "NSCLC EGFR exon 20 insertion", "fails"),
        ("+EGFR mutation, except those listed in the protocol", "NSCLC EGFR L858R", "unknown"),
        ("+HR-positive (ER and/or PR), HER2-negative breast cancer", "ER+ PR+ HER2- breast cancer", "passes"),
        ("-Known ABL1 T315I or T315A mutation", "CML with T315I", "fails"),
        ("+HER2-negative (defined as HER2 IHC 1+ or 2+)", "HER2-positive breast cancer", "fails"),
    ],
    "limits": [
        ("+3. Hemoglobin at least 10 gram per decilitre", "Hb 112 g/L", "passes"),
        ("+LVEF ≤ 0.40 by echocardiography", "heart failure, LVEF 28%", "passes"),
        ("+Platelets > 50,000/µL", "platelets 112 /uL", "passes"),
        ("+Gleason score ≤ 3+4", "prostate cancer, Gleason 6", "unknown"),
        ("+Gleason grade ≥ 8", "prostate cancer, Gleason 7", "fails"),
        ("-Peripheral ANC < 1000/mm^3 (see Appendix A)", "ANC 0.4", "fails"),
        ("-QTc > 470 milliseconds (if known)", "QTc 490 ms", "fails"),
        ("+Life expectancy of at least 3 months", "life expectancy 6 weeks", "fails"),
        ("+Absence of pleural effusion greater than 500 ml", "pleural effusion 100 ml", "unknown"),
        ("+Hemoglobin ≥ 8.0", "Hgb 10.2", "passes"),
        ("+Creatinine ≤ 1.5 mg/dL", "creatinine 1,85 mg/dL", "fails"),
        ("+Bilirubin ≤ 1.5 mg/dL", "bilirubin 0,850 mg/dL", "passes"),
        ("+ALT ≤ 2.5 x ULN (≤ 5 x ULN with liver metastases)", "ALT 4 x ULN, liver metastases", "passes"),
        ("+ALT ≤ 2.5 x ULN (≤ 5 x ULN with liver metastases)", "ALT 4 x ULN, no liver metastases", "fails"),
        ("+ALT ≤ 2.5 x ULN (≤ 5 x ULN with liver metastases)", "ALT 4 x ULN", "unknown"),
        ("+ECOG status =2", "ECOG 1", "unknown"),
        ("+Patients with LVEF > 40%: NT-proBNP ≥ 700 pg/mL", "heart failure, LVEF 28%", "passes"),
        ("+ECOG PS 0/1", "ECOG 1", "passes"),
        ("-Renal insufficiency (creatinine clearance < 30 mL/min)", "CKD, CrCl 45 mL/min", "passes"),
        ("-Renal dysfunction with GFR (MDRD) < 60 ml/min", "GFR 48 ml/min", "fails"),
        ("+Stable weight (variation of less than 5 kg)", "weight 113 kg", "unknown"),
        ("-Grade ≥ 2 peripheral neuropathy", "myeloma, grade 3 peripheral neuropathy", "fails"),
    ],
    "illnesses": [
        ("+Negative test results for HIV", "lymphoma, HIV positive", "fails"),
        ("-Positive for hepatitis B", "lymphoma, hepatitis B", "fails"),
        ("-Brain metastases that are untreated", "NSCLC, treated stable brain mets", "passes"),
        ("-Non-controlled brain metastases", "NSCLC, treated stable brain mets", "passes"),
        ("+Resected NSCLC with negative margins", "stage IIB NSCLC s/p lobectomy", "unknown"),
        ("-Current diagnosis of asthma", "COPD and asthma", "fails"),
        ("-Autoimmune disease, with these exceptions:\n  - vitiligo", "melanoma, lupus", "fails"),
        ("-Autoimmune disease, with these exceptions:\n  - vitiligo", "melanoma, vitiligo", "unknown"),
        ("-Known hepatitis B or C", "lymphoma, hepatitis C", "fails"),
        (
            "-Second malignancy within 5 years",
            "sarcoma. History of colon cancer, resected 2 years ago",
            "fails",
        ),
        (
            "-Significant heart disease:\n  - myocardial infarction within 6 months",
            "NSCLC, MI 2 months ago",
            "fails",
        ),
        ("-Respiratory disease", "heart failure with shortness of breath", "unknown"),
    ],
    "what no longer holds, or never did": [
        ("+Hemoglobin ≥ 8 g/dL", "AML. Hgb 9.1. Transfuse for Hgb <7.", "passes"),
        ("+ANC ≥ 1.5 x 10^9/L", "breast cancer. ANC 2.4. Hold chemo for ANC <1.0.", "passes"),
        ("-Current use of warfarin", "CLL. Meds: apixaban. Warfarin discontinued.", "passes"),
        ("-Pregnant", "38F breast cancer, last pregnancy 2019", "unknown"),
        ("-Breastfeeding", "32F breast cancer, stopped breastfeeding last month", "unknown"),
        ("-Atezolizumab within the past 6 months", "HCC. Atezo/bev since 3/2021, then PD.", "unknown"),
        (
            "+No more than 1 prior line of therapy",
            "ovarian cancer. Carbo/taxol x6 in 2023. Remote DCIS 2008, tamoxifen for 5 years.",
            "unknown",
        ),
    ],
}


@pytest.mark.parametrize(
    ("criterion", "patient", "verdict"), [one for kind in CASES.values() for one in kind]
)
def test_a_criterion_gives_its_verdict(checker_of, criterion, patient, verdict):
    tally = checker_of(patient).check(f"{HEADINGS[criterion[0]]}\n- {criterion[1:]}").checklist
    assert (
        "fails" if tally.fails else "unknown" if tally.unknown or not tally.passes else "passes"
    ) == verdict


@pytest.mark.parametrize(
    "title",
    [
        "Two Adagrasib Dosing Regimens in NSCLC",
        "Docetaxel for Treatment of Relapsed or Refractory NSCLC",
    ],
)
def test_a_title_does_not_ask_for_the_drug_that_it_gives(conflicts, title):
    assert conflicts(FAILED, title=title) == []


def test_a_title_holds_for_all_though_it_says_for_patients_with(conflicts):
    [conflict] = conflicts("stage I breast cancer", title="A Pill for Patients With Metastatic Breast Cancer")
    assert conflict.reason == "Is for metastatic disease"


@pytest.mark.parametrize(("condition", "reasons"), [("Hypertension", ["Excludes cancer"]), ("Melanoma", [])])
def test_a_bar_on_cancer_means_another_one_only_in_a_cancer_trial(conflicts, condition, reasons):
    found = conflicts("melanoma, hypertension", conditions=[condition], exclusion="History of cancer")
    assert [one.reason for one in found] == reasons


def test_a_limit_of_no_known_measure_is_not_checked(checker_of):
    [item] = checker_of("NSCLC").check("At least 3 separate tests").items
    assert item.reason.startswith("Not checked")


def test_a_line_that_rules_miss_is_found_from_the_whole_trial(conflicts):
    found = conflicts(
        UNTREATED,
        title="A Phase 1 Dose-Escalation Study in Refractory Advanced Solid Tumors",
        inclusion="- Solid tumor that has progressed on standard therapy, or for which none exists",
    )
    assert [one.fact for one in found if one.id == "treated"]


def test_a_duty_after_a_bar_that_is_worded_as_a_permission_is_read(checker_of, caplog):
    criterion = "No patient with lymphoma is eligible and patients must sign"
    assert checker_of(FAILED).check(f"Inclusion Criteria:\n- {criterion}").items
    assert not caplog.text


def test_a_fault_in_the_reader_leaves_the_criteria_unknown_and_is_logged(checker_of, monkeypatch, caplog):
    monkeypatch.setattr("trialsift.model.eligibility.statements.clauses_of", lambda *_, **__: [][0])
    tally = checker_of(FAILED).check("Inclusion Criteria:\n- NSCLC\n- No prior carboplatin").checklist
    assert (tally.passes, tally.fails, tally.unknown) == (0, 0, 2)
    assert "left every criterion" in caplog.text
