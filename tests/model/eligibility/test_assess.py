import pytest

from trialsift.model import tags


@pytest.mark.parametrize(
    ("drug", "inclusion", "exclusion"),
    [
        ("teclistamab", "", "Has had a bispecific antibody"),
        ("sotorasib", "", "- Prior KRAS G12C inhibitor\n- Hypersensitivity to sotorasib"),
        ("osimertinib", "", "Any prior treatment with osimertinib, or chemotherapy within 3 weeks"),
        ("osimertinib", "", "Chemotherapy within 3 weeks or any prior osimertinib"),
        ("docetaxel", "", "Prior docetaxel (except as adjuvant therapy over 12 months ago)"),
        ("docetaxel", "", "Prior docetaxel (hormones are allowed)"),
        ("olaparib", "No breastfeeding for 7 months after the last dose of olaparib", "Prior olaparib"),
        ("docetaxel", "PRIOR CONCURRENT THERAPY:\n- No prior docetaxel", ""),
    ],
)
def test_a_bar_on_the_patients_drug_conflicts(conflicts, drug, inclusion, exclusion):
    found = conflicts(f"metastatic cancer after {drug}", inclusion=inclusion, exclusion=exclusion)
    assert [conflict.fact for conflict in found] == [f"had {drug}"]


@pytest.mark.parametrize(
    ("drug", "inclusion", "exclusion"),
    [
        ("docetaxel", "", "Chemotherapy, immunotherapy, or surgery within 3 weeks"),
        ("docetaxel", "", "Any chemotherapy or radiotherapy (except for pain) within 3 weeks"),
        ("docetaxel", "", "Treatment within these times:\n- one chemotherapy cycle"),
        ("docetaxel", "", "Prior mitoxantrone chemotherapy"),
        ("docetaxel", "", "Any contra-indication to chemotherapy"),
        ("docetaxel", "No menses for a year in the absence of chemotherapy", ""),
        ("docetaxel", "Cohort B: no prior chemotherapy", ""),
        ("trastuzumab", "", "Nursing mothers are excluded because the drug is a HER2 antibody"),
        ("pembrolizumab", "", "4 weeks or less since any immunotherapy"),
        ("lorlatinib", "Progressed on an ALK inhibitor", "Prior tyrosine kinase inhibitor"),
        ("lorlatinib", "- EXP-1: ALK inhibitor-naive\n- EXP-2: progressed on an ALK inhibitor", ""),
        ("ruxolitinib", "Patients must not be candidates for a JAK inhibitor", ""),
        ("ruxolitinib", "", "Prior ruxolitinib, if given at a high dose"),
        ("ruxolitinib", "", "Has had the combination of ruxolitinib and enasidenib"),
        ("selpercatinib", "", "A second driver in the tumor that may cause resistance to selpercatinib"),
        ("temozolomide", "", "Any prior systemic therapy (other than steroids) within 1 month"),
        ("olaparib", "", "Prior treatment with both a PARP inhibitor and nivolumab"),
        ("carboplatin", "A platinum-free interval under a year", ""),
        ("trametinib", "", "Prior MEK inhibitor (phase 2 only)"),
        ("crizotinib", "", "Prior ALK inhibitor other than crizotinib"),
        (
            "pembrolizumab",
            "Those given no more than 1 cycle of pembrolizumab are eligible",
            "Prior anti-PD-1",
        ),
        ("ibrutinib", "Relapsed and MEKi treatment naive", ""),
        ("nivolumab", "A patient may be treatment naive", ""),
        ("nivolumab", "Treatment naive to MEK inhibitors", ""),
    ],
)
def test_a_washout_a_permission_or_one_cohorts_rule_does_not(conflicts, drug, inclusion, exclusion):
    assert conflicts(f"cancer after {drug}", inclusion=inclusion, exclusion=exclusion) == []


@pytest.mark.parametrize(
    ("field", "text"),
    [
        ("title", "Pre- and post-change teclistamab"),
        ("title", "Surgery followed by teclistamab"),
        ("inclusion", "No sperm donation for 3 months after teclistamab"),
    ],
)
def test_a_date_or_a_sequence_asks_for_no_prior_drug(annotate, field, text):
    assert not [tag for tag in annotate(**{field: text}).tags.split() if tag[0] == tags.PRIOR]


