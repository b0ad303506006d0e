"""The spelling in which names are looked up."""

import re
import unicodedata
from collections.abc import Sequence


def _folded_byte(code: int) -> int:
    base = unicodedata.normalize("NFD", chr(code))[0].lower()
    return ord(base if base.isascii() and base.isalnum() else " ")


_FOLDED_BYTES = bytes(map(_folded_byte, range(256)))
_SPARE_SPACE = re.compile(r"\r(?=\n)|(?<=\S[ \t])[ \t]+|\u00ad[ \t]*|[\u200b\ufeff]")
_PLAIN_CHARACTERS = {
    **dict.fromkeys("\u2010\u2011\u2012\u2013\u2212\u207b", "-"),
    "\u207a": "+",
    **dict.fromkeys("\u00a0\u202f", " "),
    # Whether a limit takes in its number is read from the text as written.
    **dict.fromkeys("\u2264\u2266\u2a7d\uff1c", "<"),
    **dict.fromkeys("\u2265\u2267\u2a7e\uff1e", ">"),
    **dict(zip("\uff0c\uff1b\uff1a\uff08\uff09\uff5e\u3001\u00b5\u03bc", ",;:()~,uu", strict=True)),
    # Alpha, beta, gamma and kappa, as gene symbols spell them: PDGFRA, TGFB.
    **dict(zip("\u03b1\u03b2\u03b3\u03ba", "abgk", strict=True)),
}


def fold(text: str) -> str:
    """Lower-case letters without accents, digits, and a space for all else.

    Each character gives exactly one, so a span of the result slices the original text too.
    """
    return _plain(text).encode("latin-1", "replace").translate(_FOLDED_BYTES).decode("ascii")


def name_key(name: str) -> str:
    return fold(name).strip()


def lower(text: str) -> str:
    """Lower-case ASCII with its punctuation, plain hyphens and plain spaces; one character for each."""
    return _plain(text).encode("ascii", "replace").decode("ascii").lower()


def _plain(text: str) -> str:
    if not text.isascii():
        for variant, plain in _PLAIN_CHARACTERS.items():
            text = text.replace(variant, plain)
    return text


def squeeze_spaces(text: str) -> tuple[str, Sequence[int]]:
    """The text without doubled or invisible spaces, and where each remaining character stood."""
    spare = {position for run in _SPARE_SPACE.finditer(text) for position in range(*run.span())}
    if not spare:
        return text, range(len(text))
    return _SPARE_SPACE.sub("", text), [position for position in range(len(text)) if position not in spare]


class Text:
    """A text in the three spellings that the reader uses, which all have the same length."""

    def __init__(self, written: str) -> None:
        self.written = written
        self.lowered = lower(written)
        self.folded = fold(written)
