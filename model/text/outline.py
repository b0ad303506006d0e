"""The shape of a text: its lines and their nesting, and its sentences."""

import re
from collections.abc import Iterator
from functools import lru_cache

from msgspec import Struct

from trialsift.model.concepts import Span

BULLET = re.compile(
    r"[ \t]*(?:[-*•·\u2013—▪●○◦■>o](?=\s)|[-*•·\u2013▪●](?=[^\d\s>])|\(?\d{1,2}(?:\.\d+)*[.)](?!\d)|\d+"
    r"(?:\.\d+)+(?= [A-Z])"
    r"|\(?(?:[a-zA-Z]|[ivx]{2,4})[.)](?=\s))\s*"
)
_NUMBER_AFTER_A_BULLET = re.compile(r"\(?\d{1,2}[.):] *(?=[A-Za-z]{2})")
_LINE = re.compile(r"[^\n]*\S")
# One class of characters comes first, since a search skips quickly to those.
_SENTENCE_END = re.compile(
    r"[\n.!?。](?:(?<=[\n。])|(?<!\be\.g\.)(?<!\bi\.e\.)(?<!\bvs\.)(?<!\by\.o\.)(?<!\b[DM][rs]\.)"
    r"(?<!\bMrs\.)(?<!\betc\.)(?<!\beg\.)(?<!\bie\.) +)"
)
# Text without full stops is cut here, so that reading it takes no longer than reading prose.
_LONGEST_SENTENCE = 1500


class Line(Struct, gc=False):
    """`text[start:end]` is the line without its bullet."""

    start: int
    end: int
    bullet: str
    indent: int
    parent: int | None = None


def lines_of(text: str) -> list[Line]:
    lines = []
    for found in _LINE.finditer(text):
        start, end = found.span()
        indent = len(found[0]) - len(found[0].lstrip())
        bullet = BULLET.match(text, start, end)
        if bullet and bullet.end() < end:
            # The registry puts its own bullet before a line's number.
            number = _NUMBER_AFTER_A_BULLET.match(text, bullet.end(), end)
            bullet = number or bullet
            lines.append(Line(bullet.end(), end, bullet[0].strip(), indent))
        else:
            lines.append(Line(start + indent, end, "", indent))
    return lines


def nest(lines: list[Line], text: str) -> None:
    """A line belongs to the last one that is less indented, or that leads into it with a colon."""
    open_lines: list[int] = []
    for at, line in enumerate(lines):
        while open_lines and not _holds(lines, open_lines, line, text):
            open_lines.pop()
        line.parent = open_lines[-1] if open_lines else None
        open_lines.append(at)


def _holds(lines: list[Line], open_lines: list[int], line: Line, text: str) -> bool:
    at = open_lines[-1]
    above = lines[at]
    if line.indent != above.indent:
        return line.indent > above.indent
    if text[above.end - 1] not in ":\uff1a":
        return False
    style = _style(line.bullet)
    if not line.bullet:
        # Without any bullet, only the line straight after the colon is surely under it.
        return lines[at + 1] is line and text[line.end - 1] not in ":\uff1a"
    is_taken = any(
        _style(lines[one].bullet) == style and lines[one].indent == line.indent for one in open_lines
    )
    return not is_taken and style == _style(lines[at + 1].bullet)


@lru_cache(maxsize=1000)
def _style(bullet: str) -> str:
    return re.sub(r"[a-z]+", "a", re.sub(r"\d+", "1", bullet.lower())) if bullet[1:] else "-" * len(bullet)


def sentences_in(text: str, start: int, end: int) -> Iterator[Span]:
    for boundary in _SENTENCE_END.finditer(text, start, end):
        stop = boundary.start()
        # A bracket may hold sentences of its own.
        if (
            boundary[0] == "\n"
            or text.count("(", start, stop) <= text.count(")", start, stop)
            or text.find(")", stop, end) < 0
        ):
            yield from _pieces(start, stop)
            start = boundary.end()
    yield from _pieces(start, end)


def _pieces(start: int, end: int) -> Iterator[Span]:
    for at in range(start, end, _LONGEST_SENTENCE):
        yield at, min(end, at + _LONGEST_SENTENCE)


def sentence_around(text: str, position: int) -> Span:
    earliest = max(0, position - _LONGEST_SENTENCE)
    start = text.rfind("\n", earliest, position) + 1 or earliest
    for boundary in _SENTENCE_END.finditer(text, start, position + _LONGEST_SENTENCE):
        if boundary.start() >= position:
            return start, boundary.start()
        start = boundary.end()
    return start, min(len(text), position + _LONGEST_SENTENCE)
