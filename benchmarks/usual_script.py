"""The load as people usually write it: one process that reads, tags MeSH and sends bulks of 500.

    python benchmarks/usual_script.py INDEX FOLDER

It shares nothing with the product but the connection, and fits no recommender.
"""

import json
import sys
import tarfile
import xml.etree.ElementTree as ET
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

import ahocorasick
from common import SHARED
from peers import table_rows

from trialsift.indexer.engine.client import NDJSON
from trialsift.settings import Settings, connect

Document = dict[str, Any]

# For each field, its path in the legacy XML and under the JSON's protocolSection.
TEXTS = {
    "title": ("brief_title", "identificationModule/briefTitle"),
    "official_title": ("official_title", "identificationModule/officialTitle"),
    "keywords": ("keyword", "conditionsModule/keywords"),
    "conditions": ("condition", "conditionsModule/conditions"),
    "summary": ("brief_summary/textblock", "descriptionModule/briefSummary"),
    "description": ("detailed_description/textblock", "descriptionModule/detailedDescription"),
    "interventions": ("intervention/intervention_name", "armsInterventionsModule/interventions/name"),
    "criteria": ("eligibility/criteria/textblock", "eligibilityModule/eligibilityCriteria"),
    "primary_outcomes": ("primary_outcome/measure", "outcomesModule/primaryOutcomes/measure"),
    "secondary_outcomes": ("secondary_outcome/measure", "outcomesModule/secondaryOutcomes/measure"),
}
CODES = {
    "nct_id": ("id_info/nct_id", "identificationModule/nctId"),
    "status": ("overall_status", "statusModule/overallStatus"),
    "phases": ("phase", "designModule/phases"),
    "sex": ("eligibility/gender", "eligibilityModule/sex"),
    "min_age": ("eligibility/minimum_age", "eligibilityModule/minimumAge"),
    "max_age": ("eligibility/maximum_age", "eligibilityModule/maximumAge"),
    "countries": ("location/facility/address/country", "contactsLocationsModule/locations/country"),
}
FIELDS = TEXTS | CODES


def read_documents(folder: Path) -> Iterator[Document]:
    for path in sorted(folder.glob("*.tar.xz")):
        with tarfile.open(path) as archive:
            for member in archive:
                if not (file := archive.extractfile(member)):
                    continue
                if member.name.endswith(".xml"):
                    root = ET.fromstring(file.read())
                    yield {name: [e.text or "" for e in root.findall(at)] for name, (at, _) in FIELDS.items()}
                else:
                    protocol = json.load(file)["protocolSection"]
                    yield {name: json_values(protocol, at) for name, (_, at) in FIELDS.items()}


def json_values(protocol: Any, path: str) -> list[str]:
    found = [protocol]
    for key in path.split("/"):
        values = [parent[key] for parent in found if key in parent]
        found = [item for value in values for item in (value if isinstance(value, list) else [value])]
    return found


def mesh_automaton() -> Any:
    automaton = ahocorasick.Automaton()
    for row in table_rows(SHARED / "vocabulary" / "mesh-descriptors.tsv.xz"):
        for name in filter(None, [row["name"], *row["entry_terms"].split("|")]):
            automaton.add_word(name.lower(), (len(name), row["name"]))
    automaton.make_automaton()
    return automaton


def tagged(document: Document, automaton: Any) -> Document:
    text = " " + " ".join(value for name in TEXTS for value in document[name]).lower() + " "
    mesh = {
        term
        for end, (length, term) in automaton.iter(text)
        if not text[end - length].isalnum() and not text[end + 1].isalnum()
    }
    return {**document, "mesh": sorted(mesh)}


def main(index: str, folder: Path) -> None:
    settings = Settings.from_environment()
    engine = connect(settings)
    properties = {name: {"type": "text", "analyzer": settings.analyzer} for name in TEXTS}
    properties |= {name: {"type": "keyword"} for name in [*CODES, "mesh"]}
    engine.request("PUT", f"/{index}", {"mappings": {"properties": properties}})
    automaton = mesh_automaton()
    documents = (tagged(document, automaton) for document in read_documents(folder))
    while bulk := list(islice(documents, 500)):
        lines = (line for document in bulk for line in ({"index": {"_id": document["nct_id"][0]}}, document))
        body = "".join(json.dumps(line) + "\n" for line in lines).encode()
        if engine.request("POST", f"/{index}/_bulk", body, content_type=NDJSON, timeout=300)["errors"]:
            sys.exit("The engine rejected some documents.")
    engine.request("POST", f"/{index}/_refresh", timeout=300)


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]))
