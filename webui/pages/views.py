"""The clinician's pages. Each also takes a POST, which keeps what is private out of the address."""

from typing import Any

from flask import Blueprint, g, redirect, render_template, request
from flask.typing import ResponseReturnValue
from msgspec.structs import replace

from trialsift.expander.expansion.intake import understand
from trialsift.expander.filters.places import find_place
from trialsift.expander.request import MAX_DEPTH, MAX_SIZE
from trialsift.expander.results.chips import MINOR_GROUPS, added_chips, plain_words, understood_chips
from trialsift.expander.results.facts import fact_groups
from trialsift.model.errors import InputError, NotFoundError, UnavailableError
from trialsift.model.patient_json import patient_json
from trialsift.model.query import Query
from trialsift.webui import experiments
from trialsift.webui.api import views as api
from trialsift.webui.api.spreadsheet import csv_reply
from trialsift.webui.context import searcher
from trialsift.webui.pages import addresses, confirming, facts_form, summary
from trialsift.webui.pages.choices import filter_groups, ways_out
from trialsift.webui.pages.forms import submitted
from trialsift.webui.pages.outline import Outline
from trialsift.webui.pages.records import page_state
from trialsift.webui.parameters import Parameters
from trialsift.webui.uploads import uploads

blueprint = Blueprint("pages", __name__)

SIMILAR_TRIALS = 5
_METHODS = ("GET", "POST")


@blueprint.record_once
def add_template_globals(setup: Any) -> None:
    setup.app.jinja_env.globals.update(
        MAX_SIZE=MAX_SIZE,
        MAX_DEPTH=MAX_DEPTH,
        MINOR_GROUPS=MINOR_GROUPS,
        Outline=Outline,
        addresses=addresses,
        confirming=confirming,
        fact_groups=fact_groups,
        facts_form=facts_form,
        patient_json=patient_json,
        summary=summary,
    )


@blueprint.before_request
def require_trials() -> None:
    try:
        searcher().generation()
    except NotFoundError as error:
        raise UnavailableError(str(error)) from None


@blueprint.route("/", methods=_METHODS)
def search() -> ResponseReturnValue:
    return _search_page(may_redirect=False)


@blueprint.route("/search", methods=_METHODS)
def submit() -> ResponseReturnValue:
    """Where the forms post to. It leads on to the search's own address, and what is private follows."""
    return _search_page(may_redirect=True)


def _search_page(*, may_redirect: bool) -> ResponseReturnValue:
    asked = Parameters(request.form.get("q", ""))
    try:
        asked, problem = submitted()
        query = _read(asked)
        if query is None:
            return _page("home.html", asked if addresses.lacks_facts(asked) else asked.without("ref"))
        if may_redirect and not problem and not uploads():
            return redirect(addresses.address(".search", asked), 307 if addresses.is_posted(asked) else 303)
        if (asked.remove or asked.patient) and not _seeks_something(query):
            return _page("home.html", asked, query)
        results = experiments.live.search(replace(asked, facets=True))
    except InputError as error:
        if "facts" in request.form:
            raise
        # The box keeps what was typed; the options, one of which may be at fault, are dropped.
        return _page("home.html", Parameters(asked.q), problem=error), 400
    return _page(
        "results.html",
        asked,
        query,
        problem=problem,
        results=results,
        understood=understood_chips(query),
        words=plain_words(results.expansion),
        added=added_chips(results.expansion),
        groups=filter_groups(asked, results.facets) if results.facets else [],
        ways_out=ways_out(asked, results.hidden) if results.hidden else [],
    )


@blueprint.route("/export", methods=_METHODS)
def export() -> ResponseReturnValue:
    """The page's list as CSV: the shortlist, or the results, which in an experiment are not the API's."""
    asked, _ = submitted()
    warnings = query.patient.warnings if (query := _read(asked)) else []
    if asked.id:
        return csv_reply(api.shortlist(asked).hits, "shortlist", warnings)
    return csv_reply(experiments.live.search(asked, is_counted=False).hits, "search", warnings)


@blueprint.route("/trials/<nct_id>", methods=_METHODS)
def trial(nct_id: str) -> ResponseReturnValue:
    asked, problem = submitted()
    # The sites may be sorted from another town, which leaves the search's own as it is.
    town = request.form.get("town") or asked.near
    try:
        origin = find_place(town) if town else None
    except InputError as error:
        town, origin, problem = asked.near, asked.filters().near, error
    details = api.trial(asked.changed(near=town), nct_id)
    if details.nct_id != nct_id:
        return redirect(addresses.address(".trial", asked, nct_id=details.nct_id), 307)
    alike = Parameters(asked.q, asked.patient, remove=asked.remove, choose=asked.choose, status=asked.status)
    similar = api.similar(replace(alike, size=SIMILAR_TRIALS), nct_id).hits
    return _page(
        "trial.html", asked, _read(asked), problem=problem, origin=origin, trial=details, similar=similar
    )


@blueprint.route("/shortlist", methods=_METHODS)
def shortlist() -> str:
    return _listing("shortlist.html")


@blueprint.route("/handout", methods=_METHODS)
def handout() -> str:
    return _listing("handout.html")


@blueprint.get("/patients")
def patients() -> str:
    return _page("patients.html", Parameters())


def _listing(template: str) -> str:
    asked, _ = submitted()
    hospitals = asked.facility or tuple(filter(None, [searcher().home_hospital]))
    return _page(template, asked, _read(asked), found=api.shortlist(asked), hospitals=hospitals)


def _read(asked: Parameters) -> Query | None:
    if not asked.q and asked.patient is None:
        return None
    q, _, edits = asked.reading()
    return understand(q, searcher().generation().vocabulary, edits)


def _seeks_something(query: Query) -> bool:
    concepts = [concept for concept in query.concepts if concept.role not in ("ignored", "unwanted")]
    return bool(concepts or query.other_words or query.phrases or query.nct_ids)


def _page(template: str, asked: Parameters, query: Query | None = None, **shown: Any) -> str:
    state = page_state(asked, query)
    # Whatever is done on a page that lacks its patient's facts is not done to that patient.
    g.asked = asked.without("ref") if state["lacks_facts"] else asked
    return render_template(
        template,
        asked=g.asked,
        query=query,
        page_state=state,
        near=find_place(asked.near) if asked.near else None,
        home_hospital=searcher().home_hospital,
        **shown,
    )
