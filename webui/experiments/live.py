"""A running experiment, as the search page meets it. None of its failures may reach a visitor."""

import logging
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from time import monotonic

from flask import Response, after_this_request, current_app, g, request

from trialsift.expander.experiments.live import Click, Event, Experiment, Impression, now, running
from trialsift.expander.experiments.serving import serve, takes_part
from trialsift.expander.request import SearchRequest
from trialsift.expander.results.hits import Results
from trialsift.webui.context import searcher
from trialsift.webui.experiments.views import blueprint, store

COOKIE = "trialsift_visitor"
COOKIE_SECONDS = 90 * 24 * 3600
RECHECK_SECONDS = 2.0
ENGINE_SECONDS = 1.0
_MAX_ID_CHARACTERS = 40

_log = logging.getLogger(__name__)


def search(asked: SearchRequest) -> Results:
    """The page's results: the experiment's if one is running, and otherwise the usual ones."""
    experiment = _running() if takes_part(asked) and "arm" not in request.values else None
    if experiment:
        with _never_failing("serve the experiment"):
            return _search_within(experiment, asked)
    return searcher().search(asked)


def _search_within(experiment: Experiment, asked: SearchRequest) -> Results:
    visitor = experiment.pseudonym(request.cookies.get(COOKIE) or _new_cookie())
    served = serve(searcher(), experiment, visitor, asked)
    g.impression = secrets.token_hex(12)
    _record(
        Impression(
            experiment.name,
            g.impression,
            visitor,
            now(),
            served.leader,
            served.trials,
            query=asked.q if experiment.keep_queries else None,
            address=request.remote_addr if experiment.keep_addresses else None,
        )
    )
    return served.results


@blueprint.post("/clicks")
def click() -> Response:
    """Another site's form arrives without the cookie. The report drops clicks on trials never shown."""
    impression, trial = (request.form.get(name, "")[:_MAX_ID_CHARACTERS] for name in ("impression", "trial"))
    cookie = request.cookies.get(COOKIE)
    if cookie and impression and trial and (experiment := _running()):
        _record(Click(experiment.name, impression, experiment.pseudonym(cookie), now(), trial))
    return Response(status=204)


def _running() -> Experiment | None:
    experiment: Experiment | None
    checked, experiment = current_app.extensions.get("experiment", (None, None))
    if checked is None or monotonic() - checked >= RECHECK_SECONDS:
        # Stored first, so that one request waits for the engine while the others go on.
        current_app.extensions["experiment"] = monotonic(), experiment
        with _never_failing("look for an experiment"):
            experiment = running(store(ENGINE_SECONDS))
        current_app.extensions["experiment"] = monotonic(), experiment
    return experiment


def _new_cookie() -> str:
    cookie = secrets.token_urlsafe(18)

    @after_this_request
    def set_cookie(reply: Response) -> Response:
        path = request.script_root or "/"
        reply.set_cookie(
            COOKIE, cookie, COOKIE_SECONDS, path=path, secure=request.is_secure, httponly=True, samesite="Lax"
        )
        return reply

    return cookie


def _record(event: Event) -> None:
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
