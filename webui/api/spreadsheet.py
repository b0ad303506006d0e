"""Trials as a CSV file that is safe to open in a spreadsheet."""

import csv
import io
from collections.abc import Callable, Iterable, Sequence

from flask import Response

from trialsift.expander.results import wording
from trialsift.expander.results.hits import Hit
from trialsift.webui.freshness import data_status

HIT_COLUMNS: dict[str, Callable[[Hit], object]] = {
    "nct_id": lambda hit: hit.nct_id,
    "title": lambda hit: hit.title,
    "status": lambda hit: wording.label(hit.status),
    "phase": lambda hit: wording.phases(hit.phases),
    "conditions": lambda hit: "; ".join(hit.conditions),
    "drugs": lambda hit: "; ".join(hit.drugs),
    "nearest_open_site": lambda hit: wording.site_name(hit.site) if hit.site else "",
    "distance_km": lambda hit: hit.site.distance_km if hit.site else "",
    "matched": lambda hit: hit.evidence.text if hit.evidence else "",
    "conflicts": lambda hit: " | ".join(
        f"{wording.reason(item.reason, item.fact)}: {item.sentence}" for item in hit.conflicts
    ),
    "human_pm": lambda hit: "yes" if hit.human_pm.flag else "no",
    "last_update": lambda hit: hit.last_update,
    "link": lambda hit: hit.registry_url or "",
    "best_cohort": lambda hit: hit.checklist.cohort or "",
    "criteria_failed": lambda hit: hit.checklist.fails,
    "criteria_unknown": lambda hit: hit.checklist.unknown,
    "criteria_passed": lambda hit: hit.checklist.passes,
}


def csv_reply(hits: Iterable[Hit], name: str, warnings: Sequence[str] = ()) -> Response:
    """`warnings` are those of the patient whom the trials were checked against."""
    data = data_status()
    common = [" | ".join(warnings), wording.credit(data.examples, data.date)]
    rows = ([*(cell(hit) for cell in HIT_COLUMNS.values()), *common] for hit in hits)
    return attachment(
        csv_bytes([*HIT_COLUMNS, "patient_warnings", "source"], rows), "text/csv", f"{name}.csv"
    )


def attachment(content: bytes, mimetype: str, name: str) -> Response:
    reply = Response(content, mimetype=mimetype)
    reply.headers["Content-Disposition"] = f'attachment; filename="{name}"'
    return reply


def csv_bytes(header: Sequence[str], rows: Iterable[Iterable[object]]) -> bytes:
    text = io.StringIO()
    # Quoting every cell keeps it whole where the spreadsheet's separator is a semicolon.
    table = csv.writer(text, quoting=csv.QUOTE_ALL)
    table.writerow(header)
    table.writerows([as_text(str(cell)) for cell in row] for row in rows)
    # Without the byte order mark, Excel reads the file in a legacy encoding.
    return text.getvalue().encode("utf-8-sig")


def as_text(cell: str) -> str:
    """A spreadsheet would run a cell that starts like a formula; an apostrophe makes it text."""
    cell = " ".join(cell.split())
    return f"'{cell}" if cell.startswith(tuple("=+-@\uff1d\uff0b\uff0d\uff20")) else cell
