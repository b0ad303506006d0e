"""Decides whether shorthand such as ALL, UC or abi means a disease or a drug, and which."""

import re
from bisect import bisect_left
from functools import cached_property
from itertools import pairwise
from operator import attrgetter

from trialsift.model.concepts import CANCER_DRUGS, INFECTIONS, MARKER_KINDS, NEOPLASMS, SOLID_TUMOR, Mention
from trialsift.model.text.folding import name_key
from trialsift.model.text.names.doubt import NEARBY, Doubt
from trialsift.model.vocabulary.sorts import SURGERY
from trialsift.model.vocabulary.table import Guard, Vocabulary

# A doubtful name that is longer is a plain word, such as "depressed".
LONGEST_ACRONYM = 5

_HORMONE_RECEPTOR = "marker:HR"
_BEFORE_A_DISEASE = re.compile(
    r"(?:\+|\b(?:with|relapsed|refractory|diagnosed|pediatric|childhood|adult|positive|negative|risk|cell"
    r"|[bt]|r/r))[ -]$"
)
_IN_A_HISTORY = re.compile(
    r"\b(?:(?:history|hx|diagnosis) of|h/o|s/p|hx|pmhx?:?|known|prior"
    r"|(?:history|problems?|diagnos[ie]s|comorbid\w*|background|phx|other):"
    r"|recent|severe|moderate|mild|acute|chronic|metastatic|recurrent|admitted for) $"
)
_LIST_GAP = re.compile(r"[,;/] ?|,? (?:and|or) ")
_ENDS_AN_ITEM = re.compile(
    r"$|[,;.)\n]|/[a-z]{2}| ?\(| (?:and|or|s/p|on|in|with|since|for|who|[lr]|\d{4}|\d\d?/\d+)\b"
)
_DATED = re.compile(r" (?:in )?(?:\d\d?/)?(?:19|20)\d\d\b")
_EVERYDAY_WORDS = frozenset({"all", "cup", "ups", "as", "cap", "hit", "pots", "chip", "doe", "ad", "ed"})
_SPEAKS_OF_CANCER = re.compile(r"metasta|advanced|stage [1-4iv]|tumou?r|resectable")
_BEFORE_A_DRUG = re.compile(
    r"(?:\b(?:s/p|on|after|post|prior|then|failed|received|started|plus|adjuvant|adj|neoadjuvant"
    r"|neoadj|induction|[1-5]l)"
    r"[ -]|\w ?[/+] ?|> ?)$"
)
_AFTER_A_DRUG = re.compile(
    r" ?[/+] ?[a-z]|[ -](?:refractory|naive|exposed|maintenance|regimen)| ?[x?] ?\d\b| ?-+>"
)
_IS_A_SCORE = re.compile(r"[ :=]{1,3}(?:\d(?=[,;.)\n]|$| \(|/5)|score|high|low|intermediate)")
_OF_THE_PROSTATE = re.compile(r"\b(?:psa|gleason|adt)\b")
_AFTER_A_NUMBER = re.compile(r"\b\d+ ?$")
_ROOM_AIR = re.compile(r"(?<=\bon )ra|ra (?:at rest|sats?)\b")
# A physical examination, unless what follows is said of an embolism.
_EXAMINATION = re.compile(
    r"pe(?::(?![^.;\n]{0,40}(?:\b(?:19|20)\d\d\b|\b(?:yes|dx|diagnosed|dvt|ctpa|warfarin|eliquis|xarelto)\b"
    r"|provoked|segmental|anticoag|xaban|parin))| (?:unremarkable|normal|wnl|notable|shows|reveals))"
)
_TREATED_WITH = re.compile(r" (?:on|controlled (?:on|with)) ")
_VALUE = re.compile(r":? \d{1,2}\.\d{1,2}(?=[,;]|$| mg)")
_VALUE_OR_ACRONYM = re.compile(rf"{_VALUE.pattern}|-[A-Z]{{3}}\b")
_AFTER_A_SHARE = re.compile(r"\d ?% (?:on )?$")
# A lung function, and not prednisone.
_PREDICTED = ("% pred", "%pred")
_MINUS = re.compile(r" ?\(-\)| ?-ve\b|-(?=$|[,;.)\n])|(-) ")


