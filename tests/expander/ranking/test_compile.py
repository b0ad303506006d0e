"""Ranking and conflicts, on trials that differ in one respect. Each trial's id says which."""

import pytest
from conftest import fresh_alias

from trialsift.commands.job_options import default_options
from trialsift.expander.expansion.arms import ARMS
from trialsift.expander.filters.structured import Filters
from trialsift.expander.request import SearchRequest
from trialsift.expander.search import Searcher
from trialsift.indexer.loading.jobs import rebuild
from trialsift.model.query import Edits, synonyms_id
from trialsift.model.trial import Intervention, StudyArm, Trial


def trial(nct_id, condition, inclusion="Adults", exclusion="", title="A study", drug=None):
    drugs = [Intervention(drug, "DRUG")] if drug else []
    fields = {"inclusion": inclusion, "exclusion": exclusion, "interventions": drugs}
    return Trial(nct_id, f"{title} in {condition}", conditions=[condition], **fields)


TRIALS = [
    trial("COLORECTAL", "colorectal cancer"),
    trial("WANTS-MSI", "colorectal cancer", "dMMR tumor"),
    trial("BARS-MSI", "colorectal cancer", exclusion="- Pregnancy\n- Known MSI-H tumor"),
    trial("MELANOMA", "melanoma"),
    trial("V600E", "melanoma", "BRAF V600E mutation"),
    trial("V600K", "melanoma", title="BRAF V600K therapy"),
    trial("K601E", "melanoma", "BRAF K601E mutation"),
    trial("RULED-OUT", "melanoma", "BRAF mutations must be ruled out"),
    trial("FUSION", "melanoma", title="BRAF fusion therapy"),
    trial("WITHOUT-V600", "melanoma", "Tumors without a BRAF V600 mutation"),
    trial("WILD-TYPE", "melanoma", "BRAF wild-type"),
    trial("BASKET", "advanced solid tumors", "Any BRAF mutation"),
    trial("LISTS-NSCLC", "advanced solid tumors", "Head and neck cancer or NSCLC"),
    trial("LEUKEMIA", "hairy cell leukemia"),
    trial("SCLC", "small cell lung cancer"),
    trial("NSCLC", "non-small cell lung cancer"),
    trial("LUNG", "lung cancer"),
    trial("FIRST-LINE", "NSCLC", "EGFR mutation", title="First-line osimertinib", drug="Tagrisso"),
    trial("BARS-TKI", "NSCLC", "EGFR mutation", "Prior EGFR TKI", drug="AZD9291"),
    trial("AFTER", "NSCLC", "EGFR mutation\nProgressed on osimertinib mesylate"),
    trial("EXCEPTS", "NSCLC", "EGFR mutation", "Prior EGFR TKI other than osimertinib"),
    trial("EXON-21", "NSCLC", "EGFR exon 19 or 21 mutation"),
    trial("L861Q", "NSCLC", "EGFR L861Q in exon 21"),
    trial("CODE-NAME", "pancreatic cancer", drug="RMC-6236"),
    trial("NEW-DRUG", "pancreatic cancer", drug="zorbulimod"),
    trial("HER2-POSITIVE", "breast cancer", "HER2+ disease"),
    trial("HER2-NEGATIVE", "breast cancer", "HR+/HER2- disease"),
    trial("HER2-LOW", "breast cancer", "HER2-low disease"),
    trial("TNBC", "triple-negative breast cancer"),
    trial("PLATINUM-RESISTANT", "platinum-resistant ovarian cancer"),
    trial("OVARIAN", "ovarian cancer"),
    trial("ADJUVANT", "gastric cancer", title="Adjuvant therapy"),
    trial("GASTRIC", "gastric cancer"),
    trial("METFORMIN", "diabetes mellitus, type 2", drug="metformin"),
    trial("DIABETES", "type 2 diabetes", exclusion="Asthma"),
    Trial("CHILDREN", "A study in sarcoma", max_age_years=12),
    Trial("SARCOMA", "A study in sarcoma"),
    Trial("MASTER", "Matched therapy in solid tumors", arms=[StudyArm("Arm N (NF1 mutation)")]),
]


@pytest.fixture(scope="module")
def search(engine):
    with fresh_alias(engine) as alias:
        rebuild(engine, alias, TRIALS, default_options())
        searcher = Searcher(engine, alias)

        def hits(q, arm="expanded", **options):
            request = SearchRequest(q, ARMS[arm], filters=Filters.any_status(), **options)
            return {hit.nct_id: hit for hit in searcher.search(request).hits}

        yield hits


