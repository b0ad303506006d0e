"""Invented studies in the registry's formats, and archives of them."""

import io
import json
import tarfile
import zipfile


def nct(number):
    return f"NCT{number:08}"


def study(number, title="Osimertinib in Lung Cancer", date="2025-03-01", status="RECRUITING", **modules):
    dated = {"lastUpdatePostDateStruct": {"date": date}} if date else {}
    protocol = {
        "identificationModule": {"nctId": nct(number), "briefTitle": title},
        "statusModule": {"overallStatus": status, **dated},
        "conditionsModule": {"conditions": ["Lung Cancer"]},
    }
    return {"protocolSection": protocol | modules}


def studies(count, first=1, **details):
    return [study(number, **details) for number in range(first, first + count)]


def as_json(value):
    return json.dumps(value).encode()


def as_lines(items):
    return b"".join(as_json(item) + b"\n" for item in items)


def members(items):
    return {f"{number}.json": as_json(item) for number, item in enumerate(items)}


def as_zip(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return buffer.getvalue()


def as_tar(files, compression=""):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode=f"w:{compression}") as archive:
        for name, data in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(data)
            archive.addfile(member, io.BytesIO(data))
    return buffer.getvalue()


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else as_json(content))
    return path


FULL_JSON = {
    "protocolSection": {
        "identificationModule": {
            "nctId": "NCT00000001",
            "nctIdAliases": ["NCT00000009"],
            "briefTitle": "Osimertinib & Radiation",
            "officialTitle": "A Trial of Osimertinib",
            "acronym": "ORBIT",
        },
        "statusModule": {
            "overallStatus": "ACTIVE_NOT_RECRUITING",
            "startDateStruct": {"date": "2019-09"},
            "completionDateStruct": {"date": "2027-01-31"},
            "lastUpdatePostDateStruct": {"date": "2024-03-04"},
        },
        "sponsorCollaboratorsModule": {"leadSponsor": {"name": "Lakeside Cancer Center"}},
        "descriptionModule": {
            "briefSummary": "This trial asks whether radiation adds anything to osimertinib for "
            "tumours that are \\< 5 cm across \\[by CT\\].\n\nIt is randomised."
        },
        "conditionsModule": {"conditions": ["Lung Cancer"], "keywords": ["EGFR"]},
        "designModule": {
            "studyType": "INTERVENTIONAL",
            "phases": ["PHASE1", "PHASE2"],
            "designInfo": {"primaryPurpose": "SUPPORTIVE_CARE"},
            "enrollmentInfo": {"count": 1200},
        },
        "armsInterventionsModule": {
            "armGroups": [
                {"label": "A", "type": "ACTIVE_COMPARATOR", "interventionNames": ["Drug: Osimertinib"]}
            ],
            "interventions": [
                {"type": "DRUG", "name": "Osimertinib", "description": "Daily", "otherNames": ["AZD9291"]}
            ],
        },
        "outcomesModule": {
            "primaryOutcomes": [{"measure": "Survival", "timeFrame": "2 years"}],
            "secondaryOutcomes": [{"measure": "Response"}],
        },
        "eligibilityModule": {
            "eligibilityCriteria": "Inclusion Criteria:\n\n* One of these:\n\n  1. An exon 19 deletion "
            "that was found in tissue or in plasma by a certified laboratory within a year\n  2. L858R\n\n"
            "Exclusion Criteria:\n\n* QTc \\> 470 ms",
            "sex": "ALL",
            "minimumAge": "6 Months",
        },
        "contactsLocationsModule": {
            "centralContacts": [{"name": "Trials Office", "email": "trials@example.org"}],
            "locations": [
                {
                    "facility": "Lakeside",
                    "city": "Seattle",
                    "state": "Washington",
                    "country": "United States",
                    "status": "NOT_YET_RECRUITING",
                    "contacts": [{"name": "Desk", "phone": "555-0100"}, {"name": "Investigator"}],
                }
            ],
        },
    },
    "resultsSection": {"participantFlowModule": {}},
}

FULL_XML = b"""<?xml version="1.0" encoding="UTF-8"?>
<clinical_study>
  <id_info><nct_id>NCT00000001</nct_id><nct_alias>NCT00000009</nct_alias></id_info>
  <brief_title>Osimertinib &amp; Radiation</brief_title>
  <acronym>ORBIT</acronym>
  <official_title>A Trial of Osimertinib</official_title>
  <sponsors><lead_sponsor><agency>Lakeside Cancer Center</agency></lead_sponsor></sponsors>
  <brief_summary>
    <textblock>
      This trial asks whether radiation adds anything to osimertinib for tumours that are &lt; 5 cm&#xD;
      across [by CT].&#xD;
&#xD;
      It is randomised.&#xD;
    </textblock>
  </brief_summary>
  <overall_status>Active, not recruiting</overall_status>
  <start_date>September 2019</start_date>
  <completion_date type="Anticipated">January 31, 2027</completion_date>
  <phase>Phase 1/Phase 2</phase>
  <study_type>Interventional</study_type>
  <study_design_info><primary_purpose>Supportive Care</primary_purpose></study_design_info>
  <primary_outcome><measure>Survival</measure><time_frame>2 years</time_frame></primary_outcome>
  <secondary_outcome><measure>Response</measure></secondary_outcome>
  <enrollment>1200</enrollment>
  <condition>Lung Cancer</condition>
  <arm_group>
    <arm_group_label>A</arm_group_label><arm_group_type>Active Comparator</arm_group_type>
  </arm_group>
  <intervention>
    <intervention_type>Drug</intervention_type>
    <intervention_name>Osimertinib</intervention_name>
    <description>Daily</description>
    <arm_group_label>A</arm_group_label>
    <other_name>AZD9291</other_name>
  </intervention>
  <eligibility>
    <criteria>
      <textblock>
        Inclusion Criteria:

          -  One of these:

               1. An exon 19 deletion that was found in tissue or in plasma by a certified
                  laboratory within a year

               2. L858R

        Exclusion Criteria:

          -  QTc &gt; 470 ms
      </textblock>
    </criteria>
    <gender>Both</gender>
    <minimum_age>6 Months</minimum_age>
    <maximum_age>N/A</maximum_age>
  </eligibility>
  <overall_contact><last_name>Trials Office</last_name><email>trials@example.org</email></overall_contact>
  <location>
    <facility>
      <name>Lakeside</name>
      <address><city>Seattle</city><state>Washington</state><country>United States</country></address>
    </facility>
    <status>Not yet recruiting</status>
    <contact><last_name>Desk</last_name><phone>555-0100</phone></contact>
    <investigator><last_name>Investigator</last_name></investigator>
  </location>
  <last_update_posted>March 4, 2024</last_update_posted>
  <keyword>EGFR</keyword>
  <clinical_results><participant_flow/></clinical_results>
</clinical_study>
"""

NEW_CSV = (
    "NCT Number,Study Title,Study Status,Interventions,Age,Phases,Enrollment,Last Update Posted,Locations\n"
    'NCT00000001,"Osimertinib, Again",COMPLETED,DRUG: Osimertinib|RADIATION: SBRT,ADULT,PHASE1|PHASE2,1200,'
    '2025-06-30,"Lakeside, Seattle, Washington, 98109, United States|Hôpital Nord, Lyon, 69004, France"\n'
)
