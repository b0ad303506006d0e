import pytest

from trialsift.model.reports.variants import variant_name


@pytest.mark.parametrize(
    ("gene", "protein", "coding", "name"),
    [
        ("KRAS", "NP_004976.2:p.(Gly12Cys)", "", "KRAS G12C"),
        ("EGFR", "p.E746_A750del", "", "EGFR exon 19 deletion"),
        ("EGFR", "L747_P753>S", "", "EGFR exon 19 deletion"),
        ("EGFR", "p.Ala767_Val769dup", "", "EGFR exon 20 insertion"),
        ("EGFR", "D770>GY", "", "EGFR exon 20 insertion"),
        ("EGFR", "p.T790M", "", "EGFR T790M"),
        ("EGFR", "p.E746fs*3", "", "EGFR E746fs"),
        ("ERBB2", "A775_G776insYVMA", "", "ERBB2 exon 20 insertion"),
        ("KIT", "W557_K558del", "", "KIT exon 11 mutation"),
        ("FLT3", "E604_F605ins23", "", "FLT3-ITD"),
        ("MET", "splice site 3028+1G>A", "3028+1G>A", "MET exon 14 skipping"),
        ("MET", "", "NM_001127500.3:c.2942-20_2942-5del", "MET exon 14 skipping"),
        ("MET", "p.D1028H", "", "MET exon 14 skipping"),
        ("MET", "p.T1010I", "c.3029C>T", "MET T1010I"),
        ("MET", "", "c.1200+1G>A", "MET mutation"),
        ("TERT", "promoter -124C>T", "-124C>T", "TERT promoter mutation"),
        ("RB1", "p.Gln702Ter", "", "RB1 Q702*"),
        ("NF1", "p.X1445_splice", "", "NF1 mutation"),
    ],
)
def test_a_variant_is_named_as_a_clinician_would(gene, protein, coding, name):
    assert variant_name(gene, protein, coding) == name
