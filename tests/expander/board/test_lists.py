import pytest

from trialsift.expander.board.lists import read_list, read_spreadsheet
from trialsift.expander.expansion.intake import understand
from trialsift.expander.results.facts import fact_groups
from trialsift.indexer.generations.generation import packaged_vocabulary
from trialsift.model.errors import InputError
from trialsift.model.query import Edits

LIST = "Label,Age,Sex,Diagnosis,Markers\nZoë,58,F,NSCLC,EGFR L858R\nB,66,M,melanoma,\n"


def patient_of(entry):
    vocabulary = packaged_vocabulary()
    text, stated = entry.describe(vocabulary).intake.gathered(vocabulary)
    return understand(text, vocabulary, Edits(patient=stated)).patient


def facts(listed):
    return [(entry.label, fact_groups(patient_of(entry))) for entry in listed.entries]


def with_cell(column, cell, delimiter=","):
    rows = (["label", "diagnosis", column], ["A", "breast cancer", f'"{cell}"'])
    [entry] = read_spreadsheet("\n".join(map(delimiter.join, rows)).encode()).entries
    return patient_of(entry)


@pytest.mark.parametrize(
    "saved",
    [
        LIST.replace(",", ";").replace("\n", "\r\n").encode("cp1252"),
        LIST.replace(",", "\t").encode("utf-16"),
        f"Board of 12 May, 2026\n\n{LIST},,,,\n".encode("utf-8-sig"),
        f"{LIST}Label,Age,Sex,Diagnosis,Markers\n".replace(",58", ",58.0").encode(),
        "".join(",".join(reversed(line.split(","))) + "\n" for line in LIST.splitlines()).encode(),
        f",Details,,Notes,\n{LIST}".encode(),
        "".join(f",{line},\n" for line in LIST.splitlines()).encode(),
    ],
)
def test_a_list_is_the_same_however_it_was_saved(saved):
    expected = facts(read_spreadsheet(LIST.encode()))
    assert expected[0] == (
        "Zoë",
        {
            "Patient": ["58 years", "Female"],
            "Diagnosis": ["Non-small cell lung cancer"],
            "Markers": ["EGFR L858R"],
        },
    )
    assert facts(read_spreadsheet(saved)) == expected


@pytest.mark.parametrize(
    ("column", "cell", "fact"),
    [
        ("brain mets", "no", "No brain metastases"),
        ("Brain_mets?", "0", "No brain metastases"),
        ("brain mets", "TRUE", "Brain metastases"),
        ("metastatic", "Y", "Stage IV, metastatic"),
        ("stage", "IIA", "Stage IIA, early"),
        ("HER2", "negative", "HER2-negative"),
        ("prior therapy", "none", "Untreated"),
        ("treatment", "letrozole; palbociclib", "Palbociclib"),
        ("lines", "3", "3 prior lines"),
        ("PS", "2", "ECOG 2"),
        ("age", "18 months", "18 months"),
        ("age", "58.5", "58.5 years"),
        ("creatinine", "1.4 mg/dL", "Creatinine 1.4"),
        ("creatinine", "1,85 mg/dL", "Creatinine 1.85 mg/dl"),
        ("bilirubin", "0,850", "Bilirubin 0.85"),
        ("platelets", "1.50E+05", "Platelets 150000"),
        ("platelets", "150,000", "Platelets 150000"),
        ("Hb (g/L)", "95", "Hemoglobin 95 g/l"),
        ("PD-L1 (%)", "60", "PD-L1 TPS 60"),
        ("PD-L1", "60,00%", "PD-L1 TPS 60"),
        ("brain mets", "0.0", "No brain metastases"),
        ("brain mets", "treated", "Treated brain metastases"),
        ("prior surgery", "1", "Surgery"),
        ("HIV", "yes", "HIV infection"),
        ("ER", "+", "ER-positive"),
        ("ER", "FALSE", "ER-negative"),
        ("HER2", "0", "HER2-negative"),
        ("notes", "Sjo\u0308gren syndrome", "Sjogren syndrome"),
    ],
)
def test_a_cell_is_read_by_its_column(column, cell, fact):
    patient = with_cell(column, cell)
    groups = fact_groups(patient)
    assert any(label.startswith(fact) for labels in groups.values() for label in labels), groups
    assert "Sought" not in groups and patient.warnings == []


