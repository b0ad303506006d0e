import copy
import gzip
import re

import pytest
from registry_double import gone_stale
from studies import FULL_JSON, FULL_XML, NEW_CSV, as_json, as_tar, as_zip, nct, study, write

from trialsift.indexer.sources.formats import values
from trialsift.indexer.sources.formats.api_json import parse_json
from trialsift.indexer.sources.formats.legacy_xml import parse_xml, without_results
from trialsift.indexer.sources.formats.record import BadRecord
from trialsift.indexer.sources.formats.text import markdown_text, plain_text
from trialsift.indexer.sources.read import read_trials
from trialsift.model.errors import InputError
from trialsift.model.trial import Contact, Intervention, Site, StudyArm


def test_xml_and_json_give_the_same_record():
    trial = parse_json(as_json(FULL_JSON))
    assert parse_xml(FULL_XML) == parse_xml(without_results(FULL_XML)) == trial
    assert trial.summary.endswith("that are < 5 cm across [by CT].\nIt is randomised.")
    assert "- One of these:\n  1. An exon 19 deletion" in trial.criteria
    assert "certified laboratory within a year\n  2. L858R\nExclusion Criteria:\n" in trial.criteria
    assert trial.criteria.endswith("- QTc > 470 ms")
    assert (trial.min_age_years, trial.max_age_years, trial.start_date) == (0.5, None, "2019-09")
    assert trial.arms == [StudyArm("A", "ACTIVE_COMPARATOR", "", ["Osimertinib"])]
    assert trial.sites[0].contacts == [Contact("Desk", "555-0100")]


def test_results_are_cut_out_unparsed():
    assert b"participant_flow" not in without_results(FULL_XML)


def test_json_that_r_boxed_or_that_has_nulls_reads_the_same():
    def boxed(value):
        if isinstance(value, dict):
            return {key: boxed(item) for key, item in value.items()}
        return [boxed(item) for item in value] if isinstance(value, list) else [value]

    with_nulls = copy.deepcopy(FULL_JSON)
    with_nulls["protocolSection"]["eligibilityModule"]["maximumAge"] = None
    assert parse_json(as_json(boxed(FULL_JSON))) == parse_json(as_json(with_nulls)) == parse_xml(FULL_XML)


def test_impossible_coordinates_are_missing_ones():
    sites = {"locations": [{"geoPoint": {"lat": 147.6, "lon": 2}}, {"geoPoint": {"lat": 0, "lon": 0}}]}
    trial = parse_json(as_json(study(1, contactsLocationsModule=sites)))
    assert [(site.lat, site.lon) for site in trial.sites] == [(None, None), (0, 0)]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
@pytest.mark.parametrize("entity", ['"lol"', 'SYSTEM "{secret}"'])
def test_xml_entities_are_refused(tmp_path, entity, encoding):
    entity = entity.format(secret=write(tmp_path / "secret.txt", b"swordfish").as_uri())
    body = "<clinical_study><id_info><nct_id>NCT00000001</nct_id></id_info><brief_title>&a;</brief_title>"
    with pytest.raises(BadRecord, match="DOCTYPE"):
        parse_xml(f"<!DOCTYPE clinical_study [<!ENTITY a {entity}>]>{body}</clinical_study>".encode(encoding))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("* a\n\n  more of a\n  * b\n* c", "- a\n  more of a\n  - b\n- c"),
        ("9. a\n10. b\n    * c", "9. a\n10. b\n  - c"),
        ("-  a\n\n          -  b\n\n        Heading:", "- a\n- b\nHeading:"),
        ("x" * 70 + "\n      * deep item", "x" * 70 + "\n- deep item"),
        ("x" * 70 + " grade\n      2. or less", "x" * 70 + " grade 2. or less"),
        ("ANC \\&amp;gt; 1.5 x 10\\^9, R&D; 1\\) a", "ANC > 1.5 x 10^9, R&D; 1) a"),
        ("-5 to 2.5\tdegrees\r\n\r\n", "-5 to 2.5 degrees"),
    ],
)
def test_text_has_one_item_to_a_line(text, expected):
    assert markdown_text(text) == expected


def test_xml_text_keeps_its_backslashes():
    assert plain_text("and\\/or") == "and\\/or"


