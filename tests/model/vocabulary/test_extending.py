"""Users' tables and publishers' releases, added to a vocabulary small enough to pack in a moment."""

import pytest

from trialsift.model.errors import InputError
from trialsift.model.vocabulary.build.extending import MAX_TABLE_BYTES, add_table, import_release
from trialsift.model.vocabulary.build.lexicon import Lexicon
from trialsift.model.vocabulary.build.packing import pack
from trialsift.model.vocabulary.table import Guard

HEADER = "kind;name;id;synonyms;parents;targets;treats"
BASE = f"""{HEADER}
disease;Cancer;D009369
disease;Lung cancer;D008175;;Cancer
disease;Non-small cell lung cancer;D002289;NSCLC;Lung cancer
disease;Uveal melanoma;;;Cancer
gene;EGFR
gene;HER2;gene:ERBB2
drug;Chemotherapy
drug;Cisplatin;;;Chemotherapy
drug;Osimertinib;;Tagrisso;;EGFR;variant:EGFR:mutation
"""
HGNC_HEADER = "symbol;name;status;locus_type;alias_symbol;prev_symbol"
CODING = "Approved;gene with protein product"


@pytest.fixture
def write(tmp_path):
    def write(text):
        path = tmp_path / "ours.tsv"
        path.write_text(text.replace(";", "\t"), encoding="utf-8")
        return path

    return write


@pytest.fixture
def base(write):
    return add_table(pack(Lexicon()), write(BASE))


def term(vocabulary, name):
    return vocabulary.lookup(name).readings[0]


def descriptor(mesh_id, name, tree, synonym=""):
    return f"""<DescriptorRecord><DescriptorUI>{mesh_id}</DescriptorUI>
        <DescriptorName><String>{name}</String></DescriptorName>
        <TreeNumberList><TreeNumber>{tree}</TreeNumber></TreeNumberList>
        <ConceptList><Concept PreferredConceptYN="Y"><TermList><Term><String>{synonym}</String></Term>
        </TermList></Concept></ConceptList></DescriptorRecord>"""


def test_repacking_changes_nothing(base):
    assert pack(Lexicon.of(base)).packed == base.packed


def test_a_new_drug_gets_its_names_its_class_and_its_marker(base, write):
    extended = add_table(base, write(f"{HEADER}\ndrug;Newtinib;;XY-1234|Nova!;;her2;variant:EGFR:L858R"))
    assert {term(extended, name) for name in ("newtinib", "XY1234", "xy 1234", "NOVA")} == {"drug:newtinib"}
    assert extended.lookup("nova").guard is Guard.CAPITALS
    assert extended["drug:newtinib"].parents == ("class:ERBB2",)
    assert extended.treatments("variant:EGFR:L858R") == ["drug:newtinib", "drug:osimertinib"]
    assert "drug:newtinib" in extended.prominent


def test_a_row_may_name_a_known_concept_by_any_name(base, write):
    extended = add_table(base, write("kind;name;synonyms;parents\ndrug;Tagrisso;osi-mab;Chemotherapy"))
    drug = extended[term(extended, "osi-mab")]
    assert (drug.id, drug.name) == ("drug:osimertinib", "Osimertinib")
    assert set(drug.parents) == {"drug:chemotherapy", "class:EGFR"}


def test_a_users_meaning_wins_and_the_former_one_is_offered(base, write):
    extended = add_table(base, write("kind;name;synonyms\ndisease;Made-up syndrome;NSCLC"))
    assert extended.lookup("NSCLC").readings == ("disease:made-up-syndrome", "D002289")


def test_a_table_as_a_spreadsheet_saves_it(base, write):
    saved = '\ufeffName;Kind;Synonyms;\r\n;;;\r\n"Scar cancer";Disease; cicatricial carcinoma | ;\r\n'
    extended = add_table(base, write(saved))
    assert term(extended, "scar tumours") == term(extended, "cicatricial carcinoma") == "disease:scar-cancer"


@pytest.mark.parametrize(
    ("row", "problem"),
    [
        ("pill;Newtinib", "'pill' is no kind"),
        ("drug;X", "cannot search for 'X'"),
        ("drug;Newtinib;my id", "is not an id"),
        ("drug;Newtinib;gene:NEW", "not the id of a drug"),
        ("drug;Newtinib;;;Lung cancer", "'Lung cancer' is no known drug"),
        ("drug;Newtinib;;;;NOPE1", "'NOPE1' is no known gene"),
        ("drug;Newtinib;;;;;;extra", "under no column"),
        ("gene;EGFR;;;;;HER2", "only a drug"),
        ("variant;odd change", "needs an id"),
        ("variant;odd change;variant:NOPE1:V600E", "belongs to nothing known"),
        ("disease;Lung cancer;;;NSCLC", "broader than itself"),
        ("disease;Lung cancer;;Non-small cell lung cancer", "a concept apart"),
    ],
)
def test_a_bad_row_is_refused_with_its_line(base, write, row, problem):
    with pytest.raises(InputError, match=f"ours.tsv, line 2: .*{problem}"):
        add_table(base, write(f"{HEADER}\n{row}"))


