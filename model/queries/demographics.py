"""The patient's age and sex."""

import re
from datetime import date

from trialsift.model.patient import Patient, Sex
from trialsift.model.text.folding import lower
from trialsift.model.text.quantities import DATE, read_date

_YEARS_IN = {"y": 1.0, "m": 1 / 12, "w": 7 / 365.25, "d": 1 / 365.25}
_OLDEST = 120
_SEX_WORD = r"female|woman|lady|girl|male|man|gentleman|boy"
_NUMBER = r"(?<![\w./+<>=-])(?P<number>\d{1,3}(?:\.\d)?)"
_UNIT = r"(?P<unit>years?|yrs?|y|months?|mos?|weeks?|wks?|days?)"
# Charts put the race before the sex: WF, AAM.
_RACE = r"(?:w|aa|b|h|c)?"
_LETTER = rf"(?:[ ,]{{0,2}}(?:(?<= ){_RACE})?(?P<letter>[mf])\b)?"
_SUBJECT = r"she|he|patient|pt|^(?:hi|hello)?\W*my \w+|(?:mrs?|ms|miss)\.? \w+\.?"
_AND_MONTHS = r"(?:,? (?:and )?\d\d?[ -]months?)?"
_AGES = [
    re.compile(pattern)
    for pattern in (
        rf"{_NUMBER}[ -]{{0,2}}{_UNIT}{_AND_MONTHS}[ .-]{{0,2}}(?:old|of age)\b{_LETTER}",  # 4-month-old
        rf"{_NUMBER}[ -]{{0,2}}{_UNIT}(?=[ ,-]{{1,2}}(?:{_SEX_WORD}|[mf])\b){_LETTER}",  # 41 year man
        rf"{_NUMBER}[ -]?y[./]?o\.?{_LETTER}(?![a-z])",  # 58 y/o F
        rf"(?=[2-9]\d)(?<!x )(?<!for ){_NUMBER}y{_LETTER}\b(?! ago)",  # 58y; "5y" is more often a duration
        rf"^{_NUMBER} ?{_UNIT}(?=,| with\b)",  # 6mo with
        rf"\b(?:{_SUBJECT}) is {_NUMBER}(?=[.,;]?$|[.,;]\s| and| with)",
        rf"(?:(?<=male)|(?<=man)|(?<=\b[mf]))(?:,| \||;| /) {_NUMBER} ?{_UNIT}\b(?! ago)",  # Female | 69 yrs
        rf"{_NUMBER} ?(?:yrs?|years)(?=(?:,| \||;| /) (?:{_SEX_WORD})\b)",
        r"\b(?:mrs?|ms|miss)\.? [\w. ]{1,24} \((?P<number>[1-9]\d)\)",
        r"(?<=male) [|/] (?P<number>\d{1,2})(?= [|/] |\n|$)",  # Male | 59 |
        rf"{_NUMBER} ?[/|] ?(?=(?:fe)?male\b)",  # 74 / Female
        r"(?<![\w./-])(?P<letter>[mf])/(?P<number>\d{1,2})(?![\w/-]|\.\d)",  # F/58
        r"(?<![\w./-])(?P<letter>[mf]) ?[/,|] (?P<number>\d{1,2}) ?(?:y|yrs?|years)\b",
        r"\b(?:mrs?|ms|miss)\.? \w+\.?, (?P<number>[1-9]\d)(?=[.,;]\s)",
        r"(?:^|(?<=\n)|(?<=[:,.] ))(?P<letter>[mf]),? (?P<number>[1-9]\d)(?![\w/-]|\.\d)",  # F 58
        rf"{_NUMBER} ?(?:y|yrs?|years)? ?[/|] ?(?P<letter>[mf])\b",  # 44 Y / F
        rf"\bage(?:d|/sex)?[ :=*|]{{0,8}}{_NUMBER}(?![\d%-])(?: ?{_UNIT}\b)?(?:[ "
        rf"|/,]{{1,3}}(?P<letter>[mf])\b)?",
        r"(?:(?<=man)|(?<=male))(?: of|,) (?P<number>[2-9]\d)(?![\d%.-]\d|[\d%]| ?(?:kg|we|mo|da|pack))",
    )
]
# "58F", but not 18F-FDG, 5F9, a 16F catheter, a fever of 101 F or a 6 m walk.
_CHART_STYLE = re.compile(
    rf"{_NUMBER}(?P<gap>[ /]?)(?:w|aa)?(?P<letter>[mf]|{_SEX_WORD})(?![\w-])"
    r"(?! (?:fdg|pet|psma|fluor|dcf|naf|flt|fet|fes|dopa|fapi|label|cath|foley|sheath|walk|tube|drain|fever))"
)
_NOT_AN_AGE = re.compile(
    r"(?:\[|\b(?:temp\w*|t|tmax|fever|of|to|for|x|stage|grade|type|exon|phase|ecog|ps)[ :]*)$"
)
_ANOTHER_PERSON = re.compile(
    r"\b(?:at|since|until|by|from|under|over|than|her|his|their|mother|father|sister|brother)(?: the)? $"
)
_SEX = re.compile(rf"\b(?:{_SEX_WORD})\b(?! (?:partner|relative|donor|pattern|factor|infertility))")
_SEX_FIELD = re.compile(r"\b(?:sex|gender)[ :=*|]{1,8}(?P<sex>female|male|f|m)\b")
_RELATIVE = re.compile(
    r"\W*(?:(?:hi|hello)\W+)?(?:my |our )?(?:mother|mom|mum|wife|sister|daughter|aunt|grandmother"
    r"|father|dad|husband|brother|son|uncle|grandfather|partner|spouse|friend)\b",
    re.I,
)
_ONESELF = re.compile(r"\b(?:I (?:am|have|was|carry)|[Pp]atient|[Pp]t)\b")
_PRONOUN = re.compile(r"\b(?:(she|her|mrs|(?<![\d] )ms(?=\.? [a-z]\b))|he|his|him|mr(?=\.? [a-z]\b))\b")
_TRANSGENDER = re.compile(r"\btrans(?:gender|sexual)?\b(?!-)")
_OPENS_A_SENTENCE = re.compile(r"(?:^|[.:\n] *)$")
_BIRTHS = re.compile(r"\bg\d\d? ?p\d|\b(?:post|pre|peri)-?menopausal\b")
_BORN = re.compile(
    rf"\b(?:dob|d\.o\.b\.?|date of birth|born(?: on| in)?)[ :]{{1,3}}(?P<date>{DATE}|19[0-4]\d)"
)
_TOO_OLD = re.compile(r"\W*(?:an? |age:? )?(\d{3})[ -]?(?:[mf]|y/?o ?[mf]?|years?[ -]old)\b")
_PERSON_REACH = 40
# Most notes give the age this early, and the rest is then not searched.
_OPENING = 500


