"""FDA's UNII list: which substances are drugs, with their brand and code names."""

import re
from collections import defaultdict
from collections.abc import Container
from typing import IO

from msgspec import Struct

from trialsift.model.text.folding import name_key
from trialsift.model.vocabulary.build.lexicon import Entry, Lexicon, Trust, best_known, own_id
from trialsift.model.vocabulary.build.naming import DRUG_CODE, add_words, is_systematic
from trialsift.model.vocabulary.build.word_lists import word_list

_DRUG_REGISTER = re.compile(r"\[(INN|USAN|ORANGE BOOK|PURPLE BOOK[^]]*)\]$")
_CATALOGUE_CODE = re.compile(
    r"(NSC|INS|CI|EINECS|ENT|FEMA|USAF|CCRIS|HSDB|BRN|NCI|ATC|ISO|CAS|UN|EC|PEG)[- ]?\d"
)
_BRAND = re.compile(r"[A-Z]{5,}")
_BIOSIMILAR = re.compile(r"[A-Z]+-[A-Z]{4}")


class Substance(Struct):
    """A drug with all of its salts."""

    name: str
    generic_names: list[str] = []
    brands: list[str] = []
    codes: list[str] = []

    def name_keys(self) -> list[str]:
        return [name_key(name) for name in (self.name, *self.generic_names, *self.codes)]


def read_substances(lines: IO[str]) -> list[Substance]:
    names: defaultdict[str, list[tuple[str, str]]] = defaultdict(list)
    for line in lines:
        name, name_type, _, display_name = line.rstrip("\n").split("\t")
        if name_type != "sys":
            names[display_name].append((name, name_type))
    substances: dict[str, Substance] = {}
    for display_name in sorted(names):
        if (
            is_systematic(display_name)
            or "," in display_name
            or not _is_drug(display_name, names[display_name])
        ):
            continue
        parent = _without_salt(display_name, names)
        substance = substances.setdefault(parent, Substance(parent))
        substance.generic_names.append(display_name)
        for name, name_type in names[display_name]:
            _file_name(substance, name, name_type)
    return list(substances.values())


def _is_drug(display_name: str, names: list[tuple[str, str]]) -> bool:
    """It has a generic name, or it is in trials under a code. WHO's dictionary alone also lists foods."""
    if _is_code(display_name) or any(_DRUG_REGISTER.search(name) for name, _ in names):
        return True
    return any(name.endswith("[WHO-DD]") for name, _ in names) and any(_is_code(name) for name, _ in names)


def _is_code(name: str) -> bool:
    return bool(DRUG_CODE.fullmatch(name)) and not _CATALOGUE_CODE.match(name)


def _without_salt(name: str, substances: Container[str]) -> str:
    words = name.split()
    while len(words) > 1 and words[-1].lower() in word_list("salts"):
        words.pop()
    parent = " ".join(words)
    # "Sodium chloride" and "dimethyl fumarate" are not salts of another drug.
    is_drug = parent in substances or name.split()[-1].lower() in ("hydrochloride", "mesylate")
    return parent if is_drug and parent.lower() not in word_list("salts") else name


def _file_name(substance: Substance, name: str, name_type: str) -> None:
    generic = _DRUG_REGISTER.sub("", name).strip()
    is_biosimilar = _BIOSIMILAR.fullmatch(name) and substance.name in name
    is_generic = name_type == "of" or generic != name or is_biosimilar
    if _is_code(name):
        substance.codes.append(name)
    # The brands of antibodies are filed as common names.
    elif _BRAND.fullmatch(name) and (name_type == "bn" or (name_type == "cn" and "MAB" in substance.name)):
        substance.brands.append(name.capitalize())
    elif is_generic and not is_systematic(generic) and "," not in generic and "COMPONENT" not in generic:
        substance.generic_names.append(generic)


def add_substances(lexicon: Lexicon, substances: list[Substance]) -> None:
    # A brand that is also a word of some name, such as "Balance" or "Today", would tag ordinary prose.
    words = {word for key in lexicon.readings for word in key.split()}
    for substance in substances:
        name = substance.name if _is_code(substance.name) else substance.name.capitalize()
        if name_key(name) in word_list("analytes"):
            continue
        entry = _known_as(lexicon, substance) or lexicon.add(Entry(own_id("drug", name), name, "drug"))
        entry.kind = "drug"
        if name_key(entry.name).startswith(name_key(name)) or not entry.mesh_trees:
            entry.name = name
        add_words(lexicon, entry, name, Trust.NAME)
        brands = [brand for brand in substance.brands if brand.lower() not in words]
        for other in dict.fromkeys([*brands, *substance.codes, *map(str.lower, substance.generic_names)]):
            add_words(lexicon, entry, other, Trust.SYNONYM)


def _known_as(lexicon: Lexicon, substance: Substance) -> Entry | None:
    """The one concept made of MeSH's records of this substance, its salts and its codes."""
    found = [entry for key in substance.name_keys() for entry in lexicon.titled(key)]
    if by_synonym := lexicon.find(substance.name):
        found.insert(0, by_synonym)
    chemicals = [
        entry for entry in found if entry.kind == "drug" or any(t[0] == "D" for t in entry.mesh_trees)
    ]
    return lexicon.merge(best_known(chemicals), chemicals) if chemicals else None
