"""The other ways in which people write a name, as keys."""

import re
from collections.abc import Iterator
from itertools import product

from trialsift.model.text.folding import name_key

_BRITISH = {
    "tumor": "tumour",
    "emia": "aemia",
    "emic": "aemic",
    "esophag": "oesophag",
    "hemat": "haemat",
    "hemo": "haemo",
    "hemang": "haemang",
    "edema": "oedema",
    "pediatric": "paediatric",
    "gyneco": "gynaeco",
    "rrhea": "rrhoea",
    "pnea": "pnoea",
    "estrogen": "oestrogen",
    "celiac": "coeliac",
    "behavior": "behaviour",
}
_AMERICAN = re.compile("|".join(_BRITISH))
_NOUNS = "oma|emia|tumor|cancer|neoplasm|syndrome|disorder|disease|infection|fracture|defect|inhibitor|agent"
_COUNTABLE = re.compile(f"({_NOUNS})$")
_PLURAL = re.compile(f"({_NOUNS})s$")
# Charts write "osteosarc".
_CLIPPED = re.compile(r"\wsarcoma$")
_EPONYM = re.compile(r"^(.*\b[a-z]{4,}) s (?=\w)")

_TUMOR_WORDS = ("cancer", "carcinoma", "tumor", "neoplasm", "malignancy")
_TUMOR = re.compile(r"(\w+(?: \w+)*?) (?:cancers?|carcinomas?|tumors?|neoplasms?|malignancy|malignancies)")
_HISTOLOGY = re.compile(
    r"(\w+(?: \w+)*?) (adenocarcinoma|sarcoma|melanoma"
    r"|(?:(?:squamous|non small|small|transitional|clear) cell|urothelial|neuroendocrine)"
    r" (?:carcinoma|tumor))"
)
_FOR_CARCINOMA = (" carcinoma", " cancer", " ca")
_SHORT_HISTOLOGIES = {"squamous cell carcinoma": ("scc",), "adenocarcinoma": ("adeno", "adenoca")}
_ADJECTIVE = re.compile(r"(al|ic|ous|ian|id|ar|ive|ant|ine|ell|[imnt]ary|ed)$")
_SYMBOL_PARTS = re.compile(r"[a-z]+|\d+")
_MOST_SYMBOL_PARTS = 4


def plural(key: str) -> str:
    return key[:-1] + "ies" if key.endswith("y") else key + "s"


def word_spellings(key: str) -> list[str]:
    """`key` in the singular and the plural, in British spelling, and without an eponym's apostrophe."""
    keys = [key]
    if _EPONYM.match(key):
        keys += [_EPONYM.sub(r"\1 ", key), _EPONYM.sub(r"\1s ", key)]
    if "non " in key:
        # Run together, or with a space on one or both sides of the hyphen.
        keys += [re.sub(r"\bnon ", non, known) for known in keys for non in ("non", "non  ", "non   ")]
    if _COUNTABLE.search(key) and "  " not in key:
        keys += [plural(known) for known in keys]
    elif _PLURAL.search(key):
        keys += [known.removesuffix("s") for known in keys]
    keys += [known.removesuffix("oma") for known in keys if _CLIPPED.search(known)]
    keys += [_AMERICAN.sub(lambda found: _BRITISH[found[0]], known) for known in keys]
    return list(dict.fromkeys(keys))


def symbol_spellings(key: str) -> list[str]:
    """A symbol or code with and without each hyphen: "pd l1", "pdl1", "pdl 1", "pd l 1"."""
    parts = _SYMBOL_PARTS.findall(key)
    if len(parts) > _MOST_SYMBOL_PARTS:
        return [key, key.replace(" ", "")]
    gaps = product(("", " "), repeat=max(len(parts) - 1, 0))
    keys = ("".join(part + gap for part, gap in zip(parts, (*chosen, ""), strict=False)) for chosen in gaps)
    return list(dict.fromkeys([key, *keys]))


def tumor_wordings(name: str) -> Iterator[str]:
    """From "lung cancer": "lung tumor", "carcinoma of the lung", "malignant neoplasm of lung"."""
    key = name_key(name)
    if found := _HISTOLOGY.fullmatch(key):
        site, histology = found.groups()
        for wording in dict.fromkeys(histology.replace(" carcinoma", word) for word in _FOR_CARCINOMA):
            yield f"{site} {wording}"
            yield from _of_site(wording, site)
        for short in _SHORT_HISTOLOGIES.get(histology, ()):
            yield f"{site} {short}"
            yield from _of_site(short, site)
    elif found := _TUMOR.fullmatch(key):
        site = found[1]
        yield f"{site} ca"
        for word in _TUMOR_WORDS:
            yield from (f"{site} {word}", f"{site} {plural(word)}")
            yield from _of_site(word, site)
        # As registrants write them: "Cancer, Breast".
        yield from (f"{word}  {site}" for word in ("cancer", "tumor", "tumors") if " " not in site)
        for wording in ("cancers", "tumors", "malignant neoplasm", "malignant tumor"):
            yield from _of_site(wording, site)


def _of_site(tumor: str, site: str) -> tuple[str, ...]:
    if (_ADJECTIVE.search(site) and not site.endswith(("intestine", "canal"))) or site.count(" ") > 2:
        return ()
    return f"{tumor} of {site}", f"{tumor} of the {site}"
