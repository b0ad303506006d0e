"""MeSH's own XML releases: desc20NN.xml and supp20NN.xml."""

from collections.abc import Iterator
from pathlib import Path

from lxml import etree

from trialsift.model.vocabulary.build.mesh import MeshRecord

_RECORDS = ("DescriptorRecord", "SupplementalRecord")
_REGIMEN_CLASS = "2"


def read_mesh_xml(path: Path) -> Iterator[MeshRecord]:
    with path.open("rb") as stream:
        for _, record in etree.iterparse(stream, tag=_RECORDS, resolve_entities=False):
            yield _read(record)
            record.clear()


def _read(record: etree._Element) -> MeshRecord:
    def texts(place: str) -> list[str]:
        return [text for element in record.iterfind(place) if (text := (element.text or "").strip("* \n"))]

    prefix = "Descriptor" if record.tag == "DescriptorRecord" else "SupplementalRecord"
    ids, names = texts(f"{prefix}UI"), texts(f"{prefix}Name/String")
    if not (ids and names and ids[0][0] in "CD" and ids[0][1:].isdigit()):
        raise ValueError(f"the record on line {record.sourceline} lacks a MeSH id or a name")
    is_drug = (
        bool(texts("PharmacologicalActionList//DescriptorUI")) or record.get("SCRClass") == _REGIMEN_CLASS
    )
    # A drug's other concepts are its brands and codes; a disease's are narrower diseases.
    concepts = "Concept" if is_drug else "Concept[@PreferredConceptYN='Y']"
    return MeshRecord(
        id=ids[0],
        name=names[0],
        synonyms=texts(f"ConceptList/{concepts}/TermList/Term/String"),
        trees=texts("TreeNumberList/TreeNumber"),
        headings=texts("HeadingMappedToList//DescriptorUI"),
        is_drug=is_drug,
    )
