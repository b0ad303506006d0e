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
_LETTERS = r"(?:(?<=[a-d])(?:[-/]|, ?| or )[a-d](?![a-z\d]))*"
_MORE = rf"{_LETTERS}(?:(?: ?[-/] ?|, ?| or | to ){{letter}}?[0-4][a-d]?(?![\d/]){_LETTERS})*"
_T = rf"{_PREFIX}t(?:[0-4][a-d]?|x|is|any|a)(?:mi|\(m\))?{_MORE.format(letter='(?:[cp]?t)')}"
_N = rf"{_PREFIX}n(?:[0-3][a-c]?|x|\+|any)(?:mi| ?\([\w+/ -]{{1,12}}\))?{_MORE.format(letter='(?:[cp]?n)')}"
_M = rf"{_PREFIX}m[01x][a-d]?{_LETTERS}(?: ?[-/] ?m?1[a-d]?)?"
# Alone, T1 is also an MRI sequence or a vertebra, and M1 a kind of leukemia.
TNM = (
    r"(?=y?[cpr]?[tnm](?:[\dx+a]|is))"  # only to turn other words away quickly
    rf"(?:{_T}[ ,]{{0,2}}{_N}(?:[ ,]{{0,2}}{_M})?|(?:{_T}|{_N})[ ,]{{0,2}}{_M}|(?=y?[cp][tnm])(?:{_T}|{_N}"
    rf"|{_M})|m0|m1[a-d]{_LETTERS}(?: ?[-/] ?m?1[a-d])?|m1(?= disease|\)))(?![a-z\d])"
)

_PART = re.compile(
    r"(?P<range>[-~]|to|through)?\W*(?:stage )?(?:(?P<numeral>iv|i{1,3}|[0-4]) ?(?P<letter>[a-d]"
    r"(?!nd))?(?P<digit>\d)?i*|(?<![a-z])(?P<only>[b-d]))\b"
)
_CATEGORY = re.compile(r"([tnm])((?:[\d+]|x|is|any|a)(?:(?!\(|[ ,]*[cp]?(?!\1)[tnm][\dxa+]).)*)")
_SUBCATEGORY = re.compile(r"\d(?:[a-d](?!n[dy]))?|(?<![a-z\d])[a-d]\b")


def read_stages(written: str) -> tuple[str, ...]:
    """Each stage that a match of `STAGE` takes in: "stage IIIB-IV" gives IIIB, IIIC, IIID and IV.

    A digit, as in IB3, is kept where it leaves part of the letter out.
    """
    stages: list[str] = []
    for part in _PART.finditer(
        re.sub(r"^\w+[ :]*(?:\(\w+\) |group:? |[cp](?=i))?", "", written.replace("stage", "stage ", 1))
    ):
        numeral = part["numeral"] or (numeral_of(stages[-1]) if stages else "0")
        numeral = NUMERALS[int(numeral)] if numeral.isdigit() else numeral.upper()
        stage = numeral + (part["letter"] or part["only"] or "").upper()
        stage += part["digit"] or "" if part["letter"] else ""
        stages += _range(stages.pop(), stage) if part["range"] and stages else [stage]
    return tuple(stages)


def numeral_of(stage: str) -> str:
    return lettered(stage).rstrip("ABCD")


def lettered(stage: str) -> str:
    """IB of IB3."""
    return stage.rstrip("123456789")


def spell_stages(stages: tuple[str, ...]) -> str:
    """A range as a range, since not every cancer has each letter in it."""
    for end in range(len(stages), 2, -1):
        if _range(stages[0], stages[end - 1]) == list(stages[:end]):
            return " or ".join(
                filter(None, (f"{stages[0]} to {stages[end - 1]}", spell_stages(stages[end:])))
            )
    return " or ".join(filter(None, (stages[0], spell_stages(stages[1:])))) if stages else ""


def _range(first: str, last: str) -> list[str]:
    stages = _between(lettered(first), lettered(last))
    if lettered(first) == lettered(last):
        return stages if first[-1] + last[-1] == "13" else list(dict.fromkeys((first, last)))
    # A range that opens at IB1 or closes at IB3 takes in all of IB.
    narrower = {lettered(first): first.removesuffix("1"), lettered(last): last.removesuffix("3")}
    return [narrower.get(stage, stage) for stage in stages]


def _between(first: str, last: str) -> list[str]:
    every = [numeral + letter for numeral in NUMERALS for letter in "ABCD"]
    start = every.index(first if first[-1] in "ABCD" else f"{first}A")
    end = every.index(last if last[-1] in "ABCD" else f"{last}D")
    taken = every[start : end + 1]
    whole = [numeral for numeral in NUMERALS if f"{numeral}A" in taken and f"{numeral}D" in taken]
    return sorted({*whole, *(one for one in taken if one[:-1] not in whole)} or {first, last})


def read_tnm(written: str) -> dict[str, tuple[str, ...]]:
    """What each of T, N and M may be, for those that are stated: "T1b-3" gives 1b, 1c, 2 and 3."""
    found: dict[str, tuple[str, ...]] = {}
    for letter, said in _CATEGORY.findall(written.lower()):
        values: list[str] = []
        for value in _SUBCATEGORY.findall(said):
            # In "T1a/b", the letter goes with the digit before it.
            values += [value] if value[0].isdigit() else [one[0] + value for one in values[-1:]]
        if len(values) == 2 and ("-" in said or "to" in said):
            values = _categories_between(*values)
        if values or said.startswith("+"):
            found.setdefault(letter.upper(), tuple(values or "123"))
    return found


def digits_of(categories: tuple[str, ...]) -> str:
    return "".join(dict.fromkeys(one[0] for one in categories))


def _categories_between(first: str, last: str) -> list[str]:
    values = []
    for digit in map(str, range(int(first[0]), int(last[0]) + 1)):
        every = [digit + letter for letter in ("abcd" if digit == "4" or last[1:] == "d" else "abc")]
        taken = [one for one in every if first <= one and one[: len(last)] <= last]
        values += [digit] if taken == every else taken
    return values
