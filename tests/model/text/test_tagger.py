import pytest
from hypothesis import given
from hypothesis import strategies as st

from trialsift.model.text.folding import fold
from trialsift.model.text.names.scanning import automaton_scanner, sorted_scanner
from trialsift.model.text.tagger import Tagger


@pytest.fixture(scope="module")
def tagger(vocabulary):
    return Tagger(vocabulary)


def terms(tagger, text, typed=False):
    return list(dict.fromkeys(m.term for m in tagger.tag(text, typed=typed) if m.kind != "term"))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("BRAF V600E", "variant:BRAF:V600E"),
        ("B-Raf p.Val600Glu", "variant:BRAF:V600E"),
        ("BRAF p.(V600E) mutation", "variant:BRAF:V600E"),
        ("BRAFV600E", "variant:BRAF:V600E"),
        ("V600E", "variant:BRAF:V600E"),
        ("V600E-mutant BRAF", "variant:BRAF:V600E"),
        ("BRAF V600", "variant:BRAF:V600"),
        ("BRAF V600E/K", "variant:BRAF:V600E variant:BRAF:V600K"),
        ("K\u2011ras  G12D", "variant:KRAS:G12D"),
        ("AKT1(E17K)", "variant:AKT1:E17K"),
        ("EGFR exon 19 del", "variant:EGFR:exon19del"),
        ("exon 19 deletion", "variant:EGFR:exon19del"),
        ("EGFR (Ex19del or L858R)", "variant:EGFR:exon19del variant:EGFR:L858R"),
        ("ex20ins", "variant:EGFR:exon20ins"),
        ("HER2 ex20ins", "variant:ERBB2:exon20ins"),
        ("c-Met amplification", "variant:MET:amplification"),
        ("loss of PTEN", "variant:PTEN:loss"),
        ("PTEN loss of function", "variant:PTEN:loss"),
        ("EML4-ALK", "variant:ALK:EML4-fusion"),
        ("EML4::ALK", "variant:ALK:EML4-fusion"),
        ("FGFR2-BICC1 fusion", "variant:FGFR2:BICC1-fusion"),
        ("mutations in BRCA2 or PALB2", "variant:BRCA2:mutation variant:PALB2:mutation"),
        ("ALK or ROS1 rearrangement", "variant:ALK:fusion variant:ROS1:fusion"),
        ("EGFR exon 19 or 21 mutations", "variant:EGFR:exon19 variant:EGFR:exon21"),
        ("PDGFR\u03b1 D842V", "variant:PDGFRA:D842V"),
        ("KRAS and microsatellite stable/proficient", "gene:KRAS marker:MSI-H~negative"),
        ("EGFR, ALK, ROS1 negative", "gene:EGFR~negative gene:ALK~negative gene:ROS1~negative"),
        ("BRCA2, HER2 negative", "gene:BRCA2 gene:ERBB2~negative"),
        ("dMMR", "marker:MSI-H"),
        ("microsatellite stable", "marker:MSI-H~negative"),
        ("PD-L1 <1%", "gene:CD274~negative"),
        ("ER/PR positive", "marker:ER marker:PR"),
        ("KRAS/NRAS wild-type", "gene:KRAS~negative gene:NRAS~negative"),
        ("with or without KRAS mutation", "variant:KRAS:mutation"),
        ("KRAS G12C inhibitor", "drug:kras-g12c-inhibitor class:KRAS variant:KRAS:G12C"),
        ("anti-PD-1", "class:PDCD1"),
        ("EGFR- or HER2-directed", "class:EGFR class:ERBB2"),
        ("HER2+", "gene:ERBB2"),
        ("HER2-", "gene:ERBB2~negative"),
        ("HER2\u2212", "gene:ERBB2~negative"),
        ("HER2 (-)", "gene:ERBB2~negative"),
        ("HER2-low", "gene:ERBB2~low"),
        ("HER2 2+ ISH negative", "gene:ERBB2~low"),
        ("HER2-directed", "class:ERBB2"),
        ("HR+/HER2-", "marker:HR gene:ERBB2~negative"),
    ],
)
def test_markers_are_read_in_any_notation(tagger, text, expected):
    assert terms(tagger, text) == expected.split()


