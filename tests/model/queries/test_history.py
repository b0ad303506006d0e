"""What a chart's shorthand says was had, and what it does not."""

import pytest


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("62F NSCLC. PE: NAD, lungs clear.", "not embolism"),
        ("62F NSCLC. PMH: HTN, PE in 2019.", "has Pulmonary embolism"),
        ("HCC, on the waiting list for liver transplant", "not had"),
        ("HCC, on the liver transplant waiting list", "not had"),
        ("ESRD on hemodialysis", "had Dialysis"),
        ("Mr. K is a 74-year-old with prostate cancer, RP 2017", "had Prostatectomy"),
        ("Myeloma. Acyclovir ppx.", "takes Acyclovir; not seeks"),
        ("NSCLC, brain mets s/p SRS, progressing on latest MRI.", "active Brain metastases"),
        ("NSCLC, brain mets s/p SRS, not progressing on latest MRI.", "not active"),
        ("NSCLC, brain metastases causing headaches and seizures", "symptomatic Brain metastases"),
        ("NSCLC, brain metastases causing no headaches", "not symptomatic"),
        ("Melanoma with brain mets 2025. BRAF V600K. SRS x3.", "treated Brain metastases"),
        ("Melanoma with brain mets. SRS is planned.", "not treated Brain"),
        ("Melanoma with brain mets. SRS x1 to the spine.", "not treated Brain"),
        ("HCV cirrhosis (SVR 2019), HCC", "past Hepatitis C; not past Cirrhosis"),
        ("HCV without SVR, HCC", "not past"),
        ("HCC. HBsAg positive, HBV DNA 200,000 IU/mL", "active Hepatitis B"),
        ("HCC. HBsAg positive, HBV DNA <20 IU/mL", "not active"),
        (
            "T3N2M0 gastric cancer, treated with perioperative FLOT in 2025. CT now shows peritoneal "
            "disease. He has not had any palliative chemotherapy.",
            "metastatic True; treated False; not never",
        ),
        ("Stage IIIC ovarian cancer with peritoneal carcinomatosis", "stage_number IIIC"),
        (
            "Colon cancer, liver mets. FOLFOXIRI/bev x8, recurrence in lungs, FOLFIRI/bev, PD, Lonsurf, PD.",
            "prior_lines 3",
        ),
        ("Ovarian cancer. Progressed 4 months after last platinum.", "Platinum resistance+"),
        ("Ovarian cancer. Progressed 14 months after last platinum.", "not resistance"),
    ],
)
def test_the_history(check, text, expected):
    check(text, expected)


def test_a_drug_between_a_grade_and_its_harm_was_had(patient_of):
    patient = patient_of("Colon cancer. Grade 2 oxaliplatin neuropathy.")
    assert [one.grade for one in patient.findings] == [2]
    assert [one.name for one in patient.therapies] == ["Oxaliplatin"]


@pytest.mark.parametrize(
    ("criterion", "chart", "verdict"),
    [
        ("Refractory to lenalidomide", "Myeloma. Lenalidomide stopped for rash; relapsed later.", "unknown"),
        ("Refractory to lenalidomide", "Myeloma. Lenalidomide stopped for progression.", "passes"),
        ("Platinum-resistant ovarian cancer", "HGSOC. Progressed 4 months after last platinum.", "passes"),
        ("No active CNS leukemia", "AML. LP negative for CNS disease.", "passes"),
    ],
)
def test_the_history_decides_a_criterion(checker_of, criterion, chart, verdict):
    [item] = checker_of(chart).check(f"Inclusion Criteria:\n- {criterion}").items
    assert item.verdict == verdict


def test_a_suspected_cancer_is_left_out_with_a_warning(patient_of):
    patient = patient_of("70M CLL, PET concerning for Richter transformation")
    [warning] = patient.warnings
    assert not patient.findings
    assert "only suspects Richter transformation" in warning
