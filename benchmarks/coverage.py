"""How much of the publishers' tables, and of the shared trials' cancer drugs, the vocabulary knows.

python benchmarks/coverage.py
"""

import csv
import lzma
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator

from common import SHARED, print_table

from trialsift.indexer.sources.read import read_trials
from trialsift.model.concepts import CANCER_DRUGS, MARKER_KINDS, NEOPLASMS, Mention
from trialsift.model.text.tagger import Tagger
from trialsift.model.vocabulary.derived import symbol_of
from trialsift.model.vocabulary.table import Vocabulary

OFTEN = 10  # trials
SHOWN_GAPS = 40
# Told by its stem or as a code, so that a drug the vocabulary has never heard of is counted too.
_STEMS = "mab|mig|nib|parib|ciclib|lisib|rasib|sertib|clax|zomib|stat|degib|leucel|fusp|lutamide|[ei]rolimus"
TARGETED_NAME = re.compile(rf"\b(?:[a-z]+(?:{_STEMS})|[a-z]{{2,5}}-?\d{{3,}})\b", re.IGNORECASE)
CANCER_WORD = re.compile(r"cancer|tumor|neoplas|malignan|leukemia|myelo|[a-z]{3}oma\b", re.IGNORECASE)

Check = tuple[str, dict[str, bool]]  # what was checked, and whether each item passed


def table(name: str) -> list[dict[str, str]]:
    with lzma.open(SHARED / "vocabulary" / f"{name}.tsv.xz", "rt", encoding="utf-8") as lines:
        return list(csv.DictReader(lines, delimiter="\t", quoting=csv.QUOTE_NONE, restval=""))


