"""Results as reports, charts and criteria write them."""

import pytest

from trialsift.model.text.tagger import Tagger


@pytest.fixture(scope="module")
def read(vocabulary):
    """Each marker without its prefix, with `?` if its result is pending and `.` if it is only named."""
    tagger = Tagger(vocabulary)

    def mark(mention):
        return "?" if "pending" in mention.context else "." if "bare" in mention.context else ""

    def read(text, typed):
        mentions = (m for m in tagger.tag(text, typed=typed) if m.kind in ("gene", "variant", "marker"))
        return " ".join(dict.fromkeys(m.term.partition(":")[2] + mark(m) for m in mentions))

    return read


WORDS = [
    ("EGFR: no mutation detected, ALK: no rearrangement", "EGFR:mutation~negative ALK:fusion~negative"),
    ("EGFR: no mutation, KRAS G12C", "EGFR:mutation~negative KRAS:G12C"),
    ("EGFR mutation analysis: none detected", "EGFR:mutation~negative"),
    ("KRAS G12C no mutation in EGFR", "KRAS:G12C EGFR:mutation"),
    ("EGFR \u2014 Not Detected", "EGFR~negative"),
    ("HER2 by immunohistochemistry: Negative (Score 1+)", "ERBB2~negative"),
    ("| EGFR | Not detected |\n| KRAS | G12C | Detected |", "EGFR~negative KRAS:G12C"),
    ("HER2\nNegative\nER\nPositive (90%)", "ERBB2~negative ER"),
    ("HER2\nNegative pregnancy test", "ERBB2."),
    ("ROS1 (FISH): Negative for rearrangement", "ROS1:fusion~negative"),
    ("HER2: Positive for gene amplification", "ERBB2:amplification"),
    ("ALK (D5F3) ...... Negative", "ALK~negative"),
    ("MSI status: MSS", "MSI-H~negative"),
    ("MSI-H: No", "MSI-H~negative"),
    ("MSH2: absent", "MSH2:loss"),
    ("MSH2 mutation absent", "MSH2:mutation~negative"),
    ("TMB cannot be determined", "TMB?"),
    ("MSI: not high", "MSI-H~negative"),
    ("MMR: proficient", "MSI-H~negative"),
    ("Microsatellite status: stable", "MSI-H~negative"),
    ("MLH1 and PMS2 show intact nuclear expression", "MLH1~negative PMS2~negative"),
    ("EGFR exon 19 del, T790M negative", "EGFR:exon19del EGFR:T790M~negative"),
    ("BRCA2 VUS", "BRCA2?"),
    ("BRCA1 mutation, VUS in ATM", "BRCA1:mutation ATM?"),
    ("ATM V410A (variant of uncertain significance), KRAS G12D", "ATM:V410A? KRAS:G12D"),
    ("MGMT promoter without methylation", "MGMT~negative"),
    ("MGMT promoter methylation: negative", "MGMT~negative"),
    ("MGMT (the gene for a DNA repair enzyme) unmethylated", "MGMT~negative"),
    ("MGMT promoter methylation", "MGMT"),
]
NUMBERS = [
    ("TMB 2 mut/Mb", "TMB~low"),
    ("Tumor Mutational Burden - 3 Muts/Mb", "TMB~low"),
    ("TMB \u2265 10 mutations/Mb", "TMB"),
    ("TMB-high 8 year old", "TMB"),
    ("TMB (mut/Mb): 3.2", "TMB~low"),
    ("HRD score 12", "HRD~negative"),
    ("ER Allred 0/8", "ER~negative"),
    ("PD-L1 CPS <1", "CD274~negative"),
    ("PD-L1 (22C3): TPS 0%", "CD274~negative"),
    ("PD-L1 less than 1%", "CD274~negative"),
    ("PD-L1 \u22651%", "CD274"),
    ("PD-L1 CPS 60", "CD274"),
    ("PD-L1 <50%", "PD-L1-high~negative"),
    ("PD-L1 TPS 1-49%", "CD274 PD-L1-high~negative"),
    ("PD-L1 TPS >=50%", "CD274 PD-L1-high"),
    ("high PD-L1", "CD274 PD-L1-high"),
    ("ER \u2264 1%, PR \u2264 1%", "ER~negative PR~negative"),
    ("ER <10% and PR <10%", "ER~negative PR~negative"),
    ("ER 95%, PR 0%, HER2 1+", "ER PR~negative ERBB2~low"),
    ("HER2 FISH ratio 1.1", "ERBB2~negative"),
    ("HER2/CEP17 ratio 3.4", "ERBB2"),
    ("HER2 0-1+", "ERBB2~negative"),
    ("HER2 equivocal", "ERBB2?"),
    ("HER2 IHC 2+/ISH-", "ERBB2~low"),
    ("HER2 IHC 2+ (equivocal), FISH: amplified", "ERBB2:amplification"),
    ("KRAS G12D <1%", "KRAS:G12D"),
    ("hazard (HR 0.7), PR <200 ms", ""),
]
QUESTIONS = [
    ("known RAS and BRAF mutation status", "RAS:mutation. BRAF:mutation."),
    ("ER, PR, HER2 status", "ER. PR. ERBB2."),
    ("MGMT methylation status must be on file", "MGMT."),
    ("mismatch repair (MMR) status", "MSI-H?"),
    ("tested for EGFR mutations", "EGFR:mutation."),
    ("EGFR mutation must be known", "EGFR:mutation."),
    ("HER2 status (positive or negative)", "ERBB2."),
    ("PD-L1 (<1% or \u22651%)", "CD274."),
    ("known EGFR mutation", "EGFR:mutation"),
    ("dMMR by IHC testing", "MSI-H"),
    ("EGFR status: L858R", "EGFR:L858R"),
]
NOTATIONS = [
    ("EGFR exon 20 ins", "EGFR:exon20ins"),
    ("HER2 exon20 ins", "ERBB2:exon20ins"),
    ("HER2 YVMA", "ERBB2:exon20ins"),
    ("BRAF negative, S100 positive", "BRAF~negative"),
    ("ALK positive, p40 negative", "ALK"),
    ("BRAF class II", "BRAF:class-II"),
    ("CDKN2A/B loss", "CDKN2A:loss CDKN2B:loss"),
    ("RAD51C/D mutation", "RAD51C:mutation RAD51D:mutation"),
    ("c.1799T>A", "BRAF:V600E"),
    ("BRAF (NM_004333.4):c.1799T>A (p.V600E)", "BRAF:V600E"),
    ("KRAS c.35G>A not detected", "KRAS:G12D~negative"),
    ("BRCA1 c.68_69delAG", "BRCA1:mutation"),
    ("TP53 c.818G>A p.R273H VAF 0.5%", "TP53:R273H"),
    ("inv(16)(p13;q22)", "CBFB:MYH11-fusion"),
    ("t(9;22)(q34;q11)", "ABL1:BCR-fusion"),
    ("del(17p), t(4;14)", "del17p t4-14"),
    ("1p/19q intact", "1p19q~negative"),
    ("STK11 LOF", "STK11:loss"),
    ("ALK-001, MSI-1436, RET-He", ""),
]


@pytest.mark.parametrize("typed", [False, True])
@pytest.mark.parametrize(("text", "expected"), WORDS + NUMBERS + QUESTIONS + NOTATIONS)
def test_a_result_is_read_as_it_is_meant(read, text, expected, typed):
    assert read(text, typed) == expected


@pytest.mark.parametrize(
    ("change", "broader", "is_a"),
    [
        ("PTEN:Q171*", "PTEN:loss", True),
        ("PTEN:Q171*", "PTEN:mutation", True),
        ("BRCA2:S1982fs", "BRCA2:loss", True),
        ("CALR:L367fs", "CALR:loss", False),
        ("EGFR:E746_A750del", "EGFR:exon19del", True),
        ("ERBB2:Y772_A775dup", "ERBB2:exon20ins", True),
        ("BRAF:K601E", "BRAF:class-II", True),
        ("BRAF:V600E", "BRAF:class-II", False),
    ],
)
def test_a_change_is_a_case_of_its_kind(vocabulary, change, broader, is_a):
    assert vocabulary.is_a(f"variant:{change}", f"variant:{broader}") == is_a
