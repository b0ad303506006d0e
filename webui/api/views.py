"""The JSON API. Each view's docstring and return type become its entry in the OpenAPI document."""

from collections.abc import Callable
from functools import wraps
from typing import TypeVar

from flask import Blueprint, Response
from msgspec import Struct

from trialsift.expander.board.packet import DEFAULT_TRIALS, Packet, make_packet
from trialsift.expander.filters.places import MAX_PLACE_CHARACTERS, Place, gazetteer
from trialsift.expander.results.checklists import Checker, ProtocolCheck, check_protocol
from trialsift.expander.results.details import TrialDetails, trial_details
from trialsift.expander.results.reports import ExpansionReport, SearchReport, report_expansion, report_search
from trialsift.expander.similar.find import SimilarHit, similar_trials
from trialsift.model.errors import InputError
from trialsift.model.trial import TaggedTrial
from trialsift.model.vocabulary.completion import Completion, complete
from trialsift.webui.api.board import packet_reply, posted_list
from trialsift.webui.api.openapi import Operation, document
from trialsift.webui.api.spreadsheet import csv_reply
from trialsift.webui.context import searcher, vocabulary
from trialsift.webui.freshness import DataStatus, data_status
from trialsift.webui.parameters import MAX_ADDRESS_QUERY, Parameters, read_parameters
from trialsift.webui.replies import json_reply

blueprint = Blueprint("api", __name__, url_prefix="/api")
OPERATIONS: list[Operation] = []

_READING = ("q", "patient", "arm", "remove", "choose")
_FILTERS = ("status", "phase", "study_type", "country", "near", "within", "facility", "ids", "since")
_SEARCH = (*_READING, *_FILTERS, "human_pm", "sort", "size", "offset", "facets", "questions", "format")

View = TypeVar("View", bound=Callable[..., Struct])


class Shortlist(Struct):
    hits: list[TrialDetails]
    # Ids that were asked for and are not loaded.
    missing: list[str]


class Similar(Struct):
    hits: list[SimilarHit]


class Completions(Struct):
    completions: list[Completion]


class Facilities(Struct):
    facilities: list[str]


class Places(Struct):
    places: list[Place]


def operation(path: str, *takes: str, **defaults: object) -> Callable[[View], View]:
    """Serves a function of the `Parameters` named in `takes`. The pages call the same functions."""

    # What explains a search may be sent all of that search's parameters.
    accepted = tuple(dict.fromkeys([*takes, *_SEARCH])) if "arm" in takes else takes

    def register(view: View) -> View:
        @wraps(view)
        def answer(**in_path: str) -> Response:
            asked = read_parameters(accepted, **defaults)
            if asked.format == "html" and "patients" not in takes:
                raise InputError("Only a board comes as html; ask for json or csv.")
            reply = view(asked, **in_path)
            if asked.format == "csv" and isinstance(reply, SearchReport | Shortlist):
                read = reply.expansion if isinstance(reply, SearchReport) else expand(asked)
                return csv_reply(reply.hits, view.__name__, read.patient.warnings)
            if asked.format != "json" and isinstance(reply, Packet):
                return packet_reply(reply, asked.format)
            return json_reply(reply)

        methods = ["GET", "POST"] if "q" in takes else ["POST" if "patients" in takes else "GET"]
        blueprint.add_url_rule(path, view_func=answer, methods=methods)
        OPERATIONS.append(Operation(f"/api{path}", methods, takes, view, defaults))
        return view

    return register


@operation("/search", *_SEARCH)
def search(asked: Parameters) -> SearchReport:
    """Trials for a query or a note, each with its evidence, its conflicts and its Human PM flag."""
    request = asked.search_request()
    return report_search(searcher().search(request), request.filters.near)


@operation("/expand", *_READING)
def expand(asked: Parameters) -> ExpansionReport:
    """What a query is read as, and what is added to it."""
    return report_expansion(searcher().expand(*asked.reading()))


@operation("/check", "criteria", "q", "patient", "remove", "choose")
def check(asked: Parameters) -> ProtocolCheck:
    """Each criterion of any protocol passes, fails or is unknown. It needs no diagnosis and no trials."""
    q, _, edits = asked.reading()
    return check_protocol(asked.criteria, q, edits, vocabulary())


@operation("/board", "patients", *_FILTERS, "size", "format", size=DEFAULT_TRIALS)
def board(asked: Parameters) -> Packet:
    """For each of many patients: the facts, the best trials, their deciding criteria and a contact."""
    return make_packet(searcher(), posted_list(asked), asked.filters(), asked.size)


@operation("/trials/<nct_id>", *_READING, "near")
def trial(asked: Parameters, nct_id: str) -> TrialDetails:
    """One trial in full, as it bears on the query. A former id gives the present record."""
    return _details([searcher().trial(nct_id)], asked)[0]


@operation("/trials", "id", *_READING, "near", "format")
def shortlist(asked: Parameters) -> Shortlist:
    """Several trials in full, in the order of `id`."""
    trials = searcher().trials(asked.id)
    known = {nct_id for found in trials for nct_id in (found.nct_id, *found.former_ids)}
    return Shortlist(
        _details(trials, asked), [nct_id for nct_id in asked.id if nct_id.strip().upper() not in known]
    )


@operation("/trials/<nct_id>/similar", *_READING, *_FILTERS, "size")
def similar(asked: Parameters, nct_id: str) -> Similar:
    """Trials about the same things, the most alike first, each checked against any patient."""
    checker = None
    if asked.q.strip() or asked.patient:
        checker = Checker(searcher().expand(*asked.reading()).query.patient, vocabulary())
    return Similar(similar_trials(searcher(), nct_id, asked.filters(), asked.size, checker=checker))


@operation("/complete", "q")
def completions(asked: Parameters) -> Completions:
    """Diseases, genes, variants and drugs with a name that starts with `q`."""
    return Completions(complete(asked.q[:MAX_ADDRESS_QUERY], searcher().generation().vocabulary))


@operation("/places", "q")
def places(asked: Parameters) -> Places:
    """Towns whose name starts with `q`, the largest first."""
    return Places(gazetteer().complete(asked.q[:MAX_PLACE_CHARACTERS]))


@operation("/facilities", "q")
def facilities(asked: Parameters) -> Facilities:
    """Hospitals with an open site whose name has the words of `q`, as `facility` takes them."""
    return Facilities(searcher().facilities(asked.q[:MAX_ADDRESS_QUERY]))


@operation("/status")
def status(_: Parameters) -> DataStatus:
    """How many trials are loaded, and the date of the data."""
    return data_status()


@blueprint.get("/openapi.json")
def openapi() -> Response:
    return json_reply(document(OPERATIONS))


def _details(trials: list[TaggedTrial], asked: Parameters) -> list[TrialDetails]:
    expansion = searcher().expand(*asked.reading())
    near = asked.filters().near
    details = [trial_details(found, expansion, vocabulary(), near) for found in trials]
    searcher().mark_home(details, trials)
    return details