@pytest.mark.parametrize(
    ("age", "years"), [("18 Years", 18), ("18 months", 1.5), ("4 Weeks", 28 / 365.25), ("N/A", None)]
)
def test_ages_are_in_years(age, years):
    assert values.years(age) == pytest.approx(years, abs=1e-6)


@pytest.mark.parametrize(
    "text",
    ["September 20, 2018", "9/20/2018", "20/09/18", "20.09.2018", "20-Sep-18", "2018-09-20 00:00:00"],
)
def test_spellings_of_a_day(text):
    assert values.date(text) == "2018-09-20"


def test_a_partial_date_gains_no_day():
    assert [values.date(text) for text in ("May 2020", "May-20", "2020", "")] == ["2020-05"] * 2 + [
        "2020",
        "",
    ]


@pytest.mark.parametrize(
    ("text", "cause"),
    [("01/02/2024", "month first or day first"), ("2024-02-30", "not a date"), ("43363", "not a")],
)
def test_a_doubtful_date_is_not_guessed(text, cause):
    with pytest.raises(BadRecord, match=cause):
        values.date(text)


def read_csv(tmp_path, text, encoding="utf-8"):
    return list(read_trials([write(tmp_path / "trials.csv", text.encode(encoding))]))


def test_a_row_of_the_present_layout(tmp_path):
    [trial] = read_csv(tmp_path, NEW_CSV)
    assert (trial.title, trial.status, trial.min_age_years) == ("Osimertinib, Again", "COMPLETED", None)
    assert trial.interventions == [Intervention("Osimertinib", "DRUG"), Intervention("SBRT", "RADIATION")]
    assert trial.sites == [
        Site("Lakeside", "Seattle", "Washington", "United States"),
        Site("Hôpital Nord", "Lyon", "", "France"),
    ]


def test_a_row_of_the_classic_layout_without_an_id_column(tmp_path):
    [trial] = read_csv(
        tmp_path,
        "Rank,Status,Age,Phases,Sponsor/Collaborators,Locations,URL\n"
        '1,Unknown status,"up to 6 Months \xa0 (Child)",Not Applicable,Lead|Other,'
        '"Ward 2, City Hospital, Seoul, Korea, Republic of",https://ClinicalTrials.gov/show/NCT00000002\n',
    )
    assert (trial.nct_id, trial.status, trial.phases, trial.sponsor) == (
        "NCT00000002",
        "UNKNOWN",
        ["NA"],
        "Lead",
    )
    assert (trial.min_age_years, trial.max_age_years) == (None, 0.5)
    assert trial.sites == [Site("Ward 2, City Hospital", "Seoul", "", "Korea, Republic of")]


@pytest.mark.parametrize(
    "resave",
    [
        lambda text: "\ufeff" + text,
        lambda text: text.replace("\n", "\r\n"),
        lambda text: text.replace("\n", "\r"),
        lambda text: re.sub(",(?! )", ";", text),
        lambda text: re.sub(",(?! )", "\t", text),
        lambda text: "Lung trials, June\n\n" + text + ",,,,,,,,\n\n",
        lambda text: text.replace("\n", ",,\n"),
        lambda text: text.replace("NCT Number", " NCT NUMBER "),
        lambda text: text.replace("2025-06-30", "6/30/2025").replace("1200", '"1,200"'),
    ],
)
def test_a_spreadsheet_saved_again_reads_the_same(tmp_path, resave):
    assert read_csv(tmp_path, resave(NEW_CSV)) == read_csv(tmp_path, NEW_CSV)


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
@pytest.mark.parametrize("name", ["a.csv", "a.csv.gz", "a.zip", "a.tar"])
def test_excels_other_encodings_read_the_same(tmp_path, encoding, name):
    data = NEW_CSV.encode(encoding)
    packed = {
        "a.csv.gz": gzip.compress(data),
        "a.zip": as_zip({"a.csv": data}),
        "a.tar": as_tar({"a.csv": data}),
    }
    assert list(read_trials([write(tmp_path / name, packed.get(name, data))])) == read_csv(tmp_path, NEW_CSV)


def dated(*dates):
    return "NCT Number,Start Date\n" + "".join(f"{nct(number)},{date}\n" for number, date in enumerate(dates))


