"""A study in the XML of the classic site, which TREC also uses, as a trial."""

import re
from collections import defaultdict
from collections.abc import Iterable

from lxml import etree

from trialsift.indexer.sources.formats import values
from trialsift.indexer.sources.formats.record import BadRecord
from trialsift.indexer.sources.formats.text import one_line, plain_text
from trialsift.model.trial import Contact, Intervention, Site, StudyArm, Trial

Element = etree._Element

_PARSER = etree.XMLParser(
    resolve_entities=False, remove_comments=True, remove_pis=True, remove_blank_text=True, collect_ids=False
)
_PURPOSE = re.compile(r"Primary Purpose: *([^,|]+)")
_RESULTS_START, _RESULTS_END = b"<clinical_results>", b"</clinical_results>"


def without_results(data: bytes) -> bytes:
    """The results come last and can be most of the file, so they are cut out unparsed."""
    end = data.rfind(_RESULTS_END, -200)
    start = data.find(_RESULTS_START) if end > 0 else -1
    return data[:start] + data[end + len(_RESULTS_END) :] if start > 0 else data


def primary_purpose(design: str) -> str:
    """From the one line that older XML and CSV give for a study's design."""
    match = _PURPOSE.search(design)
    return values.code(match[1]) if match else ""


def parse_xml(data: bytes) -> Trial:
    study = _Children(_root(data))
    ids, eligibility = study.child("id_info"), study.child("eligibility")
    interventions = [_Children(element) for element in study["intervention"]]
    return Trial(
        nct_id=values.trial_id(ids.text("nct_id")),
        title=study.line("brief_title"),
        official_title=study.line("official_title"),
        acronym=study.line("acronym"),
        former_ids=ids.lines("nct_alias"),
        conditions=study.lines("condition"),
        keywords=study.lines("keyword"),
        summary=study.block("brief_summary"),
        description=study.block("detailed_description"),
        interventions=[_intervention(intervention) for intervention in interventions],
        arms=_arms(study["arm_group"], interventions),
        primary_outcomes=_measures(study["primary_outcome"]),
        secondary_outcomes=_measures(study["secondary_outcome"]),
        criteria=eligibility.block("criteria"),
        sex=values.sex(eligibility.text("gender")),
        min_age_years=values.years(eligibility.text("minimum_age")),
        max_age_years=values.years(eligibility.text("maximum_age")),
        status=values.status(study.text("overall_status"), study.text("last_known_status")),
        phases=values.phases(study.text("phase")),
        study_type=values.code(study.text("study_type")),
        primary_purpose=values.code(study.child("study_design_info").text("primary_purpose"))
        or primary_purpose(study.text("study_design")),
        sponsor=study.child("sponsors").child("lead_sponsor").line("agency"),
        enrollment=values.count(study.text("enrollment")),
        start_date=values.date(study.text("start_date")),
        completion_date=values.date(study.text("completion_date")),
        first_posted=values.date(study.text("study_first_posted") or study.text("firstreceived_date")),
        last_update=values.date(study.text("last_update_posted") or study.text("lastchanged_date")),
        sites=[_site(location) for location in study["location"]],
        contacts=_contacts(study["overall_contact"] + study["overall_contact_backup"]),
    )


class _Children(defaultdict[object, list[Element]]):
    """An element's children by tag. One pass over them is far quicker than a `find` for each."""

    def __init__(self, parent: Iterable[Element]) -> None:
        super().__init__(list)
        for element in parent:
            self[element.tag].append(element)

    def child(self, tag: str) -> "_Children":
        return _Children(self[tag][0] if self[tag] else ())

    def text(self, tag: str) -> str:
        elements = self[tag]
        return elements[0].text or "" if elements else ""

    def line(self, tag: str) -> str:
        return one_line(self.text(tag))

    def lines(self, tag: str) -> list[str]:
        return values.names(element.text or "" for element in self[tag])

    def block(self, tag: str) -> str:
        return plain_text(self.child(tag).text("textblock"))


def _root(data: bytes) -> Element:
    try:
        root = etree.fromstring(data, _PARSER)
    except etree.XMLSyntaxError as error:
        raise BadRecord(f"it is not well-formed XML ({error.msg})") from None
    if root.getroottree().docinfo.internalDTD is not None:
        raise BadRecord("it has a DOCTYPE, which can declare entities and which the registry never writes")
    if root.tag != "clinical_study":
        raise BadRecord("its root element is not <clinical_study>")
    return root


def _texts(parent: Element) -> defaultdict[object, str]:
    return defaultdict(str, {element.tag: element.text or "" for element in parent})


def _measures(outcomes: list[Element]) -> list[str]:
    return values.names(measure.text or "" for outcome in outcomes for measure in outcome.iter("measure"))


def _intervention(intervention: _Children) -> Intervention:
    return Intervention(
        intervention.line("intervention_name"),
        values.code(intervention.text("intervention_type")),
        plain_text(intervention.text("description")),
        intervention.lines("other_name"),
    )


def _arms(groups: list[Element], interventions: list[_Children]) -> list[StudyArm]:
    """Here each intervention names its arms, and not the other way round."""
    given = defaultdict(list)
    for intervention in interventions:
        for label in intervention.lines("arm_group_label"):
            given[label].append(intervention.line("intervention_name"))
    arms = []
    for group in map(_texts, groups):
        label, kind = one_line(group["arm_group_label"]), values.code(group["arm_group_type"])
        arms.append(StudyArm(label, kind, plain_text(group["description"]), given[label]))
    return arms


def _site(location: Element) -> Site:
    site = Site()
    for element in location.iter("name", "city", "state", "country", "status", "contact", "contact_backup"):
        match element.tag:
            case "name":
                site.facility = one_line(element.text or "")
            case "city" | "state" | "country" as tag:
                setattr(site, tag, one_line(element.text or ""))
            case "status":
                site.status = values.code(element.text or "")
            case _:
                site.contacts += _contacts([element])
    return site


def _contacts(elements: list[Element]) -> list[Contact]:
    people = map(_texts, elements)
    return [
        Contact(p["last_name"], p["phone"], p["email"], p["phone_ext"])
        for p in people
        if p["phone"] or p["email"]
    ]
