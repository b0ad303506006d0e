"""Chromosomes that a chart gives only by their sign: `-7`, `+8`, `1q+`."""

import re
from collections.abc import Iterator

from trialsift.model.concepts import Mention
from trialsift.model.text.folding import Text
from trialsift.model.vocabulary.table import Vocabulary

_SPEAKS_OF_CHROMOSOMES = re.compile(r"karyo|cytogen|fish|\d\d,x[xy]|del ?\(?\d|t\(\d|\dq")
_CHANGES = {
    "marker:del7q": r"-7|7q-",
    "marker:del5q": r"-5|5q-",
    "marker:del17p": r"-17|17p-",
    "marker:trisomy8": r"\+8",
    "marker:trisomy12": r"\+12",
    "marker:gain1q": r"\+1q(?:21)?|1q(?:21)?\+",
    "marker:complex-karyotype": r"(?:(?<=karyotype: )|(?<=genetics: )|(?<=type )|(?<=type is ))complex",
}
_ANY = "|".join(f"({pattern})" for pattern in _CHANGES.values())
_CHANGE = re.compile(rf"(?<![^ ,(:])(?<!day )(?:{_ANY})(?=$|[,;)\[\n]|\.(?!\d)| (?:and|in|with|\())")
_REACH = 80


def signed_chromosomes(text: Text, vocabulary: Vocabulary) -> Iterator[Mention]:
    for found in _CHANGE.finditer(text.lowered):
        marker = list(_CHANGES)[(found.lastindex or 1) - 1]
        nearby = max(0, found.start() - _REACH), found.end() + _REACH
        if _SPEAKS_OF_CHROMOSOMES.search(text.lowered, *nearby) and vocabulary.get(marker):
            yield Mention(marker, "marker", *found.span())
