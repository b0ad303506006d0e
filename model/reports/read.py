"""Files and pasted text, each sent to the reader of its format. The content decides, never the name."""

import gzip
import io
import re
import zlib
from collections.abc import Sequence
from typing import NamedTuple

from trialsift.model.decoding import decode
from trialsift.model.errors import InputError
from trialsift.model.patient import Patient
from trialsift.model.reports import foundation, maf, pdf, vcf
from trialsift.model.reports.fhir import bundle
from trialsift.model.reports.limits import MAX_BYTES, MAX_FILES, MAX_PROSE_CHARACTERS
from trialsift.model.reports.merge import merge
from trialsift.model.reports.report import Report

# Each finds where its format lies in a text, and reads that part.
_FORMATS = (
    (bundle.find, bundle.read),
    (foundation.find, foundation.read),
    (vcf.find, vcf.read),
    (maf.find, maf.read),
)
_ACCEPTED = "give a PDF, plain text, Foundation Medicine XML, a FHIR bundle in JSON, a MAF or a VCF"
_BINARY = {
    b"PK\x03\x04": "It is an archive or an Office document; unpack it, or save it as PDF or text.",
    b"\xd0\xcf\x11\xe0": "It is an Office document; save it as PDF or text.",
    b"{\\rtf": "It is rich text; save it as PDF or plain text.",
    **dict.fromkeys(
        (b"\x89PNG", b"\xff\xd8\xff", b"II*\0", b"MM\0*"),
        "It is a picture; run OCR on it, or type the findings.",
    ),
}
_CONTROL = re.compile("[\0-\x08\x0e-\x19]")
_OTHER_DATA = re.compile(r'\s*(\[\s*)?\{\s*"|\s*<\w+[^<>]*>\s*<')


class Reports(NamedTuple):
    # What was typed, then the files' prose, for the reader of text.
    text: str
    # What the structured files state. It also carries the warnings, such as of a scanned page.
    patient: Patient | None


def read_files(files: Sequence[tuple[str, bytes]], text: str = "") -> Reports:
    """`files` are names with their content. A name is not used, as it often holds the patient's."""
    if len(files) > MAX_FILES:
        raise InputError(f"There are over {MAX_FILES} files; give those with the diagnosis and the findings.")
    room = MAX_BYTES - len(text) - sum(len(data) for _, data in files)
    _check_room(room)
    reports: list[Report] = []
    prose = [_take_structured(text, reports)]
    for number, (_, data) in enumerate(files, 1):
        try:
            content = _unpacked(data, room + len(data))
            _check_room(room := room + len(data) - len(content))
            prose.append(_read_file(content, reports))
        except InputError as error:
            which = f"File {number} of {len(files)}" if len(files) > 1 else "The file"
            raise InputError(f"{which} cannot be read. {error}") from None
    if sum(map(len, prose)) > MAX_PROSE_CHARACTERS:
        raise InputError(f"There are over {MAX_PROSE_CHARACTERS:,} characters of prose; give the summary.")
    return Reports("\n\n".join(filter(None, prose)), merge(reports) if reports else None)


def _check_room(room: int) -> None:
    if room < 0:
        raise InputError(f"The files are over {MAX_BYTES // 10**6} MB in all; give fewer, or filter them.")


def _unpacked(data: bytes, room: int) -> bytes:
    if not data.startswith(b"\x1f\x8b"):
        return data
    try:
        return gzip.GzipFile(fileobj=io.BytesIO(data)).read(room + 1)
    except (OSError, EOFError, zlib.error):
        raise InputError("Its compression is damaged or cut short; download it again.") from None


def _read_file(data: bytes, reports: list[Report]) -> str:
    for signature, message in _BINARY.items():
        if data.startswith(signature):
            raise InputError(message)
    if b"%PDF-" in data[:1024]:
        text, scanned = pdf.read(data)
        if scanned:
            reports.append(Report("PDF"))
            pages = ", ".join(map(str, scanned))
            reports[-1].warn(f"scanned pages were not read ({pages}); run OCR, or type their findings.")
        return text
    text = decode(data, "It")
    if not text.strip():
        raise InputError(f"It is empty; {_ACCEPTED}.")
    if _CONTROL.search(text):
        raise InputError(f"It is not text; {_ACCEPTED}.")
    prose = _take_structured(_plain_lines(text), reports)
    if _OTHER_DATA.match(prose):
        raise InputError(f"It holds data of an unknown format; {_ACCEPTED}.")
    return prose.strip()


def _take_structured(text: str, reports: list[Report]) -> str:
    """Adds a report for each structured part, and returns the rest. Plain text is returned untouched."""
    for find, read in _FORMATS:
        while span := find(lines := _plain_lines(text)):
            if len(reports) >= 2 * MAX_FILES:
                raise InputError("It holds too many separate reports; give one patient's, in one bundle.")
            start, end = span
            reports.append(read(lines[start:end]))
            text = f"{lines[:start].rstrip()}\n{lines[end:].lstrip()}".strip()
    return text


def _plain_lines(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")