@pytest.mark.parametrize(
    ("content", "problem"),
    [
        (b"drug\tNewtinib", "has no header"),
        (b"kind\tname\tsynonym\ndrug\tNewtinib\tNewtix", "no column 'synonym'; call it synonyms"),
        (b"kind\tname\n", "no rows"),
        (b'kind\tname\ndrug\t"Newtinib\ndrug\tOthertinib', "Cannot read"),
        (b"PK\x03\x04\x14\x00", "not plain text"),
        (b"\n" * (MAX_TABLE_BYTES + 1), "over 5 MB"),
    ],
    ids=["no header", "misspelt", "empty", "open quote", "workbook", "large"],
)
def test_a_bad_file_is_refused(base, tmp_path, content, problem):
    (tmp_path / "ours.tsv").write_bytes(content)
    with pytest.raises(InputError, match=problem):
        add_table(base, tmp_path / "ours.tsv")


@pytest.mark.parametrize(("encoding", "delimiter"), [("cp1252", ";"), ("utf-16", "\t"), ("utf-8-sig", ",")])
def test_a_table_as_excel_saves_it_with_a_title_and_one_more_column(base, write, encoding, delimiter):
    path = write("kind;name;synonyms\ndrug;Newtinib;Névtix")
    clean, told = add_table(base, path), []
    saved = "Our drugs\r\n\r\nKind;Name;Added by;Synonyms\r\ndrug;Newtinib;Zoë;Névtix\r\n"
    path.write_bytes(saved.replace(";", delimiter).encode(encoding))
    assert add_table(base, path, told.append).digest == clean.digest
    assert told == ["ours.tsv: passed over the columns that mean nothing here (added by)."]


def test_a_chain_of_parents_too_long_to_walk_is_refused(base, write):
    chain = "".join(f"\ndrug;Class {level};Class {level + 1}" for level in range(1200))
    with pytest.raises(InputError, match="line 2: Class 0 has over 100 broader concepts"):
        add_table(base, write(f"kind;name;parents{chain}\ndrug;Class 1200"))


def test_a_disease_may_get_its_synonyms_a_row_at_a_time(base, write):
    rows = "".join(f"\ndisease;NSCLC;site{number} cancer" for number in range(300))
    extended = add_table(base, write(f"kind;name;synonyms{rows}"))
    assert term(extended, "site0 tumour") == term(extended, "carcinoma of the site299") == "D002289"


def test_mesh_adds_descriptors_and_keeps_our_concepts(base, write):
    records = [
        descriptor("D008175", "Lung Neoplasms", "C04.1", "Pulmonary Neoplasms"),
        descriptor("D900001", "Uveal Melanoma", "C04.2", "Melanoma of the Uvea"),
        descriptor("D900002", "Iris Melanoma", "C04.2.1"),
        descriptor("D900003", "EGFR-Mutant Lung Cancer", "C04.1.1"),
    ]
    extended = import_release(base, write(f"<DescriptorRecordSet>{''.join(records)}</DescriptorRecordSet>"))
    assert extended[term(extended, "pulmonary neoplasms")].name == "Lung cancer"
    assert term(extended, "melanoma of the uvea") == "disease:uveal-melanoma"
    assert extended.is_a(term(extended, "iris melanoma"), "disease:uveal-melanoma")
    assert extended.lookup("EGFR-mutant lung cancer") is None


def test_hgnc_adds_genes_and_follows_a_change_of_symbol(base, write):
    first = import_release(
        base, write(f"{HGNC_HEADER}\nOLDX1;old x;{CODING};NEWY22|EGFR\nPSX1P;p;Approved;pseudogene")
    )
    assert (term(first, "NEWY22"), term(first, "EGFR")) == ("gene:OLDX1", "gene:EGFR")
    assert first.lookup("PSX1P") is None
    second = import_release(first, write(f"{HGNC_HEADER}\nNEWX1;new x;{CODING};;OLDX1\nNEWY22;y;{CODING}"))
    assert term(second, "NEWX1") == "gene:OLDX1"
    assert term(second, "NEWY22") == "gene:NEWY22"


def test_civic_links_only_the_drugs_that_patients_responded_to(base, write):
    evidence = """molecular_profile;therapies;evidence_direction;evidence_level;significance;evidence_status
EGFR L858R;Newtinib,Cisplatin;Supports;B;Sensitivity/Response;accepted
EGFR L858R;Resistinib;Supports;B;Resistance;accepted
EGFR L858R;Resistinib;Supports;C;Sensitivity/Response;accepted
EGFR L858R;Mousetinib;Supports;D;Sensitivity/Response;accepted
EGFR L858R;Failtinib;Does Not Support;A;Sensitivity/Response;accepted
EGFR L858R AND EGFR T790M;Bothtinib;Supports;A;Sensitivity/Response;accepted
"""
    extended = import_release(base, write(evidence))
    assert extended.treatments("variant:EGFR:L858R") == ["drug:newtinib", "drug:osimertinib"]
    assert set(extended.table.ids) - set(base.table.ids) == {"drug:newtinib"}


@pytest.mark.parametrize(
    ("file", "name"),
    [("desc2019.xml", "Calcimycin"), ("supp2019.xml", "bevonium"), ("hgnc_complete_set.txt", "A1BG")],
)
def test_real_releases(base, shared, file, name):
    extended = import_release(base, shared / "formats" / file)
    assert extended[term(extended, name)].name == name


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        ("just some words", "not MeSH XML"),
        ("<html></html>", "no MeSH records"),
        ("<DescriptorRecordSet><DescriptorRecord>", "Cannot read"),
        ("<DescriptorRecordSet><DescriptorRecord/></DescriptorRecordSet>", "lacks a MeSH id"),
        ("symbol;name\nA1BG;alpha", "lacks the column 'status'"),
    ],
)
def test_a_bad_release_is_refused(base, write, text, problem):
    with pytest.raises(InputError, match=problem):
        import_release(base, write(text))