@pytest.mark.parametrize(
    ("query", "inclusion", "has_conflict"),
    [
        ("MSS colon cancer", "MSI-H tumor", True),
        ("MSS colon cancer", "Those with MSI-H tumors must also have had immunotherapy", False),
        ("KRAS G12D", "RAS wild-type tumor", True),
        ("KRAS G12D", "Cetuximab is required for patients with RAS wild-type tumors", False),
        ("KRAS G12D", "Progression on cetuximab in patients who have RAS wild-type tumors", False),
        ("BRAF V600E", "Patients with BRAF mutations are not eligible for this study", True),
        ("BRAF V600E", "- Cohort 1: BRAF wild-type\n- Cohort 2: BRAF V600E", False),
        ("EGFR L858R", "- EGFR wild-type\n- Patients with an EGFR mutation must have had osimertinib", False),
        ("EGFR amplification", "No prior cetuximab or other therapy that targets the EGFR pathway", False),
        ("ALK negative", "No EGFR mutation, EGFR T790M, ALK fusion, and BRAF V600E", False),
        ("HCC, cirrhosis", "Participants without cirrhosis require a biopsy", False),
    ],
)
def test_a_rule_for_some_patients_asks_nothing_of_the_others(conflicts, query, inclusion, has_conflict):
    assert bool(conflicts(query, inclusion=inclusion)) == has_conflict


def test_with_or_without_a_drug_leaves_the_marker_required(annotate):
    found = annotate(title="Irinotecan with or without a pill in BRAF mutant cancer").tags.split()
    assert "r<gene:BRAF" in found
    assert "r<gene:BRAF~negative" not in found


def test_a_bar_on_the_severe_form_conflicts_only_with_that(conflicts):
    exclusion = "Uncontrolled hypertension"
    assert conflicts("melanoma, hypertension", exclusion=exclusion) == []
    [conflict] = conflicts("melanoma, uncontrolled hypertension", exclusion=exclusion)
    assert conflict.reason == "Excludes uncontrolled hypertension"


def test_a_resistance_mutation_fits_a_trial_of_the_fusion(conflicts):
    title = "ALK fusion-positive cancer"
    assert conflicts("ALK G1202R after alectinib", title=title) == []
    assert [one.reason for one in conflicts("ALK F1174L", title=title)] == ["Needs ALK fusion"]


def test_nonacute_does_not_ask_for_the_acute_disease(conflicts):
    name = "acute promyelocytic leukemia"
    assert conflicts(name, inclusion="AML of the nonacute promyelocytic leukemia kind", exclusion=name)


@pytest.mark.parametrize(
    ("query", "fields", "has_conflict"),
    [
        ("recurrent glioblastoma", {"title": "Newly diagnosed glioblastoma"}, True),
        ("newly diagnosed glioblastoma", {"title": "Recurrent glioblastoma"}, True),
        ("recurrent cervical cancer", {"title": "First-line care of recurrent or metastatic cancer"}, False),
        (
            "newly diagnosed AML",
            {"inclusion": "- Part 1: relapsed AML\n- Part 2: newly diagnosed AML"},
            False,
        ),
    ],
)
def test_the_line_of_treatment(conflicts, query, fields, has_conflict):
    assert bool(conflicts(query, **fields)) == has_conflict


def test_a_barred_regimen_does_not_bar_each_of_its_drugs(conflicts):
    bar = {"conditions": ["Lymphoma"], "exclusion": "Prior treatment with R-GemOx"}
    assert conflicts("lymphoma after rituximab", **bar) == []
    assert [one.reason for one in conflicts("lymphoma after R-GemOx", **bar)] == ["Excludes prior R-GemOx"]


@pytest.mark.parametrize(
    ("query", "exclusion", "has_conflict"),
    [
        ("EGFR L858R", "EGFR mutations other than exon 19 deletion or L858R", False),
        ("EGFR G719S", "EGFR mutations other than exon 19 deletion or L858R", True),
        ("BRAF V600E", "Any BRAF mutation except V600", False),
        ("BRAF V600E", "Any BRAF mutation except V600K", True),
        ("KRAS G12D", "RAS mutations, apart from KRAS G12D", False),
        ("KRAS G12D", "RAS mutations, apart from KRAS mutations", False),
        ("EGFR L858R", "EGFR mutation, unless progressed on a TKI", False),
        ("EGFR L858R", "Known driver mutations (e.g., EGFR, ALK)", True),
        ("ROS1 fusion", "Targetable alterations such as ALK or ROS1", True),
        ("EGFR L858R", "Unknown EGFR status", False),
        ("EGFR L858R", "Uncommon EGFR mutations", False),
        ("HCC, hepatitis C", "Co-infection of HBV and HCV", False),
        ("melanoma, brain metastases", "Headache calls for a scan to exclude brain metastases", False),
        ("cancer after docetaxel", "A second cancer treated with chemotherapy in the past 2 years", False),
        ("cancer after venetoclax", "Effects of venetoclax on a fetus are not known", False),
        ("ALK fusion", "EGFR or ALK mutations", True),
        ("melanoma, brain metastases", "Brain metastases, unless treated", False),
        ("melanoma, untreated brain metastases", "Brain metastases, unless treated", True),
        ("cancer after osimertinib", "Prior chemotherapy or targeted therapy", True),
        ("cancer after docetaxel", "Prior targeted therapy", False),
        ("cancer after osimertinib", "Targeted therapy within 2 weeks", False),
        ("cancer after docetaxel", "Unwilling to stop treatment with chemotherapy", False),
        ("cancer after crizotinib", "- Prior MET inhibitor\n- Crizotinib within 3 months", False),
        (
            "cancer after pemigatinib",
            "- These, within the stated time:\n  - Surgery within 4 weeks\n  - Prior FGFR inhibitor",
            True,
        ),
    ],
)
def test_a_bar_and_its_exceptions(conflicts, query, exclusion, has_conflict):
    assert bool(conflicts(query, exclusion=exclusion)) == has_conflict