class Coverage:
    def __init__(self, vocabulary: Vocabulary) -> None:
        self.vocabulary = vocabulary
        self.tagger = Tagger(vocabulary)

    def read(self, text: str, *kinds: str) -> list[Mention]:
        return [mention for mention in self.tagger.tag(text, typed=True) if mention.kind in kinds]

    def known(self, names: Iterable[str], kind: str) -> dict[str, bool]:
        """The whole name is one concept."""
        return {
            name: any(one.end - one.start == len(name) for one in self.read(name, kind)) for name in names
        }

    def read_as_cancer(self, names: Iterable[str]) -> dict[str, bool]:
        """The name, or a part such as the "melanoma" of "metastatic melanoma", is a kind of neoplasm."""
        return {
            name: any(NEOPLASMS in self.vocabulary.ancestors(one.id) for one in self.read(name, "disease"))
            for name in names
        }

    def targets(self, drug: str) -> set[str]:
        above = (self.vocabulary.ancestors(one.id) for one in self.read(drug, "drug"))
        return {symbol_of(parent) for parents in above for parent in parents if parent.startswith("class:")}

    def publishers(self) -> Iterator[Check]:
        vocabulary = self.vocabulary
        yield (
            "MeSH descriptors, by id",
            {r["name"]: bool(vocabulary.get(r["mesh_id"])) for r in table("mesh-descriptors")},
        )
        genes = [row["symbol"] for row in table("hgnc") if row["locus_group"] == "protein-coding gene"]
        yield "HGNC protein-coding symbols", {symbol: self.is_gene(symbol) for symbol in genes}
        for title, name in (("OncoTree types", "oncotree"), ("Disease Ontology cancers", "do-cancer-slim")):
            names = [
                r["name"]
                for r in table(name)
                if r.get("level") not in ("0", "1") and not r.get("is_obsolete")
            ]
            yield f"{title}, whole name", self.known(names, "disease")
            yield f"{title}, read as a neoplasm", self.read_as_cancer(names)
        evidence = [row for row in table("civic-evidence") if row["evidence_status"] == "accepted"]
        yield "CIViC diseases, whole name", self.known({row["disease"] for row in evidence} - {""}, "disease")
        profiles = {row["molecular_profile"] for row in evidence}
        yield (
            "CIViC profiles, read as a marker",
            {one: bool(self.read(one, *MARKER_KINDS)) for one in profiles},
        )
        therapies = {name for row in evidence for name in row["therapies"].split(",")} - {""}
        yield "CIViC therapies, whole name", self.known(therapies, "drug")
        yield (
            "DrugBank common names",
            self.known((row["Common name"] for row in table("drugbank-vocabulary")), "drug"),
        )
        yield from self.drug_targets()
        yield from self.pottr()

    def is_gene(self, symbol: str) -> bool:
        name = self.vocabulary.lookup(symbol)
        return name is not None and any(term.startswith("gene:") for term in name.readings)

    def drug_targets(self) -> Iterator[Check]:
        theirs: dict[str, set[str]] = {}
        for row in table("oncopharmadb-targets"):
            gene = self.vocabulary.get(f"gene:{row['target_symbol']}")
            families = map(symbol_of, self.vocabulary.ancestors(gene.id)) if gene else ()
            theirs.setdefault(row["nci_concept_display_name"], set()).update(
                [row["target_symbol"], *families]
            )
        yield "oncoPharmaDB drugs", {drug: bool(self.read(drug, "drug")) for drug in theirs}
        ours = {drug: self.targets(drug) for drug in theirs}
        yield "oncoPharmaDB drugs, with a target", {drug: bool(targets) for drug, targets in ours.items()}
        yield (
            "... of those, a target agrees",
            {drug: bool(ours[drug] & theirs[drug]) for drug in ours if ours[drug]},
        )

    def pottr(self) -> Iterator[Check]:
        classes = {row["drug"]: row["drug_class"] for row in table("pottr-drugs") if row["drug"]}
        ours = {names: self.drug_named(names.split("|")) for names in classes}
        yield "POTTR drugs, by any of their names", {names: bool(drug) for names, drug in ours.items()}
        known = {names: drug for names, drug in ours.items() if drug}
        yield "... of those, with a target or a class", {n: self.is_classed(d) for n, d in known.items()}
        pairs = {n: (self.classes(d), self.classes_in(classes[n])) for n, d in known.items()}
        yield (
            "... with a target on both sides, a target agrees",
            {names: bool(one & other) for names, (one, other) in pairs.items() if one and other},
        )
        names = {name for listed in classes.values() for name in listed.split("; ")} - {""}
        yield (
            "POTTR classes that have a drug, read as a class",
            {name: bool(self.read(name.replace("_", " "), "drug")) for name in names},
        )

    def drug_named(self, names: list[str]) -> str | None:
        whole = (one for name in names for one in self.read(name, "drug") if one.end - one.start == len(name))
        return next((one.id for one in whole), None)

    def classes(self, drug: str) -> set[str]:
        return {one for one in (drug, *self.vocabulary.ancestors(drug)) if one.startswith("class:")}

    def classes_in(self, name: str) -> set[str]:
        return {found for one in self.read(name.replace("_", " "), "drug") for found in self.classes(one.id)}

    def trial_drugs(self) -> Iterator[Check]:
        counts: Counter[str] = Counter()
        read: dict[str, set[str]] = defaultdict(set)
        for trial in read_trials(sorted((SHARED / "trials").glob("*.tar.xz"))):
            text = "; ".join(intervention.name for intervention in trial.interventions)
            words = list(TARGETED_NAME.finditer(text))
            if words and CANCER_WORD.search(" ".join([trial.title, *trial.conditions])):
                drugs = self.read(text, "drug")
                counts.update({word[0].lower() for word in words})
                for word in words:
                    read[word[0].lower()].update(
                        one.id for one in drugs if one.start <= word.start() < one.end
                    )
        often = {name: read[name] for name, count in counts.items() if count >= OFTEN}
        yield (
            f"Targeted and immune drugs in {OFTEN} or more cancer trials",
            {n: bool(ids) for n, ids in often.items()},
        )
        yield "... with a target or a class", {n: any(map(self.is_classed, ids)) for n, ids in often.items()}

    def is_classed(self, drug: str) -> bool:
        above = self.vocabulary.ancestors(drug)
        return CANCER_DRUGS in above or any(parent.startswith("class:") for parent in above)


def main() -> None:
    coverage = Coverage(Vocabulary.packaged())
    checks = [*coverage.publishers(), *coverage.trial_drugs()]
    print_table(
        ["What", "Known", "Of", "Share"],
        (
            (title, f"{sum(items.values()):,}", f"{len(items):,}", f"{sum(items.values()) / len(items):.1%}")
            for title, items in checks
        ),
    )
    for title, items in checks:
        if gaps := sorted(name for name, is_known in items.items() if not is_known):
            print(f"{title}, some gaps: {'; '.join(gaps[:: len(gaps) // SHOWN_GAPS + 1])}\n")


if __name__ == "__main__":
    main()