def trusted_names(doubt: Doubt, names: list[Mention]) -> list[Mention]:
    guards, settle = doubt.guards, _Shorthand(doubt, names).settle
    defined = _definitions(doubt, names)
    kept = []
    for name in names:
        if meaning := defined.get(doubt.text[name.start : name.end]):
            name.id, name.kind = meaning.id, meaning.kind
        if doubt.lowered.endswith(_PREDICTED, 0, name.end):
            continue
        if meaning or name.end not in guards or settle(name):
            kept.append(name)
    return kept


def _definitions(doubt: Doubt, names: list[Mention]) -> dict[str, Mention]:
    """An acronym in brackets after words with those initials means them: "malignant melanoma (MM)"."""
    defined = {}
    text = doubt.text
    for long, short in pairwise(names):
        if short.start - long.end == 2 and text[long.end + 1] == "(" and text.startswith(")", short.end):
            acronym = text[short.start : short.end]
            initials = "".join(word[0] for word in name_key(text[long.start : long.end]).split())
            if long.kind == "disease" and acronym.isupper() and initials == acronym.lower():
                defined[acronym] = long
    return defined


def read_minus_signs(lowered: str, diseases: list[Mention], vocabulary: Vocabulary) -> None:
    """An infection takes a sign as a marker does: "HPV- HNSCC", "HIV (-)"."""
    for at, name in enumerate(diseases):
        sign = "-" in lowered[name.end : name.end + 3] and _MINUS.match(lowered, name.end)
        if sign and vocabulary.is_a(name.id, INFECTIONS):
            # In "HIV- infected", the hyphen has only drifted from its word.
            following = [one.id for one in diseases[at + 1 : at + 2] if one.start == sign.end()]
            if not sign[1] or any(vocabulary.is_a(one, NEOPLASMS) for one in following):
                name.polarity = "negative"