@pytest.mark.parametrize(
    ("query", "inclusion", "has_conflict"),
    [
        ("ROS1 fusion", "Must NOT be positive for EGFR L858R, or ALK or ROS1 rearrangement", True),
        ("EGFR L858R", "Absence of tumor activating EGFR mutations", True),
        ("rectal cancer", "Rectal cancer, and all other types are excluded", False),
        ("KRAS wild-type", "RAS-mutant tumor", True),
        ("KRAS wild-type, NRAS Q61K", "RAS-mutant tumor", False),
        ("KRAS G12R", "Everyone (unless otherwise noted):\n- RAS mutation", False),
        ("KRAS G12R", "Everyone (except in the run-in):\n- RAS mutation", False),
        ("AML unfit for intensive chemotherapy", "AML, eligible to receive intensive chemotherapy", True),
        ("AML unfit for intensive chemotherapy", "AML, not a candidate for intensive induction", False),
        ("AML fit for intensive chemotherapy", "AML, ineligible for intensive induction", True),
    ],
)
def test_what_the_criteria_ask_for(conflicts, query, inclusion, has_conflict):
    assert bool(conflicts(query, inclusion=inclusion)) == has_conflict


@pytest.mark.parametrize(
    ("query", "fields", "has_conflict"),
    [
        ("colon cancer", {"exclusion": "Colorectal cancer"}, True),
        ("colon cancer", {"inclusion": "Solid tumor other than colorectal cancer with BRAF V600E"}, True),
        ("colon cancer", {"inclusion": "Colorectal cancer", "exclusion": "Another GI cancer"}, False),
        ("DLBCL", {"conditions": ["Cancer"], "exclusion": "Lymphoma other than DLBCL"}, False),
        ("colon cancer", {"exclusion": "Another cancer"}, False),
        ("lung adenocarcinoma", {"exclusion": "NSCLC patients with a driver"}, False),
        ("cholangiocarcinoma", {"title": "Solid tumors (excluding cholangiocarcinoma)"}, True),
        ("AML", {"conditions": ["Advanced cancer"], "inclusion": "Solid tumor"}, True),
        ("AML", {"conditions": ["Advanced cancer"], "inclusion": "Solid tumor or leukemia"}, False),
        ("SCLC", {"conditions": ["Lung cancer"], "inclusion": "Confirmed NSCLC"}, True),
        ("SCLC", {"conditions": ["Lung cancer"], "inclusion": "NSCLC or SCLC"}, False),
        ("squamous NSCLC", {"conditions": ["NSCLC"], "inclusion": "Lung adenocarcinoma"}, True),
        ("squamous NSCLC", {"conditions": ["NSCLC"], "inclusion": "Squamous or non-squamous NSCLC"}, False),
        ("squamous NSCLC", {"conditions": ["NSCLC"], "inclusion": "Squamous and non-squamous NSCLC"}, False),
        (
            "lung adenocarcinoma",
            {"conditions": ["NSCLC"], "title": "In non-squamous or squamous NSCLC"},
            False,
        ),
        ("mCRPC", {"conditions": ["Prostate cancer"], "title": "Hormone-sensitive prostate cancer"}, True),
    ],
)
def test_a_barred_supertype_or_an_opposite_subtype(conflicts, query, fields, has_conflict):
    assert bool(conflicts(query, **fields)) == has_conflict


@pytest.mark.parametrize(
    ("fields", "is_asked_for"),
    [
        ({"title": "Exercise after CAR-T", "inclusion": "Scheduled to receive CAR-T"}, False),
        ({"title": "Epcoritamab before and after CAR-T"}, False),
        ({"inclusion": "Meets the standards for receiving CAR-T"}, False),
        ({"title": "Epcoritamab after CAR-T"}, True),
        ({"inclusion": "Previously treated with both a BTK inhibitor and CAR-T"}, True),
    ],
)
def test_a_drug_that_is_still_to_come_is_not_prior(annotate, fields, is_asked_for):
    assert ("p:drug:car-t" in annotate(**fields).tags.split()) == is_asked_for
