"""Sets each criterion against the rest of its trial, which may permit what it seems to bar."""

from msgspec.structs import replace

from trialsift.model.concepts import CANCER_DRUGS
from trialsift.model.eligibility.binding import WIDE_CLASSES
from trialsift.model.eligibility.diagnoses import CancerPools
from trialsift.model.eligibility.requirements import (
    ANY_TREATMENT,
    UNREAD,
    Atom,
    Carries,
    Eligibility,
    Exemption,
    Has,
    Measured,
    Not,
    Received,
    Requirement,
    Staged,
    all_of,
    any_of,
    leaves,
    negated,
    rewritten,
)
from trialsift.model.eligibility.statements import Statement
from trialsift.model.vocabulary.table import Vocabulary

Leaf = tuple[Atom, bool]


def reconcile(
    eligibility: Eligibility, statements: list[Statement], pools: CancerPools, vocabulary: Vocabulary
) -> None:
    lines = [line for line in eligibility.criteria if line.requirement and line.requirement != UNREAD]
    said = [(line.cohorts, list(leaves(line.requirement))) for line in lines if line.requirement]
    permitted = [one for statement in statements for one in statement.permitted]
    leeway = [one for statement in statements for one in statement.leeway if isinstance(one, Measured)]
    asked = [
        (at, cohorts, leaf) for at, (cohorts, own) in enumerate(said) for leaf in own if _can_clash(leaf)
    ]
    titled = [
        leaf
        for leaf in leaves(eligibility.headline or UNREAD)
        if isinstance(leaf[0], Staged) and leaf[0].state == "metastatic"
    ]
    for at, line in enumerate(lines):
        others = titled + [
            leaf
            for to, cohorts, leaf in asked
            if (to != at or _is_numbered(leaf))
            and (not line.cohorts or not cohorts or set(cohorts) & set(line.cohorts))
        ]
        if line.requirement:
            line.requirement = rewritten(
                line.requirement, _Context(others, permitted, leeway, pools, vocabulary).settle
            )
    if eligibility.headline:
        context = _Context([leaf for _, _, leaf in asked], permitted, [], pools, vocabulary)
        eligibility.headline = rewritten(eligibility.headline, context.settle)


def _can_clash(leaf: Leaf) -> bool:
    atom, is_wanted = leaf
    if isinstance(atom, Received):
        return not atom.is_ongoing and (is_wanted or atom.least_lines == 1)
    return isinstance(atom, Carries | Staged) or (is_wanted and isinstance(atom, Has))


def _is_numbered(leaf: Leaf) -> bool:
    return leaf[1] and isinstance(leaf[0], Staged) and leaf[0].state == "stage"


def _leaning(leaf: Leaf) -> set[str]:
    """The sorts of patient that a leaf welcomes: `early` or `advanced`, `untreated` or `treated`."""
    atom, is_wanted = leaf
    if isinstance(atom, Received) and atom.within_days is None:
        is_any = atom.id in (CANCER_DRUGS, ANY_TREATMENT)
        return (
            {"treated"}
            if is_wanted and atom.setting != "early"
            else {"untreated"}
            if is_any and not is_wanted and atom.least_lines == 1
            else set()
        )
    if not isinstance(atom, Staged):
        return set()
    if atom.state == "stage":
        return (
            {"advanced" if one.startswith("IV") else "early" for one in atom.values} if is_wanted else set()
        )
    if atom.state == "metastatic":
        return {"advanced" if is_wanted else "early"}
    leaning = {
        "early": "early",
        "resectable": "early",
        "new": "untreated",
        "refractory": "treated",
        "relapsed": "relapsed",
    }.get(atom.state)
    return {leaning} if leaning and is_wanted else set()


_CLASHES = {
    "early": {"advanced"},
    "advanced": {"early"},
    "untreated": {"treated"},
    "treated": {"untreated"},
    "relapsed": set[str](),
}