def is_ordered(hits, *ids):
    return [nct_id for nct_id in hits if nct_id in ids] == list(ids)


def test_a_marker_named_only_under_exclusion_is_no_match(search):
    assert list(search("MSI-H")) == ["WANTS-MSI"]
    hits = search("MSI-H colorectal cancer")
    assert list(hits) == ["WANTS-MSI", "COLORECTAL", "BARS-MSI"]
    assert [conflict.sentence for conflict in hits["BARS-MSI"].conflicts] == ["Known MSI-H tumor"]


@pytest.mark.parametrize("other", ["WITHOUT-V600", "WILD-TYPE", "V600K", "K601E", "FUSION", "RULED-OUT"])
def test_a_trial_for_another_state_of_the_gene_conflicts_and_ranks_below(search, other):
    hits = search("melanoma BRAF V600E")
    assert is_ordered(hits, "V600E", "BASKET", "MELANOMA", other)
    assert hits[other].conflicts
    assert not hits["V600E"].conflicts


@pytest.mark.parametrize(
    ("q", "best", "conflicting"),
    [
        ("HER2+ breast cancer", "HER2-POSITIVE", {"HER2-NEGATIVE", "HER2-LOW", "TNBC"}),
        ("HER2- breast cancer", "HER2-NEGATIVE", {"HER2-POSITIVE"}),
        ("HER2-low breast cancer", "HER2-LOW", {"HER2-POSITIVE"}),
    ],
)
def test_her2_states_stay_apart(search, q, best, conflicting):
    hits = search(q)
    assert next(nct_id for nct_id in hits if nct_id.startswith("HER2")) == best
    assert {nct_id for nct_id, hit in hits.items() if hit.conflicts} == conflicting


def test_a_basket_takes_a_solid_tumor_and_not_a_leukemia(search):
    assert next(iter(search("colorectal cancer BRAF V600E"))) == "BASKET"
    assert list(search("hairy cell leukemia BRAF V600E")) == ["LEUKEMIA"]


def test_the_stated_condition_ranks_above_its_parent_and_a_look_alike_is_not_found(search):
    assert list(search("small cell lung cancer")) == ["SCLC", "LUNG"]


def test_a_parent_finds_its_subtypes(search):
    assert {"SCLC", "NSCLC", "LUNG"} <= set(search("lung cancer"))


def test_after_a_drug_its_first_line_trials_conflict(search):
    hits = search("NSCLC EGFR L858R, progressed on Tagrisso")
    assert next(iter(hits)) == "AFTER"
    assert "First-line" in hits["FIRST-LINE"].conflicts[0].sentence
    assert hits["BARS-TKI"].conflicts[0].sentence == "Prior EGFR TKI"
    assert not hits["EXCEPTS"].conflicts


def test_an_exon_covers_its_changes_unless_the_trial_names_others(search):
    hits = search("NSCLC EGFR L858R")
    assert (bool(hits["EXON-21"].conflicts), bool(hits["L861Q"].conflicts)) == (False, True)


def test_a_trial_for_one_of_the_patients_changes_does_not_conflict_with_the_other(search):
    assert not search("NSCLC EGFR L858R L861Q")["L861Q"].conflicts
    assert not search("melanoma BRAF V600E, BRAF fusion")["FUSION"].conflicts


def test_every_name_of_a_drug_gives_the_same_list(search):
    lists = {tuple(search(name)) for name in ("Tagrisso", "AZD9291", "osimertinib mesylate")}
    assert [set(found) for found in lists] == [{"FIRST-LINE", "BARS-TKI", "AFTER"}]
    assert search("daraxonrasib")["CODE-NAME"].only_by_expansion
    assert search("daraxonrasib", "raw") == {}


def test_without_its_synonyms_a_name_finds_only_itself(search, vocabulary):
    removed = frozenset({synonyms_id(vocabulary.lookup("Tagrisso").readings[0])})
    assert list(search("Tagrisso", edits=Edits(removed))) == ["FIRST-LINE"]


def test_words_outside_the_vocabulary_count(search):
    assert list(search("zorbulimod")) == ["NEW-DRUG"]
    assert list(search("pancreatic cancer zorbulimod")) == ["NEW-DRUG", "CODE-NAME"]


