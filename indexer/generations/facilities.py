"""The spelling in which a site's name is stored and sought."""

import re
from functools import lru_cache

from trialsift.model.text.folding import name_key

# A sponsor's code for the site: "( Site 2706)", "/ID# 270059".
_SITE_CODE = re.compile(r"\(\s*site\b[^)]*\)|/\s*id#.*", re.IGNORECASE)
_INITIALS = re.compile(r"(?<=\b[a-z]) (?=[a-z]\b)")
_FILLERS = {"the", "of", "at", "in", "and", "for", "de", "inc", "llc"}
_SPELLINGS = {
    "centre": "center",
    "ctr": "center",
    "saint": "st",
    "mt": "mount",
    "univ": "university",
    "hosp": "hospital",
    "hospitals": "hospital",
    "inst": "institute",
    "med": "medical",
    "uni": "university",
    "res": "research",
    "hop": "hopital",
    "centers": "center",
    "centres": "center",
    "hutch": "hutchinson",
    "mass": "massachusetts",
}
START, END, CITY = "^", "$", "@"


def without_code(facility: str) -> str:
    return " ".join(_SITE_CODE.sub("", facility).split()).strip(" .,-")


def facility_words(name: str) -> list[str]:
    key = _INITIALS.sub("", " ".join(name_key(re.sub("['\u2019]", "", without_code(name))).split()))
    return [_SPELLINGS.get(word, word) for word in key.split() if word not in _FILLERS]


def city_word(city: str) -> str:
    return CITY + "".join(facility_words(city.partition(",")[0]))


@lru_cache(50_000)
def facility_key(facility: str, city: str) -> str:
    """`M.D. Anderson Cancer Centre` in Houston is `^ md anderson cancer center $ @houston`."""
    return " ".join([START, *facility_words(facility)[:40], END, city_word(city)])
