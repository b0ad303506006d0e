"""The text layer of a PDF, with each row of a table on one line."""

import re
import threading
from contextlib import closing
from dataclasses import dataclass
from statistics import median
from typing import Any

from trialsift.model.errors import InputError
from trialsift.model.reports.limits import MAX_PAGES, MAX_PROSE_CHARACTERS

# PDFium must not be entered by two threads at once, even for different documents.
_PDFIUM = threading.Lock()
# A scanned page may still carry a stamp or a fax header as text.
_STAMP_CHARACTERS = 120
_SCAN_SHARE_OF_PAGE = 0.5
# Lines longer than this are a column of prose, and not of a table.
_CELL_CHARACTERS = 30
_SAME_ROW_POINTS = 3


@dataclass
class _Line:
    text: str
    height: float


def read(data: bytes) -> tuple[str, list[int]]:
    """The text, and the numbers of the pages that are only pictures."""
    import pypdfium2

    texts, scanned = [], []
    try:
        with _PDFIUM, closing(pypdfium2.PdfDocument(data)) as document:
            if len(document) > MAX_PAGES:
                raise InputError(f"The PDF has over {MAX_PAGES} pages; give the pages with the findings.")
            room = MAX_PROSE_CHARACTERS
            for number, page in enumerate(document, 1):
                layer = page.get_textpage()
                if (room := room - layer.count_chars()) < 0:
                    raise InputError("The PDF has too much text; give the pages with the findings.")
                texts.append("\n".join(_rows(_columns(layer))))
                if len(texts[-1]) < _STAMP_CHARACTERS and _is_picture(page):
                    scanned.append(number)
    except pypdfium2.PdfiumError as error:
        if "password" in str(error).lower():
            raise InputError("The PDF needs a password; save a copy without one.") from None
        raise InputError("The PDF is damaged or cut short; download it again, or paste its text.") from None
    if not any(text for number, text in enumerate(texts, 1) if number not in scanned):
        raise InputError(
            "The PDF has no text layer, as a scan has none; run OCR on it (such as ocrmypdf), "
            "or type the findings."
        )
    return "\n\n".join(filter(None, texts)), scanned


def _is_picture(page: Any) -> bool:
    from pypdfium2.raw import FPDF_PAGEOBJ_IMAGE

    boxes = (image.get_bounds() for image in page.get_objects([FPDF_PAGEOBJ_IMAGE]))
    covered = sum((right - left) * (top - bottom) for left, bottom, right, top in boxes)
    return bool(covered > _SCAN_SHARE_OF_PAGE * page.get_width() * page.get_height())


def _columns(layer: Any) -> list[list[_Line]]:
    """The lines in the order drawn. A new column starts wherever that order goes back up the page."""
    columns: list[list[_Line]] = []
    for found in re.finditer(r"\S[^\r\n]*", layer.get_text_range()):
        height = layer.get_charbox(min(found.start(), layer.count_chars() - 1), loose=True)[1]
        if not columns or height > columns[-1][-1].height + _SAME_ROW_POINTS:
            columns.append([])
        # PDFium marks a hyphen at the end of a line, and joins the next line to it.
        columns[-1].append(_Line(re.sub("[\x02\ufffe]", "-", found[0].rstrip()), height))
    return columns


def _rows(columns: list[list[_Line]]) -> list[str]:
    """A table that was drawn column by column is put back into rows; columns of prose stay apart."""
    rows: list[_Line] = []
    by_height: dict[int, _Line] = {}
    for column in columns:
        beside = [_row_at(line.height, by_height) for line in column]
        lengths = [len(line.text) for line, row in zip(column, beside, strict=True) if row]
        is_table = bool(lengths) and median(lengths) <= _CELL_CHARACTERS
        for line, row in zip(column, beside, strict=True):
            if row and is_table:
                row.text += f" {line.text}"
            else:
                rows.append(line)
                by_height[round(line.height)] = line
    return [row.text for row in rows]


def _row_at(height: float, by_height: dict[int, _Line]) -> _Line | None:
    near = range(round(height) - _SAME_ROW_POINTS, round(height) + _SAME_ROW_POINTS + 1)
    return next((by_height[at] for at in near if at in by_height), None)
