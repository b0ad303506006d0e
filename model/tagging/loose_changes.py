"""Changes written without a gene (`T790M`, `exon 19 del`) or run into one (`BRAFV600E`)."""

import re
from collections.abc import Iterator

from trialsift.model.concepts import Mention
from trialsift.model.derived import symbol_of
from trialsift.model.tagging.notation import CHANGE, hotspot_gene, is_bare_site, read_changes
from trialsift.model.vocabulary import Vocabulary

# Each branch starts on a digit, which the regular expression engine skips to quickly.
_CANDIDATE = re.compile(r"[0-9](?:(?<=[a-z]\d)\d|(?<=exon \d)|(?<=ex \d)|\d(?:del|ins))")
_CHANGE = re.compile(CHANGE)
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
    for digit in _CANDIDATE.finditer(folded):
        # One character back, so that "exon 19" starts at its word.
        reaches_back = digit.end() - digit.start() == 1
        starts[folded.rfind(" ", 0, digit.start() - reaches_back) + 1] = None
    return list(starts)
