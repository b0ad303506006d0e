import pytest

from trialsift.expander.results.chips import understood_chips
from trialsift.indexer.generations.generation import packaged_vocabulary
from trialsift.model.queries import read_query


def chips(text):
    groups = understood_chips(read_query(text, packaged_vocabulary()))
    return [chip for group in groups.values() for chip in group]


@pytest.mark.parametrize(
    ("text", "label"),
    [
        ("TMB low", "TMB-low"),
        ("HER2+ breast cancer", "HER2-positive"),
        ("HER2-low breast cancer", "HER2-low"),
        ("breast cancer, HER2 pending", "HER2"),
        ("melanoma BRAF", "BRAF"),
        ("MSS colon cancer", "MSS/pMMR"),
        ("breast cancer ER+", "ER-positive"),
        ("melanoma, no BRAF V600E", "No BRAF V600E"),
        ("glioblastoma MGMT unmethylated", "MGMT unmethylated"),
        ("glioblastoma MGMT methylated", "MGMT methylated"),
        ("stage IV NSCLC", "Stage IV, metastatic"),
        ("rectal cancer cT3N1M0", "cT3N1M0, early"),
        ("myeloma s/p 3 lines", "3 prior lines"),
        ("bladder cancer, not a candidate for cisplatin", "Unfit for cisplatin"),
        ("NSCLC, Karnofsky 80", "ECOG 1"),
        ("NSCLC with treated brain mets", "Treated brain metastases"),
    ],
)
def test_a_chip_is_in_a_clinicians_words(text, label):
    assert label in [chip.label for chip in chips(text)]


def test_no_far_fetched_reading_is_offered():
    assert [chip.alternatives for chip in chips("Ph+ ALL, MSS, MSH6 loss") if chip.alternatives] == []
    assert "AREG" in [reading.name for reading in chips("AR")[0].alternatives]


def test_a_notes_stray_headings_stand_apart_from_its_facts():
    note = (
        "Breast Medical Oncology. "
        + "She walks every day. " * 8
        + "Breast cancer, s/p lumpectomy. PMH: asthma."
    )
    groups = understood_chips(read_query(note, packaged_vocabulary()))
    labels = {name: [chip.label for chip in chips] for name, chips in groups.items()}
    assert (labels["Prior therapy"], labels["Also noted"]) == (["Lumpectomy"], ["Asthma"])
    assert "Medical Oncology" in labels["Other terms"]


def test_what_was_found_comes_before_what_was_not():
    assert [chip.label for chip in chips("ALK negative, KRAS G12C")] == ["KRAS G12C", "ALK-negative"]
