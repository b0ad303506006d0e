"""The clinician's pages. Each also takes a POST, which keeps a pasted note out of the address."""

from typing import Any

from flask import Blueprint, redirect, render_template, url_for
from flask.typing import ResponseReturnValue
from msgspec.structs import replace

from trialsift.expander.filters.places import Place, find_place
from trialsift.expander.request import MAX_DEPTH, MAX_SIZE
from trialsift.expander.results.chips import MINOR_GROUPS, added_chips, plain_words, understood_chips
from trialsift.expander.results.details import key_criteria
from trialsift.model.errors import InputError, NotFoundError, UnavailableError
from trialsift.webui import experiments
from trialsift.webui.api import views as api
from trialsift.webui.api.spreadsheet import csv_reply
from trialsift.webui.context import searcher
from trialsift.webui.pages.choices import filter_groups, ways_out
from trialsift.webui.parameters import MAX_SHORTLIST, Parameters, read_parameters

blueprint = Blueprint("pages", __name__)

SIMILAR_TRIALS = 5
_METHODS = ("GET", "POST")


@blueprint.context_processor
def constants() -> dict[str, object]:
    return {
        "MAX_SIZE": MAX_SIZE,
        "MAX_DEPTH": MAX_DEPTH,
        "MAX_SHORTLIST": MAX_SHORTLIST,
        "MINOR_GROUPS": MINOR_GROUPS,
    }


@blueprint.app_template_global()
def address(endpoint: str, asked: Parameters, **in_path: Any) -> str:
    return f"{url_for(endpoint, **in_path)}?{asked.query_string()}".removesuffix("?")


@blueprint.route("/", methods=_METHODS)
def search() -> ResponseReturnValue:
    return _search_page(read_parameters())


@blueprint.route("/search", methods=_METHODS)
def submit() -> ResponseReturnValue:
    """Where the forms post to, so that even without JavaScript only a short query reaches the address."""
    asked = read_parameters()
    asked = replace(asked, q=asked.q.strip())
    if not asked.near.strip():
        asked = asked.without_place()
    return _search_page(asked) if asked.is_note else redirect(address(".search", asked), 303)


def _search_page(asked: Parameters) -> ResponseReturnValue:
    try:
        searcher().generation()
    except NotFoundError as error:
        raise UnavailableError(str(error)) from None
    if not asked.q.strip():
        return render_template("home.html", asked=asked)
    asked, near, place_problem = _placed(asked if asked.size else asked.without("size"))
    try:
        results = experiments.live.search(replace(asked.search_request(), facets=True))
    except InputError as error:
        # The box keeps what was typed; the options, one of which may be at fault, are dropped.
        return render_template("home.html", asked=Parameters(asked.q), problem=error), 400
    return render_template(
        "results.html",
        asked=asked,
        near=near,
        place_problem=place_problem,
        results=results,
        understood=understood_chips(results.expansion.query),
        words=plain_words(results.expansion),
        added=added_chips(results.expansion),
        groups=filter_groups(asked, results.facets) if results.facets else [],
        ways_out=ways_out(asked, results.hidden) if results.hidden else [],
    )


@blueprint.route("/export", methods=_METHODS)
def export() -> ResponseReturnValue:
    """The page's list as CSV. During an experiment that is not the API's list."""
    return csv_reply(
        experiments.live.search(read_parameters().search_request(), is_counted=False).hits, "search"
    )


@blueprint.route("/trials/<nct_id>", methods=_METHODS)
def trial(nct_id: str) -> ResponseReturnValue:
    asked, near, place_problem = _placed(read_parameters())
    details = api.trial(asked, nct_id)
    if details.nct_id != nct_id:
        return redirect(address(".trial", asked, nct_id=details.nct_id), 307)
    similar = api.similar(Parameters(status=asked.status, size=SIMILAR_TRIALS), nct_id).hits
    return render_template(
        "trial.html", asked=asked, near=near, place_problem=place_problem, trial=details, similar=similar
    )


@blueprint.route("/shortlist", methods=_METHODS)
def shortlist() -> str:
    asked, near, _ = _placed(read_parameters())
    return render_template(
        "shortlist.html",
        asked=asked,
        near=near,
        found=api.shortlist(asked),
        understood=understood_chips(searcher().expand(*asked.reading()).query),
        key_criteria=key_criteria,
    )


def _placed(asked: Parameters) -> tuple[Parameters, Place | None, InputError | None]:
    """A mistyped town costs the distances, not the page."""
    try:
        return asked, find_place(asked.near) if asked.near else None, None
    except InputError as error:
        return asked.without_place(), None, error
