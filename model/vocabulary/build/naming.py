"""Giving a concept a name: the keys that it is found by, and the guard on each."""

import re

from trialsift.model.text.folding import name_key
from trialsift.model.vocabulary.build.lexicon import Entry, Lexicon, Reading, Trust
from trialsift.model.vocabulary.build.spellings import symbol_spellings, tumor_wordings, word_spellings
from trialsift.model.vocabulary.derived import symbol_of
from trialsift.model.vocabulary.table import Guard

# A company's code for a drug, long enough not to be a dose or a day: AZD9291, MK-3475, E7080.
DRUG_CODE = re.compile(r"(?:[A-Z]{2,6}[- ]?\d{3,9}|[A-Z][- ]?\d{4,9})[A-Z]{0,2}", re.IGNORECASE)

_ACRONYM = re.compile(r"[a-z]?[A-Z][A-Z\d-]+s?")
_SYSTEMATIC = re.compile(r"[()\[\]{}<>;:=*+]|\d,\d|,.*,.*,|^\d.*-.*-")
_FUSED_ENDINGS = {
    "m": "variant:{}:mutation",
    "mut": "variant:{}:mutation",
    "amp": "variant:{}:amplification",
    "pos": "gene:{}",
    "neg": "gene:{}~negative",
    "wt": "gene:{}~negative",
    "i": "class:{}",
}
_LONGEST_NAME = 70
_SHORT = 3


def is_acronym(name: str) -> bool:
    return bool(_ACRONYM.fullmatch(name))


def is_systematic(name: str) -> bool:
    """Chemical names and the like, which nobody types."""
    return len(name) > _LONGEST_NAME or bool(_SYSTEMATIC.search(name))


def add_words(lexicon: Lexicon, entry: Entry, name: str, trust: Trust) -> None:
    """A publisher's name for a disease, a drug or a term."""
    if DRUG_CODE.fullmatch(name) and entry.kind == "drug":
        add_code(lexicon, entry, name, trust)
        return
    guard = Guard.CAPITALS if is_acronym(name) else Guard.NONE
    key = name_key(name)
    lexicon.add_key(key, Reading(trust, entry.id, guard))
    if entry.kind == "disease" and guard is Guard.NONE and trust < Trust.SYNONYM:
        for spelling in word_spellings(key)[1:]:
            lexicon.add_key(spelling, Reading(max(trust, Trust.REWORDED), entry.id, guard))
    if "," not in name:
        entry.synonyms.append(name)


def add_code(lexicon: Lexicon, entry: Entry, code: str, trust: Trust) -> None:
    joined = name_key(code).replace(" ", "")
    lexicon.add_key(joined, Reading(trust, entry.id, Guard.NONE))
    # Apart, the letters may be a word before a number: "at 101".
    apart = re.sub(r"(?=\d)", " ", joined, count=1)
    lexicon.add_key(apart, Reading(trust, entry.id, Guard.CAPITALS))
    entry.synonyms.append(code)


def add_curated(lexicon: Lexicon, term: str, name: str, guard: Guard | None) -> None:
    """A name from one of our tables or a user's, in every spelling."""
    key = name_key(name)
    if guard is None:
        guard = Guard.CAPITALS if name.isupper() and len(key.replace(" ", "")) <= _SHORT else Guard.NONE
    is_symbol = (" " not in name and not name[1:].islower()) or bool(DRUG_CODE.fullmatch(name))
    lexicon.add_key(key, Reading(Trust.CURATED, term, guard))
    for spelling in (symbol_spellings if is_symbol else word_spellings)(key)[1:]:
        # "AT101" or "p53" cut in two could be running text.
        loose = is_symbol and spelling.count(" ") > key.count(" ") and len(spelling.split()[0]) < _SHORT
        if not (loose and len(spelling.split()[0]) == 1):
            lexicon.add_key(spelling, Reading(Trust.SYMBOL, term, max(guard, Guard(loose))))


def add_tumor_wordings(lexicon: Lexicon, entry: Entry) -> None:
    for name in dict.fromkeys([entry.name, *entry.synonyms]):
        for wording in tumor_wordings(name):
            for key in (
                word_spellings(wording) if " of " not in wording and "  " not in wording else [wording]
            ):
                lexicon.add_key(key, Reading(Trust.REWORDED, entry.id, Guard.NONE))


def add_fused_names(lexicon: Lexicon, gene: Entry) -> None:
    """A gene and what is said of it, in one word: EGFRm, METamp, HER2neg, PARPi."""
    symbol = symbol_of(gene.id)
    keys = [name_key(symbol), name_key(gene.name)]
    for stem in dict.fromkeys([*keys, *(key.replace(" ", "") for key in keys)]):
        for ending, term in _FUSED_ENDINGS.items():
            if len(stem + ending) > _SHORT:  # "arm" is no mutation of AR
                lexicon.add_key(stem + ending, Reading(Trust.ALIAS, term.format(symbol), Guard.NONE))
