"""Sets each criterion against the rest of its trial, which may permit what it seems to bar."""

from dataclasses import dataclass

from msgspec.structs import replace

from trialsift.model.concepts import CANCER_DRUGS
from trialsift.model.eligibility.atoms import METASTATIC
from trialsift.model.eligibility.exemptions import Exemptable
from trialsift.model.eligibility.judges.history import is_a_wait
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
    in_doubt,
    leaves,
    rewritten,
)
from trialsift.model.eligibility.statements import Statement
from trialsift.model.eligibility.treatments import WIDE_CLASSES
from trialsift.model.vocabulary.sorts import sorts_of
from trialsift.model.vocabulary.table import Vocabulary

Leaf = tuple[Atom, bool]

_ANY = (CANCER_DRUGS, ANY_TREATMENT)
_LEANINGS = {"early": "early", "resectable": "early", "new": "untreated", "refractory": "treated"}
_OPPOSITES = {"early": "advanced", "advanced": "early", "untreated": "treated", "treated": "untreated"}
_RIVAL_STATES = {"new": ("relapsed", "refractory"), "relapsed": ("new",)}


def reconcile(
    eligibility: Eligibility, statements: list[Statement], subjects: list[str], vocabulary: Vocabulary
) -> None:
    """`subjects` are the diseases that the trial is about."""
    lines = [line for line in eligibility.criteria if line.requirement and line.requirement != UNREAD]
    permitted = list(dict.fromkeys(one for statement in statements for one in statement.permitted))
    leeway = [one for statement in statements for one in statement.leeway]
    asked = [
        (line, leaf) for line in lines for leaf in leaves(line.requirement or UNREAD) if _can_clash(leaf)
    ]
    titled = list(leaves(eligibility.headline or UNREAD))
    metastatic = [leaf for leaf in titled if leaf[0] == METASTATIC]
    for line in lines:
        others = metastatic + [
            leaf
            for other, leaf in asked
            if (other is not line or _is_numbered(leaf))
            and (not line.cohorts or not other.cohorts or set(other.cohorts) & set(line.cohorts))
        ]
        rest = _Rest(others, titled, permitted, leeway, subjects, vocabulary)
        line.requirement = rewritten(line.requirement or UNREAD, rest.settle)
    if eligibility.headline:
        rest = _Rest([leaf for _, leaf in asked], titled, permitted, [], subjects, vocabulary)
        eligibility.headline = rewritten(eligibility.headline, rest.settle)


