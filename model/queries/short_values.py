"""Ways of writing a value that only charts have: `PS1`, `BP 120/80`, `Gleason 4+3`, `40% blasts`."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from trialsift.model.patient import Sign

_VALUE = r"(?P<value>\d{1,3}(?:\.\d{1,3})?)"
_IS = r"(?: (?:of|is|was|index|score|level))*[ :=|~(]{0,5}"
_STAIN = r"(?:[ :|(,+-]|\b(?:positive|negative|pos|neg|ihc|in|strong)\b){1,9}"
# A `plus` is added to the value.
_SHORTHAND = [
    (measure, re.compile(pattern))
    for measure, pattern in (
        ("ecog", r"(?:ecog|ps)-?(?P<value>[0-4])\b(?!\+| ?[-/] ?[1-4]\b)"),
        ("ecog", r"(?:ecog|ps)(?: ps)?[ :=-]{0,2}[0-3] ?[-/] ?(?P<value>[1-4])\b(?![/.-]\d)"),
        ("ecog", r"(?<!cns )who (?P<value>[01])(?=[).,;]|$)"),
        (
            "ecog",
            r"ecog[^.;\n]{1,30}\b(?:now|currently|improved to|declined to) (?P<value>[0-4])(?=[,.;)]|$)",
        ),
        ("ecog", r"ecog (?:ps )?(?:of |is )?(?P<value>zero)\b"),
        ("ecog", r"(?:now|currently) (?:is )?(?:completely |fully )?(?P<value>bed)[ -]?(?:bound|ridden)"),
        ("testosterone", rf"t <?{_VALUE} ng/dl"),
        ("weight", rf"(?<=, ){_VALUE} kg(?=[,.]|$)"),
        ("saturation", r"sats? (?P<value>[7-9]\d|100) ?%"),
        ("karnofsky", r"kps-?(?P<value>\d0|100)\b"),
        ("systolic", rf"(?:bp|blood pressure){_IS}(?P<value>\d{{2,3}})/\d{{2,3}}\b"),
        ("diastolic", rf"(?:bp|blood pressure){_IS}\d{{2,3}}/(?P<value>\d{{2,3}})\b"),
        ("gleason", rf"(?:gleason|gs|gl){_IS}(?P<value>[3-5]) ?\+ ?(?P<plus>[3-5])\b"),
        ("child-pugh", r"(?:cp|ctp|cps)[ -]?[abc] ?\(?(?P<value>[5-9]|1[0-5])\b"),
        ("ast", rf"ast/alt{_IS}{_VALUE}/\d+"),
        ("ast", rf"alt/ast{_IS}\d+/{_VALUE}"),
        ("alt", rf"alt/ast{_IS}{_VALUE}/\d+"),
        ("alt", rf"ast/alt{_IS}\d+/{_VALUE}"),
        ("potassium", r"k\+?:? (?P<value>[2-7]\.\d)\b"),
        ("calcium", r"c?ca(?:\+\+|2\+)?:? (?P<value>(?:[1-9]|1[0-6])\.\d\d?)\b(?! ?[cm]m)"),
        ("magnesium", r"(?<!\d )mg:? (?P<value>[0-3]\.\d\d?)\b"),
        ("blasts", rf"{_VALUE} ?% (?:(?:marrow|bm|myeloid|b|lymphoid) )?(?:myelo|lympho)?blasts\b"),
        ("plasma-cells", rf"{_VALUE} ?% (?:(?:mono)?clonal |kappa |lambda )?(?:plasma cells|pcs?)\b"),
        ("ki-67", rf"(?:ki.?67|mib.?1)(?: proliferat\w+)?{_IS}>?{_VALUE} ?%"),
        ("gleason", r"(?:(?<=gg\d )|(?<=group \d ))\((?P<value>[3-5]) ?\+ ?(?P<plus>[3-5])\b"),
        ("grade-group", r"gg ?(?P<value>[1-5])\b"),
        ("er", rf"(?:er|o?estrogen receptor){_STAIN}[<>]?{_VALUE} ?%"),
        ("pr", rf"(?:pg?r|progesterone receptor){_STAIN}[<>]?{_VALUE} ?%"),
        (
            "her2-ihc",
            r"her-?2(?:/neu)?(?:[ :|(,-]|\b(?:positive|negative|pos|neg|ihc|low|equivocal|score|by)\b){1,9}"
            r"(?P<value>0|[1-3](?=\+))(?![\d%]|\.\d|\+? ?[-/] ?\d)",
        ),
        ("pain", r"(?:pain|vas)(?: nrs| vas| score)?(?: is| of| rated)?:? (?P<value>\d|10)/10\b(?!/)"),
        ("who-class", r"who[ -](?:fc|functional class) (?P<value>[1-4]|iv|i{1,3})\b"),
        ("bcr-abl", rf"bcr[:/-]{{1,2}}abl1?(?: (?:pcr|transcripts?|p210))*{_IS}{_VALUE} ?%"),
        ("tmb", rf"[bt]?tmb(?:[ -](?:high|low|h|l))?{_IS}{_VALUE}(?![\d%/-])"),
        ("tmb", rf"{_VALUE} ?(?:mut\w*|mt?)(?: ?/ ?| per )(?:mb|megabase)"),
    )
]
# One search finds the few places at which each pattern is then tried.
_ANY = "|".join(re.sub(r"\?P<\w+>", "?:", pattern.pattern) for _, pattern in _SHORTHAND)
_START = re.compile(rf"(?<![\w.-])(?={_ANY})")
_IN_WORDS = {"zero": "0", "bed": "4", "i": "1", "ii": "2", "iii": "3", "iv": "4"}

_SIGNS: dict[str, Sign] = {"<": "<", ">": ">"}


class Value(NamedTuple):
    id: str
    value: float
    unit: str
    start: int
    end: int
    sign: Sign = ""


def short_values(lowered: str, start: int, end: int) -> Iterator[Value]:
    for place in _START.finditer(lowered, start, end):
        for measure, pattern in _SHORTHAND:
            if found := pattern.match(lowered, place.start(), end):
                value = float(_IN_WORDS.get(found["value"], found["value"]))
                value += float(found.groupdict().get("plus") or 0)
                sign = _SIGNS.get(lowered[found.start("value") - 1], "")
                yield Value(measure, value, "%" if "%" in found[0] else "", *found.span(), sign)
