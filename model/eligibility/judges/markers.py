"""Whether the tumour carries a marker."""

from collections import defaultdict

from trialsift.model.concepts import CANCER_DRUGS, split_term
from trialsift.model.eligibility.judges.answer import Answer, Truth, opposite, some
from trialsift.model.eligibility.requirements import Carries
from trialsift.model.patient import Marker, Patient
from trialsift.model.vocabulary.derived import BROAD_ALTERATIONS, change_of, gene_of, symbol_of
from trialsift.model.vocabulary.table import Vocabulary

_HER2 = "gene:ERBB2"
_MGMT = "gene:MGMT"
MGMT_RESULTS = ("MGMT methylated", "MGMT unmethylated")
_RECEPTORS = ("marker:ER", "marker:PR")
_AKIN = {
    "mutation": "sequence",
    "loss": "sequence",
    "amplification": "level",
    "overexpression": "level",
    "fusion": "fusion",
}


def label(marker: Marker) -> str:
    if marker.id == _MGMT:
        return MGMT_RESULTS[marker.result != "positive"]
    is_plain = marker.result == "positive" and marker.id.startswith("variant:")
    return marker.name if is_plain else f"{marker.name} {marker.result}"


class MarkerJudge:
    def __init__(self, patient: Patient, vocabulary: Vocabulary) -> None:
        self.vocabulary = vocabulary
        self.markers = list(patient.markers)
        self._therapies = [therapy.id for therapy in patient.therapies]
        self._is_her2_zero = any(one.id == "her2-ihc" and one.value == 0 for one in patient.measures)
        stated = {marker.id for marker in self.markers}
        sources = [patient.diagnosis.id] if patient.diagnosis else []
        sources += (
            one for m in self.markers if m.result == "positive" for one in (m.id, *vocabulary.ancestors(m.id))
        )
        for term in (term for source in sources for term in vocabulary[source].implies):
            implied, result = split_term(term)
            if implied not in stated and not vocabulary.is_a(implied, CANCER_DRUGS):
                self.markers.append(Marker(id=implied, name=vocabulary[implied].name, result=result))
        if all(any(m.id == one and m.result == "negative" for m in self.markers) for one in _RECEPTORS):
            self.markers.append(Marker(id="marker:HR", name="ER and PR", result="negative"))
        # Positions in `markers`, since a panel has hundreds and few of them bear on any one atom.
        self._at: dict[str, list[int]] = defaultdict(list)
        self._under: dict[str, list[int]] = defaultdict(list)
        for at, marker in enumerate(self.markers):
            for one in {marker.id, gene_of(marker.id)}:
                self._at[one].append(at)
            for one in self._lineage(marker.id):
                self._under[one].append(at)

    def answer(self, atom: Carries) -> Answer:
        concept = self.vocabulary[atom.id]
        is_a_protein = concept.kind == "gene" or concept.name.endswith("receptor")
        subject = concept.name + ("-low" if atom.is_low else " positivity" if is_a_protein else "")
        subject = "MGMT methylation" if atom.id == _MGMT else subject
        found = [(self._says(marker, atom), marker) for marker in self._related(atom.id)]
        for wanted in (True, None, False):
            for (bears, value), marker in found:
                if bears and value is wanted:
                    return Answer(value, subject, marker.id, label(marker))
        return Answer(None, subject, gene_of(atom.id))

    def _related(self, asked: str) -> list[Marker]:
        """The results for something narrower or broader than what is asked, or than its gene."""
        narrower = {at for one in (asked, gene_of(asked)) for at in self._under.get(one, ())}
        broader = {at for one in self._lineage(asked) for at in self._at.get(one, ())}
        return [self.markers[at] for at in sorted(narrower | broader)]

    def _lineage(self, marker_id: str) -> set[str]:
        gene = gene_of(marker_id)
        return {marker_id, gene, *self.vocabulary.ancestors(marker_id), *self.vocabulary.ancestors(gene)}

    def _says(self, marker: Marker, atom: Carries) -> tuple[bool, Truth]:
        """Whether the result bears on the atom at all, and if so what it says."""
        if atom.is_low:
            is_same = gene_of(marker.id) == atom.id and self._kind(marker.id) in ("", "level")
            return is_same, {"low": True, "positive": False}.get(
                marker.result, (False if self._is_her2_zero else None) if atom.id == _HER2 else True
            )
        if marker.result != "positive":
            return self._rules_out(marker, atom.id), False
        if self._is_a(marker.id, atom.id):
            exempt = some(
                one.is_sure or None
                for one in atom.unless
                if not one.id or self._is_a(marker.id, one.id) or self._is_a(one.id, marker.id)
            )
            return True, opposite(exempt)
        if gene_of(marker.id) != gene_of(atom.id):
            return False, None
        return (
            (True, None)
            if self._is_a(atom.id, marker.id)
            else (self._is_another_change(marker.id, atom.id), False)
        )

    def _is_a(self, narrower: str, broader: str) -> bool:
        # "HER2-positive" speaks of its level, which a mutation does not raise.
        if broader == _HER2 and self._kind(narrower) == "sequence":
            return False
        if self.vocabulary.is_a(narrower, broader):
            return True
        if not (broader.startswith("variant:") and narrower.startswith("variant:")):
            return narrower == _HER2 and self._kind(broader) == "level" and gene_of(broader) == _HER2
        if not self.vocabulary.is_a(gene_of(narrower), gene_of(broader)):
            return False
        change = change_of(broader)
        own = {
            change_of(one)
            for one in (narrower, *self.vocabulary.ancestors(narrower))
            if one.startswith("variant:")
        }
        # Criteria say "ALK mutation" of its fusions too.
        return (
            change in own
            or (change == "mutation" and not own.isdisjoint(("fusion", "loss")))
            or (change == "overexpression" and "amplification" in own)
        )

    def _rules_out(self, absent: Marker, asked: str) -> bool:
        if absent.id == _HER2:
            return (
                gene_of(asked) == _HER2
                and self._kind(asked) in ("", "level")
                and not (absent.result == "low" and asked.endswith("overexpression"))
            )
        if self.vocabulary.is_a(asked, absent.id) or (
            self._kind(asked) and self._is_a(asked, absent.id) and self._kind(asked) == self._kind(absent.id)
        ):
            return True
        is_broad = not absent.id.startswith("variant:") or change_of(absent.id) in BROAD_ALTERATIONS
        gene, family = gene_of(absent.id), gene_of(asked)
        if not is_broad or absent.id.startswith("marker:") or not self.vocabulary.is_a(gene, family):
            return False
        # KRAS wild-type speaks for RAS and IDH1 for IDH, but not for a whole pathway.
        is_general = not self._kind(asked) or (
            change_of(asked) == "mutation" and self._kind(absent.id) in ("", "sequence", "fusion")
        )
        return (
            is_general
            and symbol_of(family) in symbol_of(gene)
            and (gene == family or self._kind(absent.id) != "level")
        )

    def _is_another_change(self, own: str, asked: str) -> bool:
        """G12D is not G12C, nor a mutation a fusion."""
        kinds = self._kind(own), self._kind(asked)
        if not all(kinds) or (gene_of(own) == _HER2 and kinds[0] != kinds[1]):
            return False
        aimed_at_it = f"class:{symbol_of(own)}"
        # A resistance mutation, such as ALK G1202R, arises in a fusion that the chart may not name.
        if kinds == ("sequence", "fusion") and any(
            self.vocabulary.is_a(drug, aimed_at_it) for drug in self._therapies
        ):
            return False
        return kinds[0] != kinds[1] or (
            kinds[0] == "sequence" and not {change_of(own), change_of(asked)} & set(BROAD_ALTERATIONS)
        )

    def _kind(self, marker_id: str) -> str:
        changes = (
            one for one in (marker_id, *self.vocabulary.ancestors(marker_id)) if one.startswith("variant:")
        )
        return next((_AKIN[change] for one in changes if (change := change_of(one)) in _AKIN), "")