@pytest.mark.parametrize("typed", [False, True])
@pytest.mark.parametrize(
    "text",
    ["criteria were met", "test kit", "all patients", "was", "reactive oxygen species (ROS)", "eGFR > 60"],
)
def test_words_are_not_genes_or_diseases(tagger, text, typed):
    assert [m for m in tagger.tag(text, typed=typed) if m.kind not in ("term", "drug")] == []


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("met exon 14", "variant:MET:exon14"),
        ("kit gist", "gene:KIT"),
        ("egfr lung cancer", "gene:EGFR"),
        ("AR", "gene:AR"),
        ("relapsed ALL", "D054198"),
    ],
)
def test_typed_symbols_mean_their_concept(tagger, text, expected):
    assert expected in terms(tagger, text, typed=True)


@pytest.mark.parametrize(
    "names",
    [
        ("osimertinib", "Tagrisso", "AZD9291", "AZD-9291", "osimertinib mesylate"),
        ("daraxonrasib", "RMC-6236"),
        (
            "NSCLC",
            "non-small cell lung cancer",
            "Carcinoma, Non-Small-Cell Lung",
            "non\u2013small  cell lung cancer",
        ),
        ("ERBB2", "HER2", "her-2/neu"),
    ],
)
def test_every_name_gives_one_concept(tagger, names):
    assert len({tuple(terms(tagger, name, typed=True)) for name in names}) == 1
    assert len(terms(tagger, names[0], typed=True)) == 1


@pytest.mark.parametrize(
    ("longer", "shorter"),
    [
        ("non-small cell lung cancer", "small cell lung cancer"),
        ("non-Hodgkin lymphoma", "Hodgkin lymphoma"),
        ("non-melanoma skin cancer", "melanoma"),
    ],
)
def test_look_alike_names_stay_apart(tagger, longer, shorter):
    assert set(terms(tagger, longer)).isdisjoint(terms(tagger, shorter))


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("breast, ovarian or pancreatic cancer", ["breast cancer", "ovarian cancer", "pancreatic cancer"]),
        ("follicular lymphoma, mantle cell lymphoma", ["follicular lymphoma", "mantle cell lymphoma"]),
    ],
)
def test_each_disease_of_a_list_is_found(tagger, text, names):
    assert terms(tagger, text) == [terms(tagger, name)[0] for name in names]


@given(st.text("İßﬁ𝔘é \u0301\u00a0\r\n.", max_size=20))
def test_a_span_slices_the_original_text(tagger, noise):
    text = f"{noise} Sjögren's syndrome, BRAF V600E {noise}"
    assert [text[m.start : m.end] for m in tagger.tag(text)] == ["Sjögren's syndrome", "BRAF V600E"]


WORDS = "EGFR HER2 V600E exon 19 del no not non anti or and lung cancer ( ) - + , : :: / . except"
PIECES = st.sampled_from(WORDS.split())


@given(
    st.lists(PIECES | st.sampled_from([" ", "\n", "  "]) | st.text(max_size=2), max_size=30), st.booleans()
)
def test_any_text_gives_known_concepts_in_order(tagger, vocabulary, pieces, typed):
    for text in ("".join(pieces), " ".join(pieces)):
        mentions = tagger.tag(text, typed=typed)
        assert all(0 <= m.start < m.end <= len(text) and vocabulary[m.id].kind == m.kind for m in mentions)
        assert [m.start for m in mentions] == sorted(m.start for m in mentions)


PHRASES = st.lists(st.sampled_from(["a", "b", "ab", "a1"]), min_size=1, max_size=3).map(" ".join)


@given(st.sets(PHRASES, min_size=1), st.lists(PHRASES).map(" ".join))
def test_both_scanners_find_every_overlapping_name(keys, text):
    keys = sorted(keys)
    found = list(automaton_scanner(keys)(fold(text)))
    assert found == list(sorted_scanner(keys)(fold(text)))
    assert {keys[position] for _, position in found} == {key for key in keys if f" {key} " in f" {text} "}
