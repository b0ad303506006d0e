"""How a chart is laid out changes none of its facts."""

import random
import re
import textwrap

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

PROSE = [
    "A 63-year-old woman has metastatic non-small cell lung cancer with KRAS G12C. Her tumor was "
    "negative for EGFR mutations, ALK fusions and ROS1 fusions. She received carboplatin and "
    "pemetrexed in 2025, and then docetaxel, on which she progressed. There is no evidence of "
    "brain metastases. Her mother had breast cancer. She has no history of interstitial lung "
    "disease. ECOG 1. We discussed sotorasib.",
    "71-year-old man with castration-resistant prostate cancer and bone metastases, progressed on"
    " abiraterone and then docetaxel. He has never received cabazitaxel or a PARP inhibitor. "
    "BRCA2 mutation. He has atrial fibrillation and type 2 diabetes, but no heart failure. PSA 88"
    " ng/mL, hemoglobin 10.4 g/dL. KPS 80.",
    "46-year-old woman with newly diagnosed stage IIB triple-negative breast cancer, cT2 cN1 M0, "
    "and no distant metastases. She has had no treatment so far. HIV and hepatitis B negative. "
    "LVEF 63%. ECOG 0-1. The plan is to start pembrolizumab with paclitaxel.",
]
HEADLINE = "58F with metastatic colon cancer"
ITEMS = [
    "KRAS G12D",
    "BRAF wild-type",
    "HER2-negative",
    "MSS",
    "progressed on FOLFOX",
    "no brain metastases",
    "type 2 diabetes",
    "ECOG 1",
    "platelets 140",
]
TYPED = ["NSCLC EGFR L858R osimertinib", "65M mCRPC s/p enzalutamide, docetaxel-naive", "CLL, IGHV unmutated"]
NEUTRAL = [
    "The weather delayed the visit.",
    "All questions were answered.",
    "The patient lives nearby and enjoys gardening, reading and long walks by the river with two "
    "old friends from work, and came to the clinic today by train rather early in the morning.",
]
MEDICINES = ["amlodipine 5 mg daily", "metformin 500 mg bid", "omeprazole", "atorvastatin 20 mg", "aspirin"]

quick = settings(max_examples=30)
charts = st.sampled_from([*PROSE, *TYPED])


@quick
@given(st.sampled_from(PROSE), st.integers(55, 120), st.sampled_from(["\n", "\r\n", " \n"]))
def test_rewrapping(facts, text, width, newline):
    assert facts(newline.join(textwrap.wrap(text, width))) == facts(text)


@pytest.mark.parametrize("bullet", ["- ", "-", "* ", "• ", "\u2013 ", "  o ", "\t", "{}. ", "({}) "])
def test_bullets(facts, bullet):
    lines = [bullet.format(number) + item for number, item in enumerate(ITEMS, 1)]
    assert facts("\n".join([HEADLINE, *lines])) == facts("\n".join([HEADLINE, *ITEMS]))


@pytest.mark.parametrize("dash", "\u2010\u2011\u2013\u2212")
@pytest.mark.parametrize("text", [*PROSE, *TYPED, "breast cancer ER+ PR- HER2-"])
def test_dashes(facts, text, dash):
    assert facts(text.replace("-", dash)) == facts(text)


@pytest.mark.parametrize("recase", [str.lower, str.upper])
@pytest.mark.parametrize("text", [*PROSE, *TYPED, ", ".join([HEADLINE, *ITEMS])])
def test_case(facts, text, recase):
    assert facts(recase(text)) == facts(text)


@quick
@given(st.permutations(ITEMS), st.sampled_from([", ", "; ", ". ", "\n"]))
def test_reordering_a_list(facts, items, joint):
    assert facts(joint.join([HEADLINE, *items])) == facts(", ".join([HEADLINE, *ITEMS]))


@quick
@given(charts, st.sampled_from(NEUTRAL), st.integers())
def test_a_neutral_sentence(facts, text, neutral, seed):
    sentences = re.split(r"(?<=\.) ", text if text.endswith(".") else f"{text}.")
    sentences.insert(random.Random(seed).randint(0, len(sentences)), neutral)
    assert facts(" ".join(sentences)) == facts(text)


@quick
@given(charts, st.lists(st.sampled_from(MEDICINES), min_size=1, unique=True), st.sampled_from([", ", "\n- "]))
def test_a_medication_list(facts, text, medicines, joint):
    before = facts(text)
    after = facts(f"{text}\nMedications:{joint.lstrip(',')}{joint.join(medicines)}")
    assert after - before == {f"takes {medicine.split()[0].capitalize()}" for medicine in medicines}
    assert before <= after
