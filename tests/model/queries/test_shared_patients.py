"""The charts and notes in ../shared/patients."""

import json

import pytest

from trialsift.expander.request import SearchRequest
from trialsift.model.queries import read_query
from trialsift.model.trial import Trial

CHARTS = {
    "P02": "diagnosis Lung adenocarcinoma; stage_number IV; KRAS G12C+; STK11 loss+; KEAP1 mutation+; "
    "PD-L1+; EGFR-; ALK-; ROS1-; BRAF-; line 1 Carboplatin; line 1 Pemetrexed; line 1 "
    "Pembrolizumab; line 2 Docetaxel; line 2 Ramucirumab; lacks Brain metastases; has Rheumatoid "
    "arthritis; not Breast",
    "P04": "diagnosis Invasive ductal carcinoma; Estrogen receptor+; HER2 low; ESR1 D538G+; PIK3CA "
    "H1047R+; BRCA-; had Doxorubicin; had Anastrozole; line 1 Palbociclib; line 2 Alpelisib; has "
    "Type 2 diabetes",
    "P06": "diagnosis Breast cancer; HER2+; Estrogen receptor-; line 1 Pertuzumab; line 3 Trastuzumab "
    "deruxtecan; active Brain metastases; has Interstitial lung disease",
    "P08": "diagnosis Rectal cancer; stage early; MSI-H/dMMR+; MSH2 loss+; MSH6 loss+; "
    "treated False; not had",
    "P10": "diagnosis Pancreatic ductal adenocarcinoma; metastatic True; KRAS G12D+; BRCA-; MSI-H/dMMR-;"
    " not MET; line 1 Oxaliplatin; line 2 Nab-paclitaxel; has Peripheral neuropathy",
    "P12": "diagnosis Cutaneous melanoma; NRAS Q61R+; BRAF-; line 1 Ipilimumab; line 1 Nivolumab; "
    "has Colitis",
    "P14": "diagnosis Gastrointestinal stromal tumor; KIT exon 11+; KIT D820Y+; line 3 Regorafenib",
    "P16": "diagnosis Intrahepatic cholangiocarcinoma; FGFR2::BICC1 fusion+; CDKN2A loss+; IDH1-; BRAF-;"
    " KRAS-; MSI-H/dMMR-; line 1 Durvalumab",
    "P18": "diagnosis Acute myeloid leukemia; FLT3 ITD+; NPM1 mutation+; IDH-; TP53-; line 1 "
    "Midostaurin; had Allogeneic stem cell transplant",
    "P20": "diagnosis Activated B-cell DLBCL; CD19+; CD30-; MYC fusion-; line 1 Vincristine; line 2 "
    "Ifosfamide; line 3 Axicabtagene ciloleucel; has Hepatitis B; Platelets = 68",
    "P22": "diagnosis Carcinoma of parotid gland; ETV6::NTRK3 fusion+; NTRK3 G623R+; line 1 Larotrectinib",
    "P24": "diagnosis Crohn disease; takes Infliximab; takes Adalimumab; takes Prednisone; never Vedolizumab",
}
NOTES = {
    "alphabetical-ngs": "KRAS G12C+; APC R1450*+; TP53 R175H+; line 2 Irinotecan",
    "long-with-ngs": "EGFR L858R+; EGFR C797S+; MET amplification+; line 1 Osimertinib; "
    "line 2 Amivantamab; seeks "
    "Docetaxel; treated Brain metastases; ecog 1",
    "medication-list": "line 1 Osimertinib; takes Oxycodone; not had Metformin",
    "negatives-first": "KRAS G12C+; ALK-; ROS1-; had Pemetrexed",
    "negatives-prose": "KRAS G12C+; EGFR-; HER2-; had Pembrolizumab",
}


def rows(shared, name):
    return [json.loads(line) for line in (shared / "patients" / name).read_text("utf-8").splitlines()]


@pytest.fixture(scope="module")
def misread(shared):
    def cases(check):
        found = [case for case in rows(shared, "misread.jsonl") if case["check"] == check]
        assert found
        return found

    return cases


def trial_of(nct_id, fields):
    return Trial(nct_id, status="RECRUITING", **fields)


@pytest.mark.parametrize("name", CHARTS)
def test_a_chart(shared, check, patient_of, vocabulary, name):
    [chart] = [one for one in rows(shared, "charts.jsonl") if one["id"].startswith(name)]
    patient, facts = patient_of(chart["text"]), chart["facts"]
    check(chart["text"], CHARTS[name])
    assert (patient.age_years, patient.sex[0], patient.ecog) == (facts["age"], facts["sex"], facts["ecog"])
    # Lines are counted for an advanced or a blood cancer.
    if patient.stage == "advanced" or patient.relapsed:
        assert patient.prior_lines == facts["lines"]
    barred = {name.readings[0] for name in map(vocabulary.lookup, facts.get("not_drugs", [])) if name}
    assert barred.isdisjoint(one.id for one in (*patient.therapies, *patient.medications))


@pytest.mark.parametrize("name", NOTES)
def test_a_note(shared, check, name):
    check((shared / f"patients/notes/note-{name}.txt").read_text("utf-8"), NOTES[name])


def test_misread_concepts(misread, vocabulary):
    def is_like(concept, wanted):
        return all(
            value in concept.name.lower() if field == "name" else getattr(concept, field) == value
            for field, value in wanted.items()
        )

    for case in misread("concepts"):
        concepts = read_query(case["query"], vocabulary).concepts
        found = [one for one in case["must"] + case["must_not"] if any(is_like(c, one) for c in concepts)]
        assert found == case["must"], case["kind"]


def test_misread_patients(misread, patient_of):
    for case in misread("patient"):
        patient = patient_of(case["query"])
        assert {field: getattr(patient, field) for field in case["expected"]} == case["expected"]


@pytest.mark.parametrize(
    "kind",
    [
        "its own exon",
        "a histone change",
        "splice donor",
        "X123_splice",
        "after 'if'",
        "a basket",
    ],
)
def test_misread_conflicts(misread, conflicts, kind):
    [case] = [one for one in misread("conflict") if kind in one["kind"]]
    assert bool(conflicts(case["query"], **case["trial"])) == case["conflict"]


def test_misread_searches(misread, load_trials):
    [order], [other], [accepted] = map(misread, ("order", "other", "accepted"))
    lung = {"title": "A Drug for Lung Cancer", "conditions": ["Non-small Cell Lung Cancer"]}
    fields = {"first": order["first"], "second": order["second"], "other": other["trial"], "lung": lung}
    searcher = load_trials([trial_of(*one) for one in fields.items()])

    def listed(case):
        return [hit.nct_id for hit in searcher.search(SearchRequest(case["query"])).hits]

    assert listed(order)[0] == "first"
    assert ("other" in listed(other)) == other["listed"]
    assert listed(accepted)[0] == "lung"
