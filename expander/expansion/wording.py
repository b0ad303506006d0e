"""A query as weighted words, which count however the rest of it was read."""

from collections import Counter, defaultdict
from math import hypot, log

from trialsift.model.concepts import MARKER_KINDS
from trialsift.model.queries.operators import blank
from trialsift.model.queries.words import is_telling
from trialsift.model.query import Query
from trialsift.model.recommenders.rarity import rarities, words_in
from trialsift.model.tags.checks import Clause

MOST_WORDS = 60
# A denial or a relative's illness may have been misread, so its words still count a little.
_DOUBTED = 0.3
# A word that hardly any trial has is more often a name or a slip than a new drug.
_UNLISTED_RARITY = 3.0


def weighted_words(query: Query) -> dict[str, float]:
    """The heaviest words by how often they are said and how rare they are, as a vector of length 1."""
    said, doubted = _said_and_doubted(query)
    counts = Counter(words_in(said))
    shares = dict.fromkeys(words_in(doubted), _DOUBTED) | {word: 1 + log(n) for word, n in counts.items()}
    rarity = rarities()
    weights = Counter(
        {w: share * rarity.get(w, _UNLISTED_RARITY) for w, share in shares.items() if is_telling(w)}
    )
    heaviest = {word: weight for word, weight in weights.most_common(MOST_WORDS) if weight}
    length = hypot(*heaviest.values())
    return {word: weight / length for word, weight in heaviest.items()}


def weighted_match(field: str, weights: dict[str, float]) -> Clause:
    """The sum of each term's BM25 times its weight. Terms of one weight share a query, to keep it short."""
    groups = defaultdict(list)
    for term, weight in weights.items():
        groups[max(round(weight, 2), 0.01)].append(term)
    matches = [
        {"match": {field: {"query": " ".join(terms), "boost": boost}}} for boost, terms in groups.items()
    ]
    return {"bool": {"should": matches}} if matches else {"match_none": {}}


def _said_and_doubted(query: Query) -> tuple[str, str]:
    doubted = [one for one in query.concepts if one.role == "ignored" or one.polarity == "negative"]
    held = [
        one
        for one in query.concepts
        if one.role not in ("ignored", "unwanted") and one.polarity != "negative"
    ]
    if query.is_note:
        text = blank(query.text, [(one.start, one.end) for one in doubted if one.end])
        # A form's or a file's facts stand in no text.
        said = [text, *(one.name for one in held if not one.end or one.id == query.diagnosis)]
    else:
        # A concept's own name rather than the typed one, so that every name of it ranks alike.
        said = [*query.other_words, *(one.name for one in held)]
    # A panel lists the genes that it did not find by the hundred.
    return " ".join(said), " ".join(one.name for one in doubted if one.kind not in MARKER_KINDS)
