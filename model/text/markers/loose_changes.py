"""Changes without a gene (`T790M`), and genes that run into a change (`BRAFV600E`) or a sibling."""

import re
from collections.abc import Iterator

from trialsift.model.concepts import Mention
from trialsift.model.text.markers.notation import CHANGE, hotspot_gene, is_bare_site, read_changes
from trialsift.model.vocabulary.derived import symbol_of
from trialsift.model.vocabulary.table import Vocabulary

# With every digit a 0, each branch starts on one character, which the engine skips to quickly.
_ZEROS = bytes.maketrans(b"123456789", b"0" * 9)
_CANDIDATE = re.compile(rb"0(?:(?<=[a-z]0)0|(?<=exon 0)|(?<=ex 0)|0(?:del|ins))")
_CHANGE = re.compile(CHANGE)
_SIBLING = re.compile(r"/([a-d\d]|11)(?![a-z\d+%])")
_ESTROGEN = re.compile(r"\bo?estrogen(?=(?: and | or |/)progesterone receptor)")
_SHORTEST_SYMBOL, _LONGEST_SYMBOL = 3, 7
_REACH = 120


def find_run_in_genes(folded: str, candidates: list[int], vocabulary: Vocabulary) -> Iterator[Mention]:
    """The gene at the start of each word such as `krasg12c`."""
    for start in candidates:
        for end in range(start + _SHORTEST_SYMBOL, start + _LONGEST_SYMBOL + 1):
            if folded[end - 1 : end] in (" ", ""):
                break
            if _CHANGE.match(folded, end) and (name := vocabulary.lookup(folded[start:end])):
                gene = name.readings[0]
                if gene.startswith("gene:") and gene in vocabulary.prominent:
                    yield Mention(gene, "gene", start, end)
                    break


def find_sibling_genes(lowered: str, genes: list[Mention], vocabulary: Vocabulary) -> Iterator[Mention]:
    """The genes that only their ending names, as CDKN2B is in "CDKN2A/B" and CCND3 in "CCND1/2/3"."""
    for gene in genes:
        end = gene.end
        while ending := _SIBLING.match(lowered, end):
            written, end = lowered[gene.start : gene.end], ending.end()
            name = vocabulary.lookup(written[:-1] + ending[1])
            if name and name.readings[0].startswith("gene:") and name.readings[0] in vocabulary.prominent:
                yield Mention(name.readings[0], "gene", *ending.span(1))


def find_elided_receptors(lowered: str) -> Iterator[Mention]:
    """The first of "estrogen and progesterone receptors"."""
    if "progesterone receptor" in lowered:
        yield from (Mention("marker:ER", "marker", *found.span()) for found in _ESTROGEN.finditer(lowered))


def find_pd_1(lowered: str, markers: list[Mention]) -> Iterator[Mention]:
    """Drugs against "PD-(L)1" are those against PD-1 too."""
    for marker in markers:
        if marker.id == "class:CD274" and "(l)" in lowered[marker.start : marker.end]:
            yield Mention("class:PDCD1", "drug", marker.start, marker.end)


def find_loose_changes(
    lowered: str, candidates: list[int], markers: list[Mention], vocabulary: Vocabulary, typed: bool
) -> Iterator[Mention]:
    """Each goes to the gene that its site is known for, else to the gene named just before it."""
    following = 0
    for start in candidates:
        while following < len(markers) and markers[following].start <= start:
            following += 1
        previous = markers[following - 1] if following else None
        written = None if previous and start < previous.end else _CHANGE.match(lowered, start)
        if written is None:
            continue
        nearby = _gene_in_reach(lowered, previous, start)
        for change in read_changes(written[0]):
            # "G12" or "B12" alone is more often a label than a site.
            is_whole = not is_bare_site(change)
            known = hotspot_gene(change) if is_whole or (len(change) > 3 and (typed or nearby)) else None
            sibling = nearby and known and (nearby.endswith("RAS") or change.startswith("exon"))
            symbol = nearby if sibling or (is_whole and not known) else known
            if symbol and vocabulary.get(f"gene:{symbol}"):
                yield Mention(f"variant:{symbol}:{change}", "variant", start, written.end())


def _gene_in_reach(lowered: str, previous: Mention | None, start: int) -> str | None:
    if previous is None or previous.kind not in ("gene", "variant") or start - previous.end > _REACH:
        return None
    return None if "\n" in lowered[previous.end : start] else symbol_of(previous.id)


def candidate_words(folded: str) -> list[int]:
    """Where the words start that may hold a change."""
    starts: dict[int, None] = {}
    for digit in _CANDIDATE.finditer(folded.encode().translate(_ZEROS)):
        # One character back, so that "exon 19" starts at its word.
        reaches_back = digit.end() - digit.start() == 1
        starts[folded.rfind(" ", 0, digit.start() - reaches_back) + 1] = None
    return list(starts)