class _Context:
    def __init__(
        self,
        others: list[Leaf],
        permitted: list[Exemption],
        leeway: list[Measured],
        pools: CancerPools,
        vocabulary: Vocabulary,
    ) -> None:
        self.others, self.permitted, self.leeway, self.pools, self.vocabulary = (
            others,
            permitted,
            leeway,
            pools,
            vocabulary,
        )

    def settle(self, atom: Atom, is_wanted: bool) -> Requirement | None:
        own = atom if is_wanted else Not(atom)
        if isinstance(atom, Measured):
            looser = [
                one if is_wanted else negated(one)
                for one in self.leeway
                if one.names == atom.names and one != atom
            ]
            return any_of((own, all_of((any_of(looser), UNREAD)))) if looser else None
        if _is_numbered((atom, is_wanted)) and (
            rivals := [one for one in self.others if _is_numbered(one) and one[0] != atom]
        ):
            # Several lists of stages are each for another sort of patient.
            return any_of((own, all_of((any_of(one for one, _ in rivals), UNREAD))))
        if isinstance(atom, Staged) or (isinstance(atom, Received) and is_wanted):
            return any_of((own, UNREAD)) if self._clashes((atom, is_wanted)) else None
        if is_wanted:
            return any_of((own, UNREAD)) if isinstance(atom, Carries) and self._is_optional(atom) else None
        if not isinstance(atom, Has | Carries | Received):
            return None
        if isinstance(atom, Has) and any(self.vocabulary.is_a(one, atom.id) for one in self.pools.subjects):
            # A trial that bars its own disease, or a class of them, means another or an earlier one.
            atom = replace(atom, is_other=True)
        return Not(replace(atom, unless=tuple(dict.fromkeys((*atom.unless, *self._exemptions(atom))))))

    def _clashes(self, leaf: Leaf) -> bool:
        """Two lines that no patient could meet together are a choice that was not understood."""
        atom = leaf[0]
        if isinstance(atom, Received) and atom.id not in (CANCER_DRUGS, ANY_TREATMENT):
            return any(
                isinstance(one, Received)
                and one.id == atom.id
                and not is_wanted
                and one.setting == atom.setting
                and not one.within_days
                for one, is_wanted in self.others
            )
        own = _leaning(leaf)
        if len(own) != 1:
            return False
        theirs = set().union(*map(_leaning, self.others))
        if isinstance(atom, Staged) and atom.state in ("new", "relapsed"):
            rival = Staged("relapsed" if atom.state == "new" else "new")
            return (rival, True) in self.others or (
                atom.state == "new" and (Staged("refractory"), True) in self.others
            )
        return not _CLASHES[min(own)].isdisjoint(theirs)

    def _is_optional(self, marker: Carries) -> bool:
        is_denied = any(
            isinstance(one, Carries) and not is_wanted and one.id == marker.id
            for one, is_wanted in self.others
        )
        return is_denied and not marker.is_low

    def _exemptions(self, atom: Has | Carries | Received) -> list[Exemption]:
        if isinstance(atom, Received) and atom.least_lines > 1:
            return []
        barred = CANCER_DRUGS if atom.id == ANY_TREATMENT else atom.id
        wanted = [
            Exemption(
                CANCER_DRUGS if one.id == ANY_TREATMENT else one.id,
                setting=one.setting if isinstance(one, Received) else "",
            )
            for one, is_wanted in self.others
            if is_wanted
            and isinstance(one, Has | Carries | Received)
            and type(one) is type(atom)
            and not (isinstance(one, Carries) and one.is_low)
        ]
        found = [one for one in (*self.permitted, *wanted) if self.vocabulary.is_a(one.id, barred)]
        if isinstance(atom, Received):
            # A trial that asks for one class cannot mean to bar its members under another name.
            found += (
                one
                for one in wanted
                if not self.vocabulary.is_a(barred, one.id) and one.id not in WIDE_CLASSES
            )
            # Whoever must wait out one drug of a class may have had it.
            waits = (
                one
                for one, is_wanted in self.others
                if isinstance(one, Received) and one.within_days and not is_wanted
            )
            found += (
                Exemption(one.id)
                for one in waits
                if atom.within_days is None
                and self.vocabulary.get(one.id)
                and barred in self.vocabulary.ancestors(one.id)
                and barred not in WIDE_CLASSES
            )
        if isinstance(atom, Has) and atom.states:
            # A bar on the worse form already leaves the other forms in.
            return [one for one in found if one.states or one.id != barred]
        if isinstance(atom, Received) and atom.setting in ("advanced", "current"):
            return [one for one in found if one.setting != "early"]
        return found
