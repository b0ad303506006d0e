"""The public form of an expansion and of results, the same in the API and on the command line."""

from collections.abc import Iterator

from msgspec import Struct
from msgspec.structs import asdict, replace

from trialsift.expander.expansion.arms import Addition, Expansion
from trialsift.expander.filters.facets import Facets, Hidden
from trialsift.expander.filters.places import Place
from trialsift.expander.results.hits import Hit, Results
from trialsift.expander.results.questions import NextQuestion
from trialsift.model.query import Query, QueryConcept
from trialsift.model.text.folding import lower
from trialsift.model.vocabulary.derived import gene_of, symbol_of


class ExpansionReport(Query, kw_only=True):
    """What was understood of a query, and each kind of addition to it."""

    arm: str
    synonyms: list[Addition]
    related: list[Addition]
    drugs: list[Addition]
    recommended: list[Addition]
    # What trials with these findings are for, the likeliest first. They are not a diagnosis.
    conditions: list[Addition]


class SearchReport(Struct):
    total: int
    hits: list[Hit]
    expansion: ExpansionReport
    near: Place | None
    facets: Facets | None
    hidden: Hidden | None
    questions: list[NextQuestion] | None


def report_expansion(expansion: Expansion) -> ExpansionReport:
    return ExpansionReport(
        **asdict(replace(expansion.query, concepts=list(_with_genes(expansion.query.concepts)))),
        arm=expansion.arm.name,
        synonyms=expansion.added("synonyms"),
        related=expansion.added("related"),
        drugs=expansion.added("drugs"),
        recommended=expansion.added("recommended"),
        conditions=expansion.added("conditions"),
    )


def _with_genes(concepts: list[QueryConcept]) -> Iterator[QueryConcept]:
    """Each variant is followed by its gene, so that a program need not take its id apart."""
    for concept in concepts:
        yield concept
        if concept.kind == "variant":
            symbol = symbol_of(concept.id)
            gene = replace(concept, id=gene_of(concept.id), name=symbol, kind="gene", alternatives=[])
            if (at := lower(concept.text).find(symbol.lower())) >= 0:
                gene.start, gene.text = concept.start + at, concept.text[at : at + len(symbol)]
                gene.end = gene.start + len(symbol)
            yield gene


def report_search(results: Results, near: Place | None) -> SearchReport:
    expansion = report_expansion(results.expansion)
    return SearchReport(
        results.total, results.hits, expansion, near, results.facets, results.hidden, results.questions
    )
