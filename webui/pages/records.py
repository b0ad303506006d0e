"""What a page tells its scripts, and what they may store of its patient: facts, and never a note."""

from typing import Any

from flask import request

from trialsift.expander.results.facts import known_measures
from trialsift.model.patient_json import stated_fields
from trialsift.model.query import Query
from trialsift.webui.freshness import data_status
from trialsift.webui.pages.addresses import address, is_posted, is_private, lacks_facts, understood
from trialsift.webui.pages.confirming import detached, words_beside
from trialsift.webui.pages.facts_form import ENTERED
from trialsift.webui.pages.summary import summary_line
from trialsift.webui.parameters import MAX_SHORTLIST, Parameters
from trialsift.webui.uploads import uploads

_WAS_IN_DOUBT = "Some of what was first read was in doubt. Check the facts against the chart."


def page_state(asked: Parameters, query: Query | None) -> dict[str, Any]:
    """`static/page.js` reads this."""
    is_get = request.method != "POST"
    is_bare = is_get and not request.args
    is_own = bool(asked.ref and not is_bare and not lacks_facts(asked))
    endpoint = "pages.search" if request.endpoint == "pages.submit" else str(request.endpoint)
    return {
        "ref": asked.ref,
        "state": asked.query_string(),
        "address": address(endpoint, asked, **request.view_args or {}) if is_own else "",
        "is_posted": not is_get,
        "is_bare": is_bare,
        # A reload would read the files again, which may have moved. What was read of them is posted instead.
        "must_be_posted": is_own and (is_posted(asked) if is_get else bool(uploads())),
        "lacks_facts": lacks_facts(asked),
        "record": _record(asked, query) if query else None,
        "data_date": f"{date}-01-01"[:10] if (date := data_status().date) else "",
        "shortlist_limit": MAX_SHORTLIST,
    }


def _record(asked: Parameters, query: Query) -> dict[str, Any]:
    search, facts = asked.without("ref", "since", "id", "format"), None
    if is_private(asked):
        search = search.changed(q=words_beside(query), patient=None, choose=())
        facts = detached(query.patient, query.text)
        known = known_measures(facts)
        facts.measures = [one for one in facts.measures if one in known or one.source == ENTERED]
        facts.warnings = [_WAS_IN_DOUBT] if query.patient.warnings else []
    search = search.changed(q=understood(search.q))
    return {
        "summary": summary_line(query.patient) or search.q,
        "search": search.query_string(),
        "patient": stated_fields(facts) or None,
    }
