"""A board's list from a request, and its packet as a file to download."""

from functools import partial

from flask import Response

from trialsift.expander.board.lists import Description, Entry, PatientList, label_of, read_spreadsheet
from trialsift.expander.board.packet import Packet
from trialsift.expander.expansion.intake import File, Intake
from trialsift.model.errors import InputError
from trialsift.model.patient_json import parse_patient
from trialsift.model.vocabulary.table import Vocabulary
from trialsift.webui.api.spreadsheet import attachment
from trialsift.webui.board.files import PACKET_POLICY, WRITERS
from trialsift.webui.parameters import ListedPatient, Parameters
from trialsift.webui.uploads import uploads


def posted_list(asked: Parameters) -> PatientList:
    """Uploaded files whose names differ only in the suffix are one patient's."""
    uploaded = uploads()
    sheets = [read_spreadsheet(data) for _, data in uploaded.get("list", ())]
    by_label: dict[str, list[File]] = {}
    for name, data in uploaded.get("file", ()):
        by_label.setdefault(label_of(name), []).append((name, data))
    entries = [Entry(one.label, partial(_described, one)) for one in asked.patients]
    entries += (entry for sheet in sheets for entry in sheet.entries)
    entries += (Entry(label, partial(_in_files, files)) for label, files in by_label.items())
    if not entries:
        raise InputError("There are no patients; post `patients` in JSON, or upload a `list` or each `file`.")
    return PatientList(entries, tuple(note for sheet in sheets for note in sheet.notes))


def _described(listed: ListedPatient, _: Vocabulary) -> Description:
    patient = None if listed.patient is None else parse_patient(listed.patient)
    return Description(Intake(listed.q, (), patient), listed.near)


def _in_files(files: list[File], _: Vocabulary) -> Description:
    return Description(Intake(files=files))


def packet_reply(packet: Packet, form: str) -> Response:
    reply = attachment(WRITERS[form](packet), f"text/{form}", f"board.{form}")
    reply.headers["Content-Security-Policy"] = PACKET_POLICY
    return reply