class _Shorthand:
    def __init__(self, doubt: Doubt, names: list[Mention]) -> None:
        self.doubt, self.names, self.vocabulary = doubt, names, doubt.vocabulary
        # Where the doubtful diseases end that have been found to count.
        self._settled: set[int] = set()

    def settle(self, name: Mention) -> bool:
        """Whether the guarded name counts. Of several meanings, it gets the likeliest."""
        doubt = self.doubt
        has_capitals = doubt.has_capitals(name)
        if doubt.is_code(name) or self._is_a_unit(name) or self._names_a_test(name):
            return False
        if doubt.guards[name.end] == Guard.CAPITALS:
            return has_capitals or doubt.is_prominent(name) or name.end - name.start > 3
        if doubt.is_prominent(name):
            name.id = self._likeliest(name)
            name.kind = self.vocabulary[name.id].kind
            if self.vocabulary.is_a(name.id, CANCER_DRUGS):
                return self._is_cancer_drug(name)
            if name.kind == "disease" and self._is_disease(name):
                self._settled.add(name.end)
                return True
        is_dated = has_capitals and doubt.names_a_cancer and _DATED.match(doubt.lowered, name.end)
        if is_dated and self.vocabulary.is_a(name.id, SURGERY):
            return True
        is_typed_acronym = doubt.typed and not doubt.is_all_capitals and not self._is_another_acronym(name)
        return has_capitals and (name.id in self._spelt_out or is_typed_acronym)

    def _is_another_acronym(self, name: Mention) -> bool:
        """CaP is prostate cancer, but CAP is a pneumonia, a scan and a liver's reading."""
        doubt = self.doubt
        return doubt.text[name.start : name.end] == "CAP" and not _OF_THE_PROSTATE.search(doubt.lowered)

    def _names_a_test(self, name: Mention) -> bool:
        """A short acronym with a value, as in "TB 0.9", or inside a longer one, as in "NB-UVB"."""
        if name.kind != "disease" or name.end - name.start > 3:
            return False
        if _EXAMINATION.match(self.doubt.lowered, name.start):
            return True
        is_in_doubt = self.doubt.guards[name.end] == Guard.CONTEXT and name.end - name.start == 2
        return bool((_VALUE_OR_ACRONYM if is_in_doubt else _VALUE).match(self.doubt.text, name.end))

    def _is_a_unit(self, name: Mention) -> bool:
        """As in "MCV 90 fL", and "95% RA" for room air."""
        if name.end - name.start != 2:
            return False
        if _ROOM_AIR.match(self.doubt.lowered, name.start):
            return True
        is_upper = self.doubt.text[name.start : name.end].isupper()
        return self._follows(_AFTER_A_SHARE, name) or (not is_upper and self._follows(_AFTER_A_NUMBER, name))

    def _is_cancer_drug(self, name: Mention) -> bool:
        doubt = self.doubt
        written = doubt.lowered[name.start : name.end]
        if written[0].isdigit() and "+" not in written:
            return False  # 7.3 is no 7+3
        if written == "cis" and (doubt.has_capitals(name) or doubt.lowered.endswith(" in ", 0, name.start)):
            return False  # carcinoma in situ, or two changes on one allele
        if doubt.has_capitals(name) and _IS_A_SCORE.match(doubt.lowered, name.end):
            return False  # as in "IPI 3"
        if doubt.has_capitals(name) and name.id in self._spelt_out:
            return True
        if not (doubt.names_a_cancer or self._names_cancer_care):
            return doubt.typed and doubt.is_whole_text(name)
        is_cued = self._follows(_BEFORE_A_DRUG, name) or bool(_AFTER_A_DRUG.match(doubt.lowered, name.end))
        return doubt.typed or is_cued

    def _is_disease(self, name: Mention) -> bool:
        doubt = self.doubt
        written = doubt.lowered[name.start : name.end]
        is_cancer = self._is_cancer(name.id)
        if doubt.is_whole_text(name) and (doubt.typed or doubt.has_capitals(name)):
            return True
        if self._is_another_acronym(name):
            return False
        is_item = bool(_ENDS_AN_ITEM.match(doubt.lowered, name.end))
        is_cued = self._follows(_BEFORE_A_DISEASE, name)
        if len(written) > LONGEST_ACRONYM:
            return is_item and (doubt.typed or is_cued or self._is_in_a_history(name))
        if doubt.has_capitals(name):
            is_an_event = not is_cancer and _DATED.match(doubt.lowered, name.end)
            if (
                is_cued
                or is_an_event
                or (not is_cancer and self._is_medicated(name))
                or (is_item and self._is_in_a_history(name))
            ):
                return True
        elif written in _EVERYDAY_WORDS and not (
            name.start == 0 and doubt.lowered.startswith(" with ", name.end)
        ):
            return is_cued and name.end == len(doubt.text.rstrip())
        # A few typed words need a diagnosis, and beside a marker this is the only one on offer.
        is_only_cancer = (
            is_cancer and self._names_cancer_care and not any(map(self._is_cancer, self._diseases))
        )
        return doubt.typed and (is_cued or is_only_cancer)

    def _is_medicated(self, name: Mention) -> bool:
        """As in "RA on hydroxychloroquine"."""
        at = bisect_left(self.names, name.end, key=attrgetter("start"))
        return any(
            drug.kind == "drug"
            and _TREATED_WITH.fullmatch(self.doubt.lowered, name.end, drug.start)
            and not self.vocabulary.is_a(drug.id, CANCER_DRUGS)
            for drug in self.names[at : at + 1]
        )

    def _is_in_a_history(self, name: Mention) -> bool:
        """After "history of", or listed with a sure disease of its sort: "HTN, MI" but not "HTN, ET"."""
        is_cancer = self._is_cancer(name.id)
        if self._follows(_IN_A_HISTORY, name):
            # "Prior MI" is an event, but "prior ET" is a therapy.
            return not (is_cancer and self.doubt.lowered.endswith(("prior ", "s/p "), 0, name.start))
        at = bisect_left(self.names, name.start, key=attrgetter("start"))
        return not is_cancer and any(
            other.kind == "disease"
            and (other.end in self._settled or self.doubt.guards.get(other.end) != Guard.CONTEXT)
            and _LIST_GAP.fullmatch(
                self.doubt.lowered, min(name.end, other.end), max(name.start, other.start)
            )
            for other in self.names[max(0, at - 1) : at + 2]
        )

    def _likeliest(self, name: Mention) -> str:
        """UC is colitis beside other diseases and no cancer; ET is a therapy beside a solid tumour."""
        vocabulary = self.vocabulary
        known = vocabulary.lookup(self.doubt.lowered[name.start : name.end])
        readings = [one for one in (known.readings if known else ()) if one in vocabulary.prominent]
        readings = [one for one in readings if vocabulary[one].kind in ("disease", "drug")]
        if len(readings) < 2 or name.kind != "disease":
            return name.id

        wants_a_cancer = self._is_oncology and not self._is_a_comorbidity(name)

        def fit(reading: str) -> tuple[bool, bool, int]:
            is_spelt_out, named = reading in self._spelt_out, self._kinds_named
            if vocabulary[reading].kind == "drug":
                return is_spelt_out, not named.isdisjoint((SOLID_TUMOR, _HORMONE_RECEPTOR)), len(named)
            kin = named.intersection(vocabulary.ancestors(reading))
            return is_spelt_out, self._is_cancer(reading) == wants_a_cancer, len(kin)

        return max(readings, key=fit)

    def _is_a_comorbidity(self, name: Mention) -> bool:
        """It goes on a list of other illnesses, in a text that already has its cancer."""
        at = bisect_left(self.names, name.start, key=attrgetter("start"))
        return any(map(self._is_cancer, self._diseases)) and any(
            other.kind == "disease"
            and not self._is_cancer(other.id)
            and _LIST_GAP.fullmatch(self.doubt.lowered, other.end, name.start)
            for other in self.names[max(0, at - 1) : at]
        )

    def _follows(self, cue: re.Pattern[str], name: Mention) -> bool:
        return bool(cue.search(self.doubt.lowered, max(0, name.start - NEARBY), name.start))

    def _is_cancer(self, concept_id: str) -> bool:
        return self.vocabulary.is_a(concept_id, NEOPLASMS)

    @cached_property
    def _spelt_out(self) -> set[str]:
        return {name.id for name in self.names if name.end not in self.doubt.guards}

    @cached_property
    def _sure(self) -> list[Mention]:
        return [name for name in self.doubt.names if self.doubt.guards.get(name.end) != Guard.CONTEXT]

    @cached_property
    def _diseases(self) -> set[str]:
        return {name.id for name in self._sure if name.kind == "disease"}

    @cached_property
    def _kinds_named(self) -> set[str]:
        ids = {name.id for name in self._sure if name.kind != "drug" and name.kind != "term"}
        ids.update(name.id for name in self.doubt.names if name.kind == "marker")
        return ids.union(*map(self.vocabulary.ancestors, ids))

    @cached_property
    def _names_cancer_care(self) -> bool:
        """Whether the text names a well-known marker or a cancer drug."""
        return any(
            self.doubt.is_prominent(name)
            and (name.kind in MARKER_KINDS or self.vocabulary.is_a(name.id, CANCER_DRUGS))
            for name in self._sure
        )

    @cached_property
    def _is_oncology(self) -> bool:
        if not self._diseases or any(map(self._is_cancer, self._diseases)):
            return True
        return self._names_cancer_care or bool(_SPEAKS_OF_CANCER.search(self.doubt.lowered))
