"""The spelling in which names are looked up."""

import unicodedata


def _folded_byte(code: int) -> int:
    base = unicodedata.normalize("NFD", chr(code))[0].lower()
    return ord(base if base.isascii() and base.isalnum() else " ")


_FOLDED_BYTES = bytes(map(_folded_byte, range(256)))


def fold(text: str) -> str:
    """Lower-case letters without accents, digits, and a space for all else.

    Each character gives exactly one, so a span of the result slices the original text too.
    """
    return text.encode("latin-1", "replace").translate(_FOLDED_BYTES).decode("ascii")


def name_key(name: str) -> str:
    return fold(name).strip()
