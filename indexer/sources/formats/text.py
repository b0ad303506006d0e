"""Long texts as plain lines, the same from the API's Markdown and from the hard-wrapped legacy XML."""

import html
import re

# Legacy text is wrapped near column 100 and indented by six or more. A wrapped line may happen to
# start like a list item ("grade\n 2. or"), so only a capital letter makes it one.
_WRAP = re.compile(r"\n(?<=[^\n]{60}\n) {6,}(?![ \n]|\* |(?:-|\d+\.) +[A-Z]|-  )")
_MARKER = re.compile(r"(?:[-*]|(\d{1,3}\.)) +")
_MARKER_STARTS = frozenset("-*0123456789")
_MAX_NESTING_STEP = 4
_ESCAPE = re.compile(r"\\([!-/:-@\[-`{-~])")
# A few sponsors paste their criteria as HTML.
_HTML_BREAK = re.compile(r"</?(?:p|ul|ol)>|</li>|<br ?/?>")
_ENTITY = re.compile(r"&(?:amp;){0,9}(#?\w{1,8};)")


def one_line(text: str) -> str:
    """Single spaces, and none of the HTML entities that sponsors' software leaves behind."""
    return _without_entities(" ".join(text.split()))


def plain_text(text: str) -> str:
    """A paragraph or a list item on each line, with two spaces for each level of nesting."""
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    if "</" in text:
        text = _HTML_BREAK.sub("\n", text.replace("<li>", "\n- "))
    lines = []
    columns: list[int] = []  # where the text of each open list item starts
    for line in _WRAP.sub(" ", text).split("\n"):
        if not line or not (content := line.lstrip()):
            continue
        indent = len(line) - len(content)
        while columns and not 0 <= indent - columns[-1] <= _MAX_NESTING_STEP:
            columns.pop()
        prefix = "  " * len(columns)
        if content[0] in _MARKER_STARTS and (marker := _MARKER.match(content)):
            columns.append(indent + marker.end())
            prefix += f"{marker[1] or '-'} "
            content = content[marker.end() :]
        if "  " in content or not content.isprintable():
            content = " ".join(content.split())
        lines.append((prefix + content).rstrip())
    return _without_entities("\n".join(lines))


def markdown_text(text: str) -> str:
    text = plain_text(text)
    return _without_entities(_ESCAPE.sub(r"\1", text)) if "\\" in text else text


def _without_entities(text: str) -> str:
    return _ENTITY.sub(_character, text) if "&" in text else text


def _character(entity: re.Match[str]) -> str:
    character = html.unescape(f"&{entity[1]}")
    return character if len(character) == 1 else entity[0]
