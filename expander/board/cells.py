"""A cell as its writer meant it, whatever a spreadsheet's locale and formats made of it."""

import re
from decimal import Decimal

_FORMULA_ERROR = re.compile(r"#[A-Z/0]+[!?]|#N/A|#+")
_MONTH = "(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)"
# Typed as 1-2 or 1.25, and saved as 1-Feb, Jan 25 or, in another language, 01. Mrz.
_SHORT_DATE = re.compile(rf"\d\d?-{_MONTH}|{_MONTH}[ -]\d\d|(0\d-|\d\d\. ?)[^\W\d]{{3,5}}\.?", re.I)
_VALUE = re.compile(r"([<>≤≥=~ ]*)(\d+(?:[.,]\d+)*(?:E[+-]\d\d?)?)( ?(?:[%/x*]|[^\W\d]).*| 10\^.*)?", re.I)
_GROUPED = re.compile(r"[1-9]\d{0,2}([.,]\d{3})+")


def doubt_about(cell: str, delimiter: str, *, is_value: bool) -> str:
    """Why the cell cannot be trusted, if so. A column of values has numbers, and neither dates nor prose."""
    if _FORMULA_ERROR.fullmatch(cell):
        return "holds a spreadsheet's error"
    if not is_value:
        return ""
    if _SHORT_DATE.fullmatch(cell):
        return "holds a date that a spreadsheet may have made of a number"
    # Semicolons are saved where the decimal mark is a comma, but are also chosen where it is not.
    if delimiter == ";" and (found := _VALUE.fullmatch(cell)) and _GROUPED.fullmatch(found[2]):
        return "holds a number whose mark could be for decimals or for thousands"
    return ""


def with_plain_number(cell: str) -> str:
    """A leading number with a decimal point and no exponent, and with no fraction if it is whole."""
    if not (found := _VALUE.fullmatch(cell)) or _GROUPED.fullmatch(found[2]):
        return cell
    number = found[2].replace(",", ".")
    if number.count(".") > 1:
        return cell
    return f"{found[1]}{Decimal(number).normalize():f}{found[3] or ''}"