def test_another_stage_or_a_barred_finding_lowers_and_never_hides(search):
    hits = search("metastatic gastric cancer")
    assert list(hits) == ["GASTRIC", "ADJUVANT"]
    assert hits["ADJUVANT"].conflicts
    assert search("type 2 diabetes, history of asthma")["DIABETES"].conflicts[0].sentence == "Asthma"


def test_a_doubtful_age_lowers_and_a_certain_one_hides(search):
    assert list(search("18F sarcoma")) == ["SARCOMA", "CHILDREN"]
    assert list(search("58F sarcoma")) == ["SARCOMA"]


def test_other_fields_of_medicine_rank_and_are_not_flagged(search):
    hits = search("type 2 diabetes metformin")
    assert list(hits) == ["METFORMIN", "DIABETES"]
    assert not any(hit.human_pm.flag for hit in hits.values())


def test_phrases_are_required_and_an_unwanted_drug_goes_under_any_name(search):
    assert list(search('melanoma "wild-type"')) == ["WILD-TYPE"]
    assert list(search("pancreatic cancer -daraxonrasib")) == ["NEW-DRUG"]


def test_pages_join_into_the_whole_list(search):
    paged = [nct_id for offset in range(0, 30, 3) for nct_id in search("cancer", size=3, offset=offset)]
    assert paged == list(search("cancer", size=30))


@pytest.mark.parametrize("arm", ARMS)
@pytest.mark.parametrize("q", ['melanoma (a/b) OR "', "melanoma [x] AND \\ NOT ~^*?", "PD-(L)1 OR melanoma:"])
def test_names_and_punctuation_are_literals(search, q, arm):
    assert "MELANOMA" in search(q, arm)


def test_many_broad_concepts_stay_within_the_clause_limit(search):
    genes = "EGFR KRAS BRAF ALK RET ROS1 NTRK1 FGFR2 PIK3CA PTEN BRCA2 IDH1"
    findings = "lung cancer, asthma, lymphoma, sarcoma, hepatitis B, stroke, after docetaxel and cisplatin. "
    assert search(f"lung cancer {genes}")
    assert search(f"lung cancer {genes} " + findings * 20 + " ".join(f"word{n}" for n in range(500)))


def test_a_distant_parent_still_takes_the_patient(search):
    assert is_ordered(search("lung adenocarcinoma"), "NSCLC", "LUNG")


def test_a_basket_that_lists_a_parent_takes_the_patient(search):
    assert "LISTS-NSCLC" in search("lung adenocarcinoma")
    assert "LISTS-NSCLC" not in search("small cell lung cancer")


def test_each_of_two_diseases_finds_its_trials(search):
    assert {"GASTRIC", "COLORECTAL"} <= set(search("gastric or colorectal cancer"))


def test_a_marker_that_only_an_arm_names_is_found(search):
    assert "MASTER" in search("melanoma NF1")


def test_a_subtype_by_markers_or_treatment_takes_in_every_histology(search):
    hits = search("invasive ductal carcinoma, ER negative, PR negative, HER2 negative")
    assert is_ordered(hits, "TNBC", "HER2-POSITIVE")
    assert not hits["TNBC"].conflicts
    assert search("invasive ductal carcinoma HER2+")["TNBC"].conflicts
    hits = search("high-grade serous ovarian cancer, progressed on carboplatin")
    assert is_ordered(hits, "PLATINUM-RESISTANT", "OVARIAN")


def test_a_phrase_narrows_a_diagnosis_and_does_not_replace_it(search):
    narrowed = set(search('melanoma "BRAF mutation"'))
    assert "BASKET" in narrowed
    assert narrowed < set(search("melanoma BRAF"))
    assert "BASKET" in search('"BRAF mutation"')
    assert list(search('gastric cancer "BRAF wild-type"')) == []


def test_after_a_drug_a_trial_for_early_disease_is_lower(search):
    assert is_ordered(search("gastric cancer after trastuzumab"), "GASTRIC", "ADJUVANT")


def test_words_weigh_the_same_on_every_engine(search):
    # The two differ in their words alone, which Elasticsearch would weigh five times as much.
    found = search("lung adenocarcinoma")
    assert 0.5 < found["NSCLC"].score - found["BARS-TKI"].score < 1.5
