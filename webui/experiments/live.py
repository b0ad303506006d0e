"""A running experiment, as the search page meets it. None of its failures may reach a visitor."""

import logging
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from time import monotonic

from flask import Response, after_this_request, current_app, g, redirect, request
from flask.typing import ResponseReturnValue

from trialsift.expander.experiments.live import Click, Departure, Experiment, Impression, now, still_running
from trialsift.expander.experiments.serving import serve
from trialsift.expander.experiments.store import Record, digest
from trialsift.expander.request import SearchRequest
from trialsift.expander.results.hits import Results
from trialsift.model.patient_json import patient_json
from trialsift.webui.context import searcher
from trialsift.webui.experiments.views import blueprint, store
from trialsift.webui.pages.addresses import address, with_ref
from trialsift.webui.parameters import Parameters, read_parameters

COOKIE = "trialsift_visitor"
COOKIE_SECONDS = 90 * 24 * 3600
RECHECK_SECONDS = 2.0
ENGINE_SECONDS = 1.0
_MAX_ID_CHARACTERS = 40
# The cookie of a visitor who takes part in no experiment.
_LEFT = "left"

_log = logging.getLogger(__name__)


def search(parameters: Parameters, *, is_counted: bool = True) -> Results:
    """The page's results: the experiment's if the visitor is in one, and otherwise the usual ones."""
    asked = parameters.search_request()
    is_free = not parameters.arm and request.cookies.get(COOKIE) != _LEFT
    if is_free and (experiment := _running()):
        with _never_failing("serve the experiment"):
            # An order by distance or date says nothing of either arm.
            return _search_within(experiment, asked, is_counted and asked.sort == "fit")
    return searcher().search(asked)


def _search_within(experiment: Experiment, asked: SearchRequest, is_counted: bool) -> Results:
    cookie = request.cookies.get(COOKIE) or _set_cookie(secrets.token_urlsafe(18))
    query = f"{asked.q} {patient_json(asked.edits.patient)}" if asked.edits.patient else asked.q
    visitor, search_id = experiment.pseudonym(cookie), experiment.search_id(cookie, query)
    served = serve(searcher(), experiment, visitor, search_id, asked)
    g.in_experiment = True
    if is_counted:
        g.impression = digest(search_id, asked.offset, served.trials)
        _record(
            Impression(
                experiment.name,
                g.impression,
                visitor,
                now(),
                served.leader,
                served.trials,
                query=query if experiment.keep_queries else None,
                address=request.remote_addr if experiment.keep_addresses else None,
                search=search_id,
                offset=asked.offset,
            )
        )
    return served.results


@blueprint.route("/leave", methods=["GET", "POST"])
def leave() -> ResponseReturnValue:
    """Back to the same search, which a posted note follows. This holds for later experiments too."""
    if (cookie := request.cookies.get(COOKIE, _LEFT)) != _LEFT and (experiment := _running()):
        _record(Departure(experiment.name, experiment.pseudonym(cookie)))
    _set_cookie(_LEFT)
    return redirect(address("pages.search", with_ref(read_parameters())), 307)


@blueprint.post("/clicks")
def click() -> Response:
    """Another site's form arrives without the cookie. The report drops clicks on trials never shown."""
    impression, trial = (request.form.get(name, "")[:_MAX_ID_CHARACTERS] for name in ("impression", "trial"))
    cookie = request.cookies.get(COOKIE, _LEFT)
    if cookie != _LEFT and impression and trial and (experiment := _running()):
        _record(Click(experiment.name, impression, experiment.pseudonym(cookie), now(), trial))
    return Response(status=204)


def _running() -> Experiment | None:
    experiment: Experiment | None
    checked, experiment = current_app.extensions.get("experiment", (None, None))
    if checked is None or monotonic() - checked >= RECHECK_SECONDS:
        # Stored first, so that one request waits for the engine while the others go on.
        current_app.extensions["experiment"] = monotonic(), experiment
        with _never_failing("look for an experiment"):
            experiment = still_running(store(ENGINE_SECONDS), searcher().generation())
        current_app.extensions["experiment"] = monotonic(), experiment
    return experiment


def _set_cookie(cookie: str) -> str:
    @after_this_request
    def set_cookie(reply: Response) -> Response:
        path = request.script_root or "/"
        reply.set_cookie(
            COOKIE, cookie, COOKIE_SECONDS, path=path, secure=request.is_secure, httponly=True, samesite="Lax"
        )
        return reply

    return cookie


def _record(event: Record) -> None:
    """Store the event once the reply has been sent."""
    events = store(ENGINE_SECONDS)

    def write() -> None:
        with _never_failing("record an event"):
            events.put(event)

    @after_this_request
    def write_later(reply: Response) -> Response:
        reply.call_on_close(write)
        return reply


@contextmanager
def _never_failing(work: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        # Not the message, which may quote a query.
        _log.warning("Could not %s: %s", work, type(error).__name__)