@dataclass
class _Rest:
    """What the trial says beside one line."""

    others: list[Leaf]
    titled: list[Leaf]
    permitted: list[Exemption]
    leeway: list[tuple[Measured, Requirement]]
    subjects: list[str]
    vocabulary: Vocabulary

    def settle(self, atom: Atom, is_wanted: bool) -> Requirement | None:
        own, leaf = atom if is_wanted else Not(atom), (atom, is_wanted)
        if isinstance(atom, Measured):
            looser = [
                all_of((limit if is_wanted else Not(limit), case))
                for limit, case in self.leeway
                if limit.names == atom.names and limit != atom
            ]
            return any_of((own, *looser)) if looser else None
        if _is_numbered(leaf) and (
            rivals := [one for one in self.others if _is_numbered(one) and one != leaf]
        ):
            # Several lists of stages are each for another sort of patient.
            return any_of((own, all_of((any_of(one for one, _ in rivals), UNREAD))))
        if is_wanted or not isinstance(atom, Exemptable):
            return in_doubt(own) if self._clashes(leaf) else None
        if isinstance(atom, Has) and any(self.vocabulary.is_a(one, atom.id) for one in self.subjects):
            # A trial that bars its own disease, or a class of them, means another or an earlier one.
            atom = replace(atom, is_other=True)
        if isinstance(atom, Carries) and leaf in self.titled and (atom, True) not in self.titled:
            return None
        return Not(replace(atom, unless=tuple(dict.fromkeys(self._exemptions(atom)))))

    def _clashes(self, leaf: Leaf) -> bool:
        """Two lines that no patient could meet together are a choice that was not understood."""
        atom, is_wanted = leaf
        barred = [one for one, wanted in self.others if not wanted]
        if isinstance(atom, Carries):
            is_denied = any(isinstance(one, Carries) and one.id == atom.id for one in barred)
            return is_denied and not atom.is_low and (leaf not in self.titled or (atom, False) in self.titled)
        if isinstance(atom, Received) and atom.id not in _ANY:
            return any(
                isinstance(one, Received)
                and (one.id, one.setting, one.within_days) == (atom.id, atom.setting, None)
                for one in barred
            )
        if isinstance(atom, Staged) and atom.state in _RIVAL_STATES:
            return is_wanted and any((Staged(one), True) in self.others for one in _RIVAL_STATES[atom.state])
        own = _leaning(leaf)
        return len(own) == 1 and any(_OPPOSITES[min(own)] in _leaning(one) for one in self.others)

    def _exemptions(self, atom: Exemptable) -> list[Exemption]:
        if isinstance(atom, Received) and (atom.least_lines > 1 or is_a_wait(atom)):
            return list(atom.unless)
        barred = CANCER_DRUGS if atom.id == ANY_TREATMENT else atom.id
        permitted = [one for one in self.permitted if self.vocabulary.is_a(one.id, barred)]
        if isinstance(atom, Received):
            return self._treatment_exemptions(atom, barred, permitted)
        wanted = (one for one, is_wanted in self.others if is_wanted and type(one) is type(atom))
        ids = [
            one.id for one in wanted if isinstance(one, Has) or (isinstance(one, Carries) and not one.is_low)
        ]
        found = permitted + [Exemption(one) for one in ids if self.vocabulary.is_a(one, barred)]
        if isinstance(atom, Has) and atom.states:
            # A bar on the worse form already leaves the other forms in.
            found = [one for one in found if one.states or one.id != barred]
        return [*atom.unless, *found]

    def _treatment_exemptions(
        self, atom: Received, barred: str, permitted: list[Exemption]
    ) -> list[Exemption]:
        is_a = self.vocabulary.is_a
        treatments = [(one, is_wanted) for one, is_wanted in self.others if isinstance(one, Received)]
        if atom.setting in ("advanced", "current"):
            permitted = [one for one in permitted if one.setting != "early"]
        found = [*atom.unless, *permitted]
        if barred == CANCER_DRUGS:
            # Beside a bar on all therapy, a permission of no drug in particular is not for a whole line.
            found = [
                one if one.id not in ("", barred) or one.setting == "early" else replace(one, is_brief=True)
                for one in found
            ]
        for one, is_wanted in treatments:
            name = CANCER_DRUGS if one.id == ANY_TREATMENT else one.id
            if is_wanted:
                # A trial that asks for one class cannot mean to bar its members under another name.
                may_overlap = _share_a_drug(name, barred, self.vocabulary)
                is_elsewhen = one.setting == "early" and atom.setting in ("advanced", "current")
                if (is_a(name, barred) or may_overlap) and not is_elsewhen:
                    found.append(
                        Exemption(
                            name,
                            setting=one.setting,
                            is_brief=name == barred == CANCER_DRUGS and not one.setting,
                        )
                    )
            elif one.within_days and not atom.within_days and barred not in WIDE_CLASSES:
                # Whoever must wait out one drug of a class may have had it.
                found += [Exemption(name)] * (name != barred and is_a(name, barred))
        return found


def _share_a_drug(wanted: str, barred: str, vocabulary: Vocabulary) -> bool:
    are_drugs = all("cancer drug" in sorts_of(one, vocabulary) for one in (wanted, barred))
    return are_drugs and wanted not in WIDE_CLASSES and not vocabulary.is_a(barred, wanted)


def _can_clash(leaf: Leaf) -> bool:
    atom, is_wanted = leaf
    if isinstance(atom, Received):
        return not atom.is_ongoing and (is_wanted or atom.least_lines == 1)
    return isinstance(atom, (Carries, Staged)) or (is_wanted and isinstance(atom, Has))


def _is_numbered(leaf: Leaf) -> bool:
    return leaf[1] and isinstance(leaf[0], Staged) and leaf[0].state == "stage"


def _leaning(leaf: Leaf) -> set[str]:
    """The sorts of patient that a leaf welcomes: `early` or `advanced`, `untreated` or `treated`."""
    atom, is_wanted = leaf
    if isinstance(atom, Received) and atom.within_days is None:
        if is_wanted:
            return set() if atom.setting == "early" else {"treated"}
        return {"untreated"} if atom.id in _ANY and atom.least_lines == 1 else set()
    if atom == METASTATIC:
        return {"advanced" if is_wanted else "early"}
    if not (is_wanted and isinstance(atom, Staged)):
        return set()
    if atom.state == "stage":
        return {"advanced" if one.startswith("IV") else "early" for one in atom.values}
    return {_LEANINGS[atom.state]} if atom.state in _LEANINGS else set()
