"""Finds each thing that a clause asks for, with the "or", "and" and commas that lead to it."""

from msgspec import Struct
from msgspec.structs import replace

from trialsift.model.eligibility.atoms import (
    OF_A_LINE,
    atom_of,
    has_unread_gap,
    is_spoken_of,
)
from trialsift.model.eligibility.bars import any_present
from trialsift.model.eligibility.clauses import TARGETS
from trialsift.model.eligibility.requirements import (
    UNREAD,
    Received,
    Requirement,
    all_of,
    in_doubt,
    negated,
)
from trialsift.model.text.tokens import TREATMENTS, Token

# Beside "or", which counts only where what follows it was understood.
_JOINTS = frozenset(
    {",", ";", "and", "/", "(", ")", "examples", "including", ":", "any of", "relative", "waiver"}
)
_DISEASE_WORDS = frozenset({"disease", "cancer", "tumor", "tumors", "tumour", "malignancy"})
_NOT_THE_DISEASE = frozenset(
    {"biopsy", "lesion", "lesions", "site", "sites", "workup", "work", "tissue", "lymph", "node", "nodes"}
)
_STAND_ALONE = frozenset((
    "stage", "tnm", "untreated", "new", "nonmetastatic", "refractory", "progressing", "pretreated",
    "remission",
))  # fmt: skip
_OF_TREATMENT = frozenset({"untreated", "pretreated", "refractory", "progressing"}) | OF_A_LINE - {"adjuvant"}


class Term(Struct, gc=False):
    """One thing that is asked for, and the joints between it and the one before."""

    requirement: Requirement
    sort: str
    token: Token
    joints: set[str] = set()
    # An "or" beside it leads to words that were not understood.
    has_unread_rival: bool = False


def terms_in(tokens: list[Token], is_title: bool) -> list[Term]:
    scanner, at = _Scanner(tokens, is_title), 0
    while at < len(tokens):
        at += scanner.take(at)
    return scanner.terms


class _Scanner:
    """Goes through a clause once, and keeps what has stood since the last term."""

    def __init__(self, tokens: list[Token], is_title: bool) -> None:
        self.tokens, self.is_title = tokens, is_title
        self.is_about_cancer = is_title or any(
            "cancer" in token.roles or not _DISEASE_WORDS.isdisjoint(token.gap) for token in tokens
        )
        self.terms: list[Term] = []
        # With "rival" while an "or" straight after the last term has not yet led anywhere.
        self.joints: set[str] = set()
        self.has_unread = self.has_unread_before_or = False
        self.depth = 0

    def take(self, at: int) -> int:
        """Returns how many tokens it has taken."""
        token, term, taken = self.tokens[at], None, 1
        self.has_unread |= has_unread_gap(token) or token.kind in ("term", "number")
        if self.has_unread and self.terms and "rival" in self.joints:
            self.terms[-1].has_unread_rival = "waiver" not in self.joints | token.roles
            self.joints.discard("rival")
        if denied := _denied_stretch(self.tokens, at):
            term, taken = _denied_term(denied), len(denied)
        elif token.kind in TARGETS:
            term = self._term(at)
            self.has_unread |= term is None and token.kind != "therapy"
        elif "or" in token.roles:
            self.has_unread_before_or = self.has_unread and "waiver" not in self.joints
            self.joints |= {"or"} if self.has_unread else {"or", "rival"}
            self.has_unread = False
        elif "waiver" in token.roles:
            self.joints -= {"or", "rival"}
        self._note_joints(token)
        if term:
            self._add(term, at)
        return taken

    def _term(self, at: int) -> Term | None:
        token = self.tokens[at]
        next_words = self.tokens[at + 1].gap[:2] if at + 1 < len(self.tokens) else []
        if (
            token.kind == "extent"
            and not _NOT_THE_DISEASE.isdisjoint(next_words)
            and not token.roles & {"stage", "tnm"}
        ):
            return None
        follows_cancer = bool(self.terms) and self.terms[-1].sort == "cancer"
        requirement = _asked(token, self.is_title, self.is_about_cancer, follows_cancer)
        return Term(requirement, _sort(token), token) if requirement else None

    def _note_joints(self, token: Token) -> None:
        roles = token.roles
        self.depth = max(0, self.depth + ("(" in roles) - (")" in roles))
        if ")" in roles or ("relative" in roles and token.gap):
            # An "or" joins nothing beyond its brackets or its clause.
            self.joints -= {"or", "rival"}
            self.has_unread_before_or = False
        self.joints |= roles & _JOINTS
        if self.depth and "," in self.joints:
            self.joints.add("examples")
        if self.is_title and "and" in roles and token.end - token.start == len("and"):
            self.joints.add("or")

    def _add(self, term: Term, at: int) -> None:
        joints, last = self.joints, self.terms[-1] if self.terms else None
        is_alike = last is not None and last.sort == term.sort
        follows_or = "or" in joints and not has_unread_gap(self.tokens[at])
        is_rival = follows_or and self.has_unread_before_or and not (self.has_unread or is_alike)
        term.has_unread_rival = (
            is_rival and joints.isdisjoint((",", ":", "relative"))
        ) or self._ends_an_unread_list(term, at)
        term.joints = joints if follows_or or is_alike or "rival" in joints else joints - {"or"}
        self.terms.append(term)
        self.joints, self.has_unread, self.has_unread_before_or = set(), False, False

    def _ends_an_unread_list(self, term: Term, at: int) -> bool:
        """As in "lung and breast cancer", where the first word may name another."""
        if not at or not (term.sort == "cancer" or (self.is_title and term.sort == "marker")):
            return False
        joint, last = self.tokens[at - 1], self.terms[-1] if self.terms else None
        follows_cancer = last is not None and last.sort == "cancer" and last.token is self.tokens[at - 2]
        is_listed = bool(joint.roles & {"and", "or", "/"}) and has_unread_gap(joint)
        return is_listed and not (has_unread_gap(self.tokens[at]) or follows_cancer)


