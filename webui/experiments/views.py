"""The side-by-side page, and grading it blind."""

from typing import Annotated, TypeVar

import msgspec
from flask import Blueprint, Response, abort, render_template, request

from trialsift.expander.expansion.arms import DEFAULT_ARM
from trialsift.expander.experiments import grades
from trialsift.expander.experiments.grades import Grade, Level
from trialsift.expander.experiments.listings import SHOWN, list_results, pair
from trialsift.expander.experiments.runs import ranking
from trialsift.expander.experiments.store import Store, digest
from trialsift.expander.experiments.variants import BUILT_IN, choose, published
from trialsift.expander.filters.structured import Filters, parse_status
from trialsift.expander.request import SearchRequest
from trialsift.model.errors import InputError
from trialsift.model.query import MAX_QUERY_CHARACTERS
from trialsift.webui.context import searcher
from trialsift.webui.replies import Problem, json_reply

# Another site's form cannot set a header, and no cookie holds the key, so nothing can grade by stealth.
KEY_HEADER = "X-Grader-Key"

blueprint = Blueprint("lab", __name__, url_prefix="/lab", template_folder="templates", static_folder="static")

T = TypeVar("T")


class _Graded(msgspec.Struct):
    q: Annotated[str, msgspec.Meta(pattern=r"\S", max_length=MAX_QUERY_CHARACTERS)]


class _NewGrade(_Graded):
    trial: Annotated[str, msgspec.Meta(max_length=40)]
    level: Level


def store(timeout: float | None = None) -> Store:
    return Store(searcher(), timeout)


@blueprint.route("/", methods=["GET", "POST"])
def side_by_side() -> str:
    query = request.values.get("q", "").strip().replace("\r\n", "\n")
    names = [request.values.get("baseline", "raw"), request.values.get("arm", DEFAULT_ARM.name)]
    filters = Filters(status=parse_status([request.values.get("status", "any")]))
    variants, withheld = published(store(), searcher().generation())
    if faults := [withheld[name] for name in names if name in withheld]:
        raise InputError(faults[0])
    arms = [variant.arm for variant in choose(names, variants)]
    form = {"q": query, "names": names, "status": filters.status, "offered": [*BUILT_IN, *variants]}
    form["withheld"] = list(withheld.values())
    if query and "blind" in request.values:
        pool = {trial for arm in arms for trial in ranking(searcher(), query, arm, filters, SHOWN)}
        # An order that is the same on each visit, and owes nothing to either arm.
        shuffled = sorted(pool, key=lambda trial: digest(query, trial))
        trials = searcher().trials(shuffled)
        return render_template(
            "lab/blind.html", trials=trials, levels=grades.LEVELS, topic=grades.topic_of(query), **form
        )
    pairing = None
    if query:
        left, right = (
            list_results(searcher(), SearchRequest(query, arm, filters=filters, size=SHOWN)) for arm in arms
        )
        pairing = pair(left, right, SHOWN, grades={})
    return render_template("lab/side_by_side.html", pairing=pairing, size=SHOWN, **form)


@blueprint.post("/grades")
def own_grades() -> Response:
    grader = _grader()
    return json_reply({"grader": grader, "grades": grades.grades_by(store(), grader, _body(_Graded).q)})


@blueprint.put("/grades")
def put_grade() -> Response:
    grader, new = _grader(), _body(_NewGrade)
    trial = searcher().trial(new.trial).nct_id
    store().put(Grade(grader, grades.topic_of(new.q), new.q.strip(), trial, new.level))
    return Response(status=204)


def _grader() -> str:
    grader = grades.grader_with(store(), request.headers.get(KEY_HEADER, ""))
    if grader is None:
        abort(
            json_reply(
                Problem("That key is not valid; ask the operator to run `trialsift grades invite`."), 403
            )
        )
    return grader


def _body(kind: type[T]) -> T:
    try:
        return msgspec.json.decode(request.get_data(), type=kind)
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        raise InputError(
            "The grade is malformed; send JSON with `q`, `trial` and a `level` of 0 to 2."
        ) from error