def test_what_is_unknown_says_nothing_and_what_is_not_understood_is_reported():
    assert fact_groups(with_cell("HER2", "pending")) == {"Diagnosis": ["Breast cancer"]}
    broken = with_cell("creatinine", "#DIV/0!")
    assert not broken.measures and "spreadsheet's error" in broken.warnings[0]
    assert not with_cell("metastatic", "no").metastatic
    assert with_cell("stage", "xyzzy").warnings == ["Nothing was read in the column “stage”."]
    with pytest.raises(InputError, match="“ecog” is out of range"):
        with_cell("ECOG", "7")


@pytest.mark.parametrize(
    ("column", "cell", "warning"),
    [
        ("ECOG", "1-Feb", "a date"),
        ("creatinine", "01. Mrz", "a date"),
        ("creatinine", "Jan 25", "a date"),
        ("platelets", "150.000", "decimals or for thousands"),
        ("bilirubin", "1,250 mg/dL", "decimals or for thousands"),
        ("brain mets", "FALSCH", "Nothing was read"),
    ],
)
def test_a_cell_that_a_spreadsheet_made_doubtful_is_unknown_and_reported(column, cell, warning):
    patient = with_cell(column, cell, ";")
    assert fact_groups(patient) == {"Diagnosis": ["Breast cancer"]} and warning in patient.warnings[0]


def test_a_zero_under_a_treatment_means_never_had():
    assert fact_groups(with_cell("prior surgery", "0"))["Never had"] == ["Surgery"]


def test_a_name_is_not_read_as_a_disease():
    listed = read_spreadsheet(b"label,surname,diagnosis\nA,Hodgkin,melanoma")
    assert facts(listed) == [("A", {"Diagnosis": ["Melanoma"]})] and "surname" in listed.notes[0]


def test_a_stray_comma_shifts_no_cell():
    assert "Markers" in facts(read_spreadsheet(b"label,note\nA,melanoma, BRAF V600E"))[0][1]
    with pytest.raises(InputError, match="more cells"):
        facts(read_spreadsheet(b"label,markers,age\nA,BRAF V600E, NRAS,58"))


@pytest.mark.parametrize(
    ("saved", "message"),
    [
        (b"A,58F NSCLC\nB,melanoma", "no header"),
        (b"age,diagnosis\n58,NSCLC", "no labels"),
        (b'label,note\nA,"NSCLC\nB,melanoma', "quotation marks"),
        (b"PK\x03\x04", "save it as CSV"),
    ],
)
def test_a_list_that_could_be_misread_is_refused(saved, message):
    with pytest.raises(InputError, match=message):
        read_spreadsheet(saved)


def test_only_a_list_on_the_disk_can_name_files(tmp_path):
    (tmp_path / "a.txt").write_text("melanoma")
    (tmp_path / "list.csv").write_text("label,file\nA,a.txt")
    assert facts(read_list(tmp_path / "list.csv")) == [("A", {"Diagnosis": ["Melanoma"]})]
    with pytest.raises(InputError, match="cannot name files"):
        facts(read_spreadsheet(f"label,file\nA,{tmp_path / 'a.txt'}".encode()))


def test_a_folder_has_a_patient_for_each_name_or_folder(tmp_path):
    (tmp_path / "P2").mkdir()
    files = {
        "P10.txt": "melanoma",
        "P10.json": '{"ecog": 1}',
        "P2/a": "NSCLC",
        "P2/b": "KRAS G12C",
        ".DS_Store": "x",
    }
    for name, content in files.items():
        (tmp_path / name).write_text(content)
    assert facts(read_list(tmp_path)) == [
        ("P2", {"Diagnosis": ["Non-small cell lung cancer"], "Markers": ["KRAS G12C"]}),
        ("P10", {"Patient": ["ECOG 1"], "Diagnosis": ["Melanoma"]}),
    ]


def test_a_name_is_the_label_only_if_there_is_no_other_and_then_with_a_warning():
    listed = read_spreadsheet(b"name,case,diagnosis\nZebedee,A,melanoma")
    assert listed.entries[0].label == "A" and listed.notes == ("These columns were not read: name.",)
    listed = read_spreadsheet(b"MRN,diagnosis\n4417,melanoma")
    assert listed.entries[0].label == "4417" and "may identify" in listed.notes[0]
