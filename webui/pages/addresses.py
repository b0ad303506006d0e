"""What of a search may stand in an address, and how the rest travels from page to page.

| search | its address holds | leads on by |
| --- | --- | --- |
| a short query | all of it, and the answers given | links |
| one with words that were not understood | the rest of it | posting |
| a note, a file or confirmed facts | only `ref` | posting |
"""

import hashlib
import re
import secrets
from typing import Any
from urllib.parse import urlencode

from flask import g, request, url_for
from msgspec.structs import replace

from trialsift.expander.expansion.intake import facts_of
from trialsift.model.patient import Patient
from trialsift.model.patient_json import patient_json
from trialsift.webui.context import searcher
from trialsift.webui.pages.understood import understood_text
from trialsift.webui.parameters import Parameters

_REF = re.compile(r"[0-9a-f]{8}")
# Servers and proxies refuse an address of some 4,000 characters.
_MAX_CHARACTERS = 1_000
# The long parameters. A page that posts holds them once, in a form that all its buttons share.
_SHARED = ("q", "patient", "ids")


def understood(q: str) -> str:
    known: dict[str, str] = g.setdefault("understood", {"": ""})
    if q not in known:
        known[q] = understood_text(q, searcher().generation().vocabulary)
    return known[q]


def is_private(asked: Parameters) -> bool:
    """Whether the address holds nothing of it."""
    if asked.is_note or sum(map(len, asked.ids)) > _MAX_CHARACTERS:
        return True
    if asked.q and not understood(asked.q):
        return True
    return asked.patient is not None and not (asked.q and _is_only_answers(asked.patient))


def _is_only_answers(patient: Patient) -> bool:
    is_coded = all(fact.id and not (fact.name or fact.source) for fact in facts_of(patient))
    return is_coded and not (patient.warnings or patient.tnm) and len(patient_json(patient)) < _MAX_CHARACTERS


def is_posted(asked: Parameters) -> bool:
    return is_private(asked) or understood(asked.q) != asked.q


def address(endpoint: str, asked: Parameters, **in_path: Any) -> str:
    if is_private(asked):
        shown = Parameters(ref=_sealed(asked.ref, None))
    else:
        shown = replace(asked, q=understood(asked.q), ref=_sealed(asked.ref, understood(asked.q)))
    return f"{url_for(endpoint, **in_path)}?{shown.query_string()}".removesuffix("?")


def shared_state(asked: Parameters) -> str:
    return urlencode([pair for pair in asked.pairs() if pair[0] in _SHARED])


def button_state(to: Parameters) -> str:
    """What a button posts beside the page's `shared_state`. An empty value takes that one back."""
    same = [name for name in _SHARED if getattr(to, name) == getattr(g.asked, name)]
    emptied = [(name, "") for name in _SHARED if name not in same and not getattr(to, name)]
    return urlencode([*replace(to.without(*same), offset=to.offset).pairs(), *emptied])


def with_ref(asked: Parameters) -> Parameters:
    """Under the patient's own `ref`, or a new one. An address whose query was edited is another's."""
    ref = asked.ref[:8]
    is_own = request.method == "POST" or asked.ref in (_sealed(ref, asked.q), _sealed(ref, None))
    return replace(asked, ref=ref if is_own and _REF.fullmatch(ref) else secrets.token_hex(4))


def lacks_facts(asked: Parameters) -> bool:
    """The address of a private search, opened without what was posted to it."""
    return not asked.q and asked.patient is None and request.args.get("ref") == _sealed(asked.ref, None)


def _sealed(ref: str, q: str | None) -> str:
    return ref and ref + hashlib.sha256(repr((ref, q)).encode()).hexdigest()[:4]
