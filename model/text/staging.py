"""Numbered stages and TNM, as a pathologist states one and as a protocol lists several."""

import re

NUMERALS = ("0", "I", "II", "III", "IV")

_ONE = r"(?:iv|i{1,3}|[0-4])(?: ?[a-d](?![a-z])(?! [a-z]{3})|[a-d])?(?:[1-3]i{0,2})?(?![a-z\d])"
_JOINT = r" ?[-~/] ?|,? (?:or|and|and/or|to|through) |, ?"
STAGE = (
    rf"(?:stages?|stg|figo)[ :]{{0,2}}(?:\(\w+\) |group:? |[cp](?=i))?{_ONE}(?:(?:{_JOINT})(?:stage )?(?:"
    rf"(?!\d\d|\d (?!or|and)[a-z]){_ONE}|[b-d]\b))*"
)
_PREFIX = r"(?:y?[cpr]|yp)?"
_MORE = r"(?:(?: ?[-/] ?|, ?| or | to ){letter}?[0-4][a-d]?(?![\d/]))*"
_T = rf"{_PREFIX}t(?:[0-4][a-d]?|x|is|any|a)(?:mi|\(m\))?{_MORE.format(letter='(?:[cp]?t)')}"
_N = rf"{_PREFIX}n(?:[0-3][a-c]?|x|\+|any)(?:mi| ?\([\w+/ -]{{1,12}}\))?{_MORE.format(letter='(?:[cp]?n)')}"
_M = rf"{_PREFIX}m[01x][a-d]?(?: ?[-/] ?m?1)?"
# Alone, T1 is also an MRI sequence or a vertebra, and M1 a kind of leukemia.
TNM = (
    r"(?=y?[cpr]?[tnm](?:[\dx+a]|is))"  # only to turn other words away quickly
    rf"(?:{_T}[ ,]{{0,2}}{_N}(?:[ ,]{{0,2}}{_M})?|(?:{_T}|{_N})[ ,]{{0,2}}{_M}|(?=y?[cp][tnm])(?:{_T}|{_N}"
    rf"|{_M})|m0|m1[a-d]|m1(?= disease|\)))(?![a-z\d])"
)

_PART = re.compile(
    r"(?P<range>[-~]|to|through)?\W*(?:stage )?(?:(?P<numeral>iv|i{1,3}|[0-4]) ?(?P<letter>[a-d]"
    r"(?!nd))?\d?i*|(?<![a-z])(?P<only>[b-d]))\b"
)
_CATEGORY = re.compile(r"([tnm])((?:[\d+]|x|is|any|a)(?:(?!\(|[ ,]*[cp]?(?!\1)[tnm][\dxa+]).)*)")


def read_stages(written: str) -> tuple[str, ...]:
    """Each stage that a match of `STAGE` takes in: "stage IIIB-IV" gives IIIB, IIIC, IIID and IV."""
    stages: list[str] = []
    for part in _PART.finditer(
        re.sub(r"^\w+[ :]*(?:\(\w+\) |group:? |[cp](?=i))?", "", written.replace("stage", "stage ", 1))
    ):
        numeral = part["numeral"] or (stages[-1].rstrip("ABCD") if stages else "0")
        numeral = NUMERALS[int(numeral)] if numeral.isdigit() else numeral.upper()
        stage = numeral + (part["letter"] or part["only"] or "").upper()
        stages += _between(stages.pop(), stage) if part["range"] and stages else [stage]
    return tuple(stages)


def _between(first: str, last: str) -> list[str]:
    every = [numeral + letter for numeral in NUMERALS for letter in "ABCD"]
    start = every.index(first if first[-1] in "ABCD" else f"{first}A")
    end = every.index(last if last[-1] in "ABCD" else f"{last}D")
    lettered = every[start : end + 1]
    whole = [numeral for numeral in NUMERALS if f"{numeral}A" in lettered and f"{numeral}D" in lettered]
    return sorted({*whole, *(one for one in lettered if one[:-1] not in whole)} or {first, last})


def read_tnm(written: str) -> dict[str, str]:
    """The digits that each of T, N and M may have, for those that are stated: "T1-3" gives 123."""
    found: dict[str, str] = {}
    for letter, said in _CATEGORY.findall(written.lower()):
        digits = re.findall(r"\d", said)
        if len(digits) == 2 and ("-" in said or "to" in said):
            digits = [str(digit) for digit in range(int(digits[0]), int(digits[1]) + 1)]
        if digits or said.startswith("+"):
            found.setdefault(letter.upper(), "".join(digits) or "123")
    return found
