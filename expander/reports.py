"""The public form of an expansion and of results, the same in the API and on the command line."""

from msgspec import Struct
from msgspec.structs import asdict

from trialsift.expander.expansion import Addition, Expansion
from trialsift.expander.facets import Facets, Hidden
from trialsift.expander.places import Place
from trialsift.expander.results import Hit, Results
from trialsift.model.query import Query


class ExpansionReport(Query, kw_only=True):
    """What was understood of a query, and each kind of addition to it."""

    arm: str
    synonyms: list[Addition]
    related: list[Addition]
    drugs: list[Addition]
    recommended: list[Addition]


class SearchReport(Struct):
    total: int
    hits: list[Hit]
    expansion: ExpansionReport
    near: Place | None
    facets: Facets | None
    hidden: Hidden | None


def report_expansion(expansion: Expansion) -> ExpansionReport:
    return ExpansionReport(
        **asdict(expansion.query),
        arm=expansion.arm.name,
        synonyms=expansion.added("synonyms"),
        related=expansion.added("related"),
        drugs=expansion.added("drugs"),
        recommended=expansion.added("recommended"),
    )


def report_search(results: Results, near: Place | None) -> SearchReport:
    expansion = report_expansion(results.expansion)
    return SearchReport(results.total, results.hits, expansion, near, results.facets, results.hidden)
