"""Bytes to text, for the files that people save from an editor or a spreadsheet."""

import chardet

from trialsift.model.errors import InputError

# What Excel and Notepad write. Among all encodings, a few accented letters would not settle the choice.
_ENCODINGS = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252")


def encoding_of(data: bytes) -> str:
    """The encoding of a file that starts with `data`. What is not text then fails to decode as UTF-8."""
    found = chardet.detect(data, max_bytes=len(data) + 1, include_encodings=_ENCODINGS)["encoding"]
    return "utf-8" if found in (None, "ascii") else str(found)


def decode(data: bytes, name: str) -> str:
    """The text of the file called `name`, with no byte-order mark and with `\\n` for every line end."""
    refusal = InputError(f"{name} is not plain text; unpack it, or save it as UTF-8 text.")
    try:
        text = data.decode(encoding_of(data))
    except UnicodeError:
        raise refusal from None
    if "\0" in text:
        raise refusal
    return text.replace("\r\n", "\n").replace("\r", "\n")
