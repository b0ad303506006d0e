"""POTTR's curated rules: a typed patient who fits a row, and the same patient with one thing that it bars."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from common import SHARED
from peers import table_rows

from reading import names, records, subject
from reading.labelled import part_of
from reading.lines import shorten
from reading.sheet import Sheet
from trialsift.model.patient import Fact

CANCER, THERAPY = "catype", "prior_therapy"
_ANY_THERAPY = "systemic_therapy"
_MARKERS = {
    ("microsatellite_instability", "high"): "MSI-high",
    ("microsatellite", "instable"): "MSI-high",
    ("MSI", "high"): "MSI-high",
    ("microsatellite_instability", "stable"): "microsatellite stable",
    ("mismatch_repair", "deficient"): "dMMR",
    ("MMR", "deficient"): "dMMR",
    ("tumour_mutational_burden", "high"): "TMB-high",
    ("homologous_recombination_score", "high"): "HRD positive",
}
_GENE = re.compile(r"[A-Z][A-Z0-9-]+")
_MUTATION = re.compile(r"mutation|variant|indel|exon|^[A-Z]\d+")
_ANY_MUTATION = re.compile(r"(?:\w+genic|\w+-of-function)_mutations?|missense_variant")


class Item(NamedTuple):
    # `catype`, `prior_therapy`, or a gene.
    subject: str
    value: str


class Rule(NamedTuple):
    choices: list[Item]
    is_barred: bool
    is_soft: bool


def score(part: str) -> Sheet:
    sheet = Sheet()
    rows_of: defaultdict[str, list[list[Rule]]] = defaultdict(list)
    for row in records.pottr_rows():
        rules = parse_row(row["eligibility_criteria"])
        if rules and part_of(row["trial_id"]) == part and records.has_criteria(row["trial_id"]):
            rows_of[row["trial_id"]].append(rules)
    for nct_id, rows in rows_of.items():
        trial, lines = records.read(nct_id)
        for text, bar in dict(patients(rows, _cancer_of(nct_id))).items():
            failures = records.failures(trial, text)
            shown = lines.show(min(lines.under(failures[0])) if failures else 0)
            error = f"{shown}\n  {text}  => {shorten(lines.said(failures))}"
            if bar is None:
                sheet.add(
                    "wrong" if failures else "right", "fitting patients without a conflict", error=error
                )
            else:
                kind = {CANCER: "cancer", THERAPY: "therapy"}.get(bar.subject, "marker")
                rows_counted = f"bars with a conflict: {kind}", "bars with a conflict"
                sheet.add(
                    "right" if failures else "missed", *rows_counted, error=f"{error} (bars {bar.value})"
                )
    return sheet


def parse_row(row: str) -> list[Rule]:
    """Without the curator's remarks, such as NOT_RECRUITING."""
    rules = []
    for clause in map(str.strip, row.split(";")):
        words = clause.lstrip("*")
        choices = [one.strip("() ").partition(":") for one in words.removeprefix("NOT ").split(" OR ")]
        items = [Item(about, value.strip()) for about, _, value in choices if value and about != "info"]
        if items:
            rules.append(Rule(items, words.startswith("NOT "), clause.startswith("*")))
    return rules


def patients(rows: list[list[Rule]], condition: str) -> Iterator[tuple[str, Item | None]]:
    """Each patient's words, and any item that bars them. `condition` serves a row without a cancer."""
    for rules in rows:
        wanted = [next(filter(None, map(_real, rule.choices)), None) for rule in rules if not rule.is_barred]
        if None in wanted:
            continue
        fitting = list(filter(None, wanted))
        if all(item.subject != CANCER for item in fitting):
            fitting.append(Item(CANCER, condition))
        if not _admits(rules, fitting):
            continue
        yield _typed(fitting), None
        for bar in (item for rule in rules if rule.is_barred and not rule.is_soft for item in rule.choices):
            if added := _real(bar):
                barred = [*(item for item in fitting if not item.subject == bar.subject == CANCER), added]
                if not any(_admits(other, barred) for other in rows):
                    yield _typed(barred), bar


def _cancer_of(nct_id: str) -> str:
    """The trial's first condition, or else the first cancer in its title."""
    trial = records.fields_and_criteria(nct_id)[0]
    named = (trial.title[found.start : found.end] for found in subject.mentions(trial.title))
    return next(iter(trial.conditions), None) or next(filter(names.is_cancer, named), "solid tumor")


def _real(item: Item) -> Item | None:
    """What a patient can have: for a class its best-known drug. None for what cannot be put into words."""
    if item.subject == THERAPY:
        wanted = "carboplatin" if item.value == _ANY_THERAPY else item.value.lower()
        return next((Item(THERAPY, drug) for drug, groups in _drugs().items() if wanted in groups), None)
    return item if item.subject == CANCER or item in _MARKERS or _GENE.fullmatch(item.subject) else None


def _typed(patient: list[Item]) -> str:
    cancers = [item.value for item in patient if item.subject == CANCER]
    markers = [
        _MARKERS.get(item) or f"{item.subject} {_ANY_MUTATION.sub('mutation', item.value).replace('_', ' ')}"
        for item in patient
        if item.subject not in (CANCER, THERAPY)
    ]
    drugs = [f"prior {item.value}" for item in patient if item.subject == THERAPY]
    return ", ".join(dict.fromkeys([cancers[0], *markers, *drugs]))


def _admits(rules: list[Rule], patient: list[Item]) -> bool:
    return all(
        rule.is_soft or any(_meets(had, item) for had in patient for item in rule.choices) != rule.is_barred
        for rule in rules
    )


def _meets(had: Item, item: Item) -> bool:
    if had.subject != item.subject or had == item:
        return _MARKERS.get(had, had) == _MARKERS.get(item, item)
    if item.subject == THERAPY:
        return item.value == _ANY_THERAPY or item.value.lower() in _drugs()[had.value]
    if item.subject == CANCER:
        own = Fact(id="".join(names.disease(had.value).ids), name=had.value)
        return item.value.lower().startswith("solid tumo") or names.disease(item.value).covers(own)
    return item.value == "alteration" or bool(
        _ANY_MUTATION.fullmatch(item.value) and _MUTATION.search(had.value)
    )


@cache
def _drugs() -> dict[str, set[str]]:
    """Each drug's names and classes in lower case. Those that POTTR's trials name most come first."""
    parents = defaultdict(set)
    for row in table_rows(SHARED / "vocabulary" / "pottr-drug-classes.tsv.xz", restkey="deeper"):
        path = [one.lower() for one in (row["class"], row["subclass"], *row.get("deeper", ())) if one]
        for depth, name in enumerate(path):
            parents[name].update(path[:depth])
    texts = (records.fields_and_criteria(one)[1] for one in {row["trial_id"] for row in records.pottr_rows()})
    fame = Counter(word for text in texts for word in set(re.findall(r"[a-z]+", text.lower())))
    drugs = []
    for row in table_rows(SHARED / "vocabulary" / "pottr-drugs.tsv.xz"):
        known = row["drug"].lower().split("|")
        classes = {one.strip() for one in re.split("[;|]", row["drug_class"].lower())}
        groups = {*known, *classes}.union(*(parents[one] for one in classes))
        if known[0]:
            drugs.append((-fame[known[0]], not known[0].isalpha(), -len(known), known[0], groups))
    return {name: groups for *_, name, groups in sorted(drugs, key=lambda drug: drug[:-1])}
