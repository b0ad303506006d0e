"""The results that one visitor gets during an experiment."""

from random import Random

from msgspec import Struct
from msgspec.structs import replace

from trialsift.expander.expansion.arms import DEFAULT_ARM
from trialsift.expander.expansion.case import Case
from trialsift.expander.experiments.interleaving import team_draft
from trialsift.expander.experiments.live import Experiment
from trialsift.expander.request import MAX_SIZE, SearchRequest
from trialsift.expander.results.explain import Explainer
from trialsift.expander.results.hits import Results, make_hit
from trialsift.expander.search import Searcher


class Served(Struct):
    results: Results
    # As in an impression.
    leader: int
    trials: list[tuple[str, int]]


def takes_part(request: SearchRequest) -> bool:
    """Whoever picks an arm gets it, and an order by distance or date says nothing of either arm."""
    return request.arm == DEFAULT_ARM and request.sort == "fit" and request.offset + request.size <= MAX_SIZE


def serve(searcher: Searcher, experiment: Experiment, visitor: str, request: SearchRequest) -> Served:
    if experiment.method == "interleave":
        return _interleaved(searcher, experiment, visitor, request)
    position = experiment.assigned(visitor)
    results = searcher.search(replace(request, arm=experiment.arms[position]))
    return Served(results, position, [(hit.nct_id, position) for hit in results.hits])


def _interleaved(searcher: Searcher, experiment: Experiment, visitor: str, request: SearchRequest) -> Served:
    end = request.offset + request.size
    requests = [replace(request, arm=arm, offset=0, size=end) for arm in experiment.arms]
    rankings = [[trial for trial, _ in searcher.ranked_ids(replace(each, facets=False))] for each in requests]
    # The same coins on every page of a search, so that none repeats or skips a trial.
    leader, draft = team_draft(rankings, Random(f"{visitor} {request.q}"))
    page = list(draft.items())[request.offset : end]

    wider = max((searcher.search(replace(each, size=0)) for each in requests), key=lambda found: found.total)
    # One explainer for all, or a trial's marks and conflicts would give its arm away and sway the clicks.
    expansion = searcher.expand(request.q, request.arm, request.edits)
    explainer = Explainer(Case(expansion, searcher.generation().vocabulary))
    trials = searcher.trials([trial for trial, _ in page])
    hits = [make_hit(trial, explainer, request.filters.near, expansion.query.patient) for trial in trials]
    return Served(
        replace(wider, total=max(wider.total, len(draft)), hits=hits, expansion=expansion), leader, page
    )