def _denied_term(denied: list[Token]) -> Term:
    first = next(one for one in denied if one.kind in TARGETS and "negation" in one.context)
    sort = _sort(first)
    return Term(
        negated(any_present(denied, first.context["negation"])), "barred" if sort == "cancer" else sort, first
    )


def _denied_stretch(tokens: list[Token], at: int) -> list[Token] | None:
    """From a "no" to the end of the last item that it governs."""
    cue = tokens[at]
    denial = cue.context.get("negation") if cue.kind in TARGETS else cue if "negation" in cue.roles else None
    if denial is None:
        return None
    governed = [
        to
        for to in range(at, len(tokens))
        if tokens[to].context.get("negation") is denial and tokens[to].kind in TARGETS
    ]
    if not governed:
        return None
    end = governed[-1] + 1
    if denial.start > cue.start or "non" in denial.roles:
        return [replace(cue, gap=[]), *tokens[at + 1 : end]]
    while end < len(tokens) - 1 and not _ends_a_denial(tokens[end]):
        end += 1
    if cue is not denial:
        return tokens[at:end]
    # A closing "that" or "which" sets a condition on the list.
    last = tokens[end]
    is_condition = "relative" in last.roles and last.end - last.start <= len("which")
    closing = Token("cue", last.start, last.start, frozenset({"if"} if is_condition else ()), gap=last.gap)
    return [Token("cue", cue.start, cue.start), *tokens[at + 1 : end], closing]


def _ends_a_denial(token: Token) -> bool:
    return token.kind in ("marker", "extent") or bool(token.roles & {",", ";", "and", "must", "relative"})


def _asked(token: Token, is_title: bool, is_about_cancer: bool, follows_cancer: bool) -> Requirement | None:
    """None where the token is only named, or is what the trial will give."""
    context, roles = token.context, token.roles
    if is_title and "aim" in roles and not (context.keys() & {"negation", "prior"} or follows_cancer):
        # A trial of a "KRAS G12C inhibitor" is for that change.
        return atom_of(token)
    if is_spoken_of(token):
        return None
    if token.kind in TREATMENTS:
        return _treatment_asked(token, is_title, follows_cancer)
    if token.kind == "measure" and token.id == "ecog" and token.value[0].quantity.is_plain:
        # "ECOG 2" has mostly lost its sign.
        return in_doubt(atom_of(token)) if token.value[0].quantity.value else atom_of(token)
    if token.kind == "measure":
        return None if is_title and not token.value[0].names[0].startswith("pd-l1") else atom_of(token)
    if token.kind == "marker":
        return None if "bare" in roles else atom_of(token)
    if token.kind == "extent":
        if roles & OF_A_LINE:
            is_aim = is_title or "plan" in context or ("prior" in context and "adjuvant" not in roles)
            return atom_of(token) if is_aim and not ("adjuvant" in roles and "prior" in context) else None
        return atom_of(token) if is_about_cancer or not roles.isdisjoint(_STAND_ALONE) else None
    if token.kind == "disease" and "cancer" not in roles and is_title and "spread" not in roles:
        return None
    return None if "other" in context and "cancer" in roles and "siteless" in roles else atom_of(token)


def _treatment_asked(token: Token, is_title: bool, follows_cancer: bool) -> Requirement | None:
    context, roles = token.context, token.roles
    if "fit" in context or "unfit" in context:
        return atom_of(token) if token.id else None
    if "brief" in context:
        return atom_of(token)
    if "time" in context and "failure" not in context and "count" not in context:
        # "Four weeks since chemotherapy" sets a date, and does not ask for chemotherapy.
        time = context["time"].value
        return negated(atom_of(token)) if time.high > time.value or time.is_plain else None
    is_asked = "count" in context or "failure" in context or ("prior" in context and "sequel" not in context)
    if is_title and "prior" in context and "failure" not in context:
        # "Treated with" and "after" may only tell what the trial will do.
        is_asked = "earlier" in context or ("sequel" in context and follows_cancer)
    context.pop("time", None)
    if not is_asked and "ongoing" in context and token.kind == "drug" and not is_title:
        # The chart may not say whether it goes on.
        return all_of((Received(token.id), UNREAD)) if "cancer drug" in roles else atom_of(token)
    return atom_of(token) if is_asked else None


def _sort(token: Token) -> str:
    if token.kind in TREATMENTS or not token.roles.isdisjoint(_OF_TREATMENT):
        return "treatment"
    return "cancer" if "cancer" in token.roles and token.value.polarity == "positive" else token.kind