@pytest.mark.parametrize(
    ("dates", "expected"),
    [
        (["3/5/2024", "2024-01", "3/25/2024", "1/2/24"], "2024-03-05 2024-01 2024-03-25 2024-01-02"),
        (["3/5/2024 0:00", "4/4/2024", "25/3/2024 0:00"], "2024-05-03 2024-04-04 2024-03-25"),
        (["3/25/2024", "25/3/2024"], "2024-03-25 2024-03-25"),
    ],
)
def test_one_date_settles_the_order_of_the_others(tmp_path, dates, expected):
    assert [trial.start_date for trial in read_csv(tmp_path, dated(*dates))] == expected.split()


@pytest.mark.parametrize("ending", ["?rank=1", "?cond=HIV/AIDS&rank=1", "#locations", "/"])
def test_an_address_may_go_on_after_the_id(tmp_path, ending):
    [trial] = read_csv(tmp_path, f"Study URL\nhttps://clinicaltrials.gov/study/{nct(1)}{ending}\n")
    assert trial.nct_id == nct(1)


@pytest.mark.parametrize(
    ("text", "encoding", "cause"),
    [
        (NEW_CSV, "utf-32", "save it as UTF-8"),
        (dated("3/5/2024", "3/25/2024", "25/3/2024"), "utf-8", "both orders, 3/25/2024 and 25/3/2024"),
        (NEW_CSV.replace("NCT Number", "Id"), "utf-8", "'NCT Number' column"),
        (NEW_CSV.replace("2025-06-30", "6/7/2025"), "utf-8", "line 2: the date 6/7/2025 could be"),
        (NEW_CSV.replace("COMPLETED", "Open"), "utf-8", "'Open' is not a recruitment status"),
        (NEW_CSV.replace("Age", "Sex"), "utf-8", "'ADULT' is not All, Female or Male"),
        (NEW_CSV.replace('"', ""), "utf-8", "line 2: it has 17 cells for 9 columns"),
    ],
)
def test_an_unreadable_spreadsheet_gets_its_cause(tmp_path, text, encoding, cause):
    with pytest.raises(InputError, match=cause):
        read_csv(tmp_path, text, encoding)


@pytest.mark.parametrize(
    ("name", "count"),
    [
        ("api-v2-page.json", 10),
        ("csv-new-all-columns.csv", 172),
        ("csv-old-crlf.csv", 100),
        ("csv-old-small.csv", 100),
    ],
)
def test_real_downloads_are_read_whole(shared, name, count):
    trials = list(read_trials([shared / "formats" / name]))
    assert len(trials) == count
    assert all(trial.title and trial.status and trial.last_update for trial in trials)


@pytest.mark.parametrize(
    ("last_known", "status"), [("Active, not recruiting", "ACTIVE_NOT_RECRUITING"), ("Recruiting", "UNKNOWN")]
)
def test_a_stale_trial_that_had_closed_stays_closed_with_its_sites(last_known, status):
    from_xml = parse_xml(
        f"""<clinical_study><id_info><nct_id>{nct(1)}</nct_id></id_info>
        <overall_status>Unknown status</overall_status><last_known_status>{last_known}</last_known_status>
        <location><facility><name>Lakeside</name></facility></location></clinical_study>""".encode()
    )
    sites = {"locations": [{"facility": "Lakeside"}]}
    stale = gone_stale(study(1, status=values.code(last_known), contactsLocationsModule=sites))
    for trial in (from_xml, parse_json(as_json(stale))):
        assert (trial.status, len(trial.open_sites)) == (status, int(status == "UNKNOWN"))


def test_a_telephone_extension_is_kept():
    from_xml = parse_xml(FULL_XML.replace(b"</phone>", b"</phone><phone_ext>42</phone_ext>"))
    assert from_xml == parse_json(as_json(FULL_JSON).replace(b'"phone":', b'"phoneExt": "42", "phone":'))
    assert from_xml.sites[0].contacts == [Contact("Desk", "555-0100", extension="42")]


def test_criteria_pasted_as_html_become_lines():
    pasted = "<ul><li>Age < 70</li></ul><p>Exclusion Criteria:</p><ul><li>Gout</li></ul>"
    assert plain_text(pasted) == "- Age < 70\nExclusion Criteria:\n- Gout"
