"""The operators of the search box: "quoted phrases", -word and NCT ids."""

import re

from msgspec import Struct

_QUOTED = r'["“„](?P<phrase>[^"“”„]+)["”“]'
_OPERATOR = re.compile(rf"(?P<minus>(?<!\S)-)?{_QUOTED}|(?<!\S)-(?!ve\b)(?P<word>[^\W\d][\w+-]*)")
# Alone, or in the address of its page.
_NCT_ID = re.compile(r"(?:https?://[\w./]{1,60}/)?\b(?P<id>NCT ?\d{8}|EXAMPLE-\d{3})\b(?:[?#]\S+)?", re.I)


class Syntax(Struct):
    # The text with ids and unwanted words blanked, so that its positions are still the text's.
    wanted: str
    phrases: list[str] = []
    unwanted: list[tuple[int, int]] = []
    nct_ids: list[str] = []


def read_syntax(text: str, is_note: bool) -> Syntax:
    """A hyphen that opens one of several lines is a bullet, and a note's quotations are the patient's."""
    syntax = Syntax(text)
    for found in () if is_note else _OPERATOR.finditer(text):
        if "\n" in text.strip() and not text[: found.start()].rpartition("\n")[2].strip():
            continue
        if found["word"] or found["minus"]:
            syntax.unwanted.append(found.span("word" if found["word"] else "phrase"))
            syntax.wanted = blank(syntax.wanted, [found.span()])
        elif found["phrase"].strip():
            syntax.phrases.append(found["phrase"].strip())
    ids = list(_NCT_ID.finditer(syntax.wanted))
    syntax.nct_ids = list(dict.fromkeys(found["id"].upper().replace(" ", "") for found in ids))
    syntax.wanted = blank(syntax.wanted, [found.span() for found in ids])
    return syntax


def blank(text: str, spans: list[tuple[int, int]]) -> str:
    characters = list(text)
    for start, end in spans:
        characters[start:end] = " " * (end - start)
    return "".join(characters)