def read_person(text: str, today: date) -> Patient:
    lowered = lower(text.replace("♀", "F").replace("♂", "M"))
    patient = Patient()
    ages = _ages(text, lowered[:_OPENING])
    if not ages or ages[0].end() > _OPENING - 3 * _PERSON_REACH:
        ages = _ages(text, lowered)
    if ages:
        patient.age_years = _years(ages[0])
        patient.spans["age_years"] = ages[0].span()
        # A note opens with its patient; two ages close together leave the question open.
        patient.age_certain = (
            len({_years(age) for age in ages if age.start() < ages[0].end() + _PERSON_REACH}) == 1
        )
        patient.age_certain &= not re.fullmatch(r"18 ?f|\d ?[mf]", ages[0][0])
    elif born := _BORN.search(lowered):
        patient.age_years, patient.spans["age_years"] = _age_on(today, read_date(born["date"])), born.span()
    elif (odd := _TOO_OLD.match(lowered)) and int(odd[1]) > _OLDEST:
        patient.warnings.append(f"An age of {odd[1]} was left out; give the right one.")
    _read_sex(patient, lowered, ages[0] if ages else None)
    return patient


def is_told_by_a_relative(text: str) -> bool:
    """As in "my mother has lung cancer", where the relative is the patient."""
    return bool(_RELATIVE.match(text)) and not _ONESELF.search(text)


def _age_on(today: date, born: str) -> float | None:
    """In whole years from the age of two, so that the birthday cannot be worked out."""
    year, month, day = (*map(int, born.split("-")), 1, 1)[:3]
    year -= 100 if year > today.year else 0
    years = today.year - year + (today.month - month - (today.day < day)) / 12
    return None if not 0 <= years <= _OLDEST else years if years < 2 else float(int(years))


def _ages(text: str, lowered: str) -> list[re.Match[str]]:
    found = [age for pattern in _AGES for age in pattern.finditer(lowered)] + _chart_style(text, lowered)
    found = [
        age for age in found if _years(age) <= _OLDEST and not _follows(_ANOTHER_PERSON, lowered, age.start())
    ]
    return sorted(found, key=re.Match.start)


def _chart_style(text: str, lowered: str) -> list[re.Match[str]]:
    found = [age for age in _CHART_STYLE.finditer(lowered) if not _follows(_NOT_AN_AGE, lowered, age.start())]
    # Deep in a note, or as a lower-case letter on its own, it is more likely a measurement.
    return [
        age
        for age in found
        if (age.start() < 6 * _PERSON_REACH or _follows(_OPENS_A_SENTENCE, lowered, age.start()))
        and not (
            age["gap"] == " "
            and text[age.start("letter") : age.end()] == "m"
            and not _follows(_OPENS_A_SENTENCE, lowered, age.start())
        )
    ]


def _follows(pattern: re.Pattern[str], lowered: str, position: int) -> bool:
    return bool(pattern.search(lowered, max(0, position - 16), position))


def _years(age: re.Match[str]) -> float:
    return float(age["number"]) * _YEARS_IN[(age.groupdict().get("unit") or "y")[0]]


def _read_sex(patient: Patient, lowered: str, age: re.Match[str] | None) -> None:
    words = list(_SEX.finditer(lowered))
    beside_age = [word for word in words if age and abs(word.start() - age.end()) <= _PERSON_REACH]
    if field := _SEX_FIELD.search(lowered):
        patient.sex, words, beside_age = _sex_of(field["sex"]), [field], []
    elif age and age.groupdict().get("letter"):
        patient.sex, patient.sex_certain = _sex_of(age["letter"]), age[0][:3] != "18f"
    elif words:
        patient.sex = _sex_of((beside_age or words)[0][0])
        patient.sex_certain = len(beside_age) == 1 or len({_sex_of(word[0]) for word in words}) == 1
    elif births := _BIRTHS.search(lowered):
        patient.sex, patient.spans["sex"] = "FEMALE", births.span()
    elif pronoun := _PRONOUN.search(lowered):
        patient.sex, patient.sex_certain = "FEMALE" if pronoun[1] else "MALE", False
    if _TRANSGENDER.search(lowered):
        patient.sex_certain = False
    for word in (beside_age or words)[:1]:
        patient.spans["sex"] = word.span()


def _sex_of(word: str) -> Sex:
    return "FEMALE" if word.startswith(("f", "w", "l", "gi")) else "MALE"
