"""A packet as one page that needs nothing beside it, or as a spreadsheet."""

from collections.abc import Callable, Iterator
from functools import cache

import msgspec
from jinja2 import Environment, PackageLoader, StrictUndefined, Template

from trialsift.expander.board.packet import BoardPatient, Packet
from trialsift.expander.results import wording
from trialsift.expander.results.facts import fact_groups
from trialsift.model.trial import Contact
from trialsift.webui.api.spreadsheet import HIT_COLUMNS, csv_bytes

# The page may style itself, and can load and run nothing.
PACKET_POLICY = "default-src 'none'; style-src 'unsafe-inline'"

_PATIENT_COLUMNS = ("label", "problem", "facts", "patient_warnings", "ask_next", "matching_trials")
_TRIAL_COLUMNS = ("rank", *HIT_COLUMNS, "deciding_criteria", "contact_site", "contacts")


@cache
def _template() -> Template:
    loader = PackageLoader("trialsift.webui.board")
    environment = Environment(
        loader=loader, autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    return environment.get_template("packet.html")


def packet_html(packet: Packet) -> bytes:
    helpers = {"wording": wording, "fact_groups": fact_groups, "contact_line": _contact_line}
    return _template().render(packet=packet, policy=PACKET_POLICY, **helpers).encode(errors="replace")


def packet_csv(packet: Packet) -> bytes:
    """A row for each trial of each patient, and one for a patient who has none."""
    common = ["; ".join(packet.filters), " ".join(packet.notes), packet.source]
    rows = ([*row, *common] for patient in packet.patients for row in _rows(patient))
    return csv_bytes([*_PATIENT_COLUMNS, *_TRIAL_COLUMNS, "filters", "notes", "source"], rows)


def _rows(listed: BoardPatient) -> Iterator[list[object]]:
    facts = fact_groups(listed.patient) if listed.patient else {}
    about: list[object] = [
        listed.label,
        listed.error or "",
        " | ".join(f"{group}: {'; '.join(labels)}" for group, labels in facts.items()),
        " | ".join(listed.patient.warnings if listed.patient else ()),
        " | ".join(question.label for question in listed.questions),
        "" if listed.error else listed.total,
    ]
    if not listed.hits:
        yield [*about, *[""] * len(_TRIAL_COLUMNS)]
    for rank, hit in enumerate(listed.hits, 1):
        deciding = (
            f"{item.verdict}: {wording.reason(item.reason, item.fact)}: {item.text}" for item in hit.deciding
        )
        yield [
            *about,
            rank,
            *(cell(hit) for cell in HIT_COLUMNS.values()),
            " | ".join(deciding),
            wording.site_name(hit.contact_site) if hit.contact_site else "",
            " | ".join(map(_contact_line, hit.contacts)),
        ]


def _contact_line(contact: Contact) -> str:
    phone = f"{contact.phone} ext. {contact.extension}" if contact.extension else contact.phone
    return ", ".join(filter(None, (contact.name, phone, contact.email)))


WRITERS: dict[str, Callable[[Packet], bytes]] = {
    "html": packet_html,
    "csv": packet_csv,
    "json": msgspec.json.encode,
}
