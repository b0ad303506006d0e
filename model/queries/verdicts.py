"""What a report says of a change some words or columns later: that it is uncertain, silent or not found."""

import re

from trialsift.model.queries.chart import Chart, Sentence
from trialsift.model.queries.sections import tables_of_therapies
from trialsift.model.text.tokens import Token

HER2 = "gene:ERBB2"

# What may stand between a change and its verdict: figures, a method, a bracket, the rules of a table.
_CELLS = (
    r"(?:[\W\d_]|\b(?:[cp]\.\S+|vaf|af|exon|ngs|seq|pcr|ihc|dna|rna|tumou?r|somatic|germline|het\w*"
    r"|missense|variants?|mutations?|of|an?|is|are|was|were|as|classified|likely|probabl[ey]|possibl[ey]"
    r"|suspected|presumed|favou?r\w*|consistent with|c/w|reflects?|represents?|attribut\w+|due|to|be|may"
    r"|potential|have|has|common|most|felt|thought|considered|both|low|level|from|in keeping with"
    r"|suggest\w*)\b){0,60}?"
)
_NO_RESULT = re.compile(
    rf"\)?=|{_CELLS}(?:vus|(?:unknown|uncertain|unclear)(?: clinical)? significance|synonymous|silent|benign"
    r"|polymorphism|neutral|snp|conflicting|lowqual|fail(?= *$)|no coverage|filtered"
    r"|below (?:the )?(?:lod|limit|threshold)|unclear (?:if|whether)"
    r"|clonal ha?ematopoiesis|ch(?:ip)?|tier (?:iii|iv|[34])|(?<=% )(?:iii|iv)(?= *$)"
    r"|insufficient|inadequate|failed(?= *$| qc)|(?:i+ \()?uncertain(?=\)| *$)"
    r"|not (?:evaluable|assessable|interpretable)|indeterminate|low coverage|artifact|artefact)\b"
    r"(?! ?:| x ?\d| in\b| ?- \w)"
)
_NOT_FOUND = re.compile(rf"(?![,;]){_CELLS}(?:not detected|negative|absent|wild.?type)\W*$")
_NOT_FOUND_IN_A_ROW = re.compile(r"(?:/\w)?(?: [\w.-]+){1,3} ?[:|] ?(?:not detected|negative)\W*$")
_UNCERTAIN_TIER = re.compile(r"\W*(?:tier (?:iii|iv|[34])|vus|uncertain)\b")
_MEASURED = re.compile(r"\b(?:vaf|tier i+)\b")
_SILENT = re.compile(r"variant:[\w-]+:([A-Z])\d+\1")
_DOUBTFUL_GAIN = re.compile(r"equivocal\W+amplif|amp\w*\W+(?:equivocal|borderline)")
_AND = re.compile(r"(?: ?\([^()]{0,24}\))?(?:,? (?:and|&) (?:the |an? )?|, )")
_LISTED = re.compile(r", |,? (?:and|or) ")
_WERE = re.compile(r" (?:were|are) ")
_PLURAL = re.compile(r"\b(?:variants|mutations|are|were|have|both|reflect|represent)\b")


def mark_verdicts(chart: Chart) -> None:
    lowered = chart.text.lowered
    tables = tables_of_therapies(chart.text)
    for sentence in chart.sentences:
        markers = [token for token in sentence.tokens if token.kind == "marker"]
        if markers:
            _read_row(sentence, markers, lowered, any(start <= sentence.start < end for start, end in tables))
        for at, token in enumerate(markers):
            following = next((one for one in markers[at + 1 :] if one.start >= token.end), None)
            end = following.start if following else sentence.end
            verdict = _NO_RESULT.match(lowered, token.end, end)
            # In "KRAS G12C, VUS ATM", the verdict is the next gene's.
            if verdict and (following is None or lowered[verdict.end() : end].strip()):
                is_shared = _PLURAL.search(lowered, token.start, verdict.end())
                for one in _joined_to(markers[: at + 1], lowered) if is_shared else [token]:
                    one.context["pending"] = token
            elif _decides_nothing(token, lowered):
                token.context["pending"] = token
            elif not following and _is_not_found(token, lowered, end):
                token.context.setdefault("negation", token)
            elif following and "negation" in token.context and token.value.polarity == "negative":
                # In "no del17p, TP53 wt" the list has denied it once already.
                del token.context["negation"]
        _share_a_denial(markers, lowered)


def _read_row(row: Sentence, markers: list[Token], lowered: str, has_therapies: bool) -> None:
    """A row of a report may open with its verdict, and end with the drugs that it suggests."""
    first = markers[0]
    if _UNCERTAIN_TIER.match(lowered, row.start):
        for marker in markers:
            marker.context["pending"] = first
    if has_therapies and lowered.endswith(" none", 0, first.end):
        first.value.polarity = "positive"
    if has_therapies or _MEASURED.search(lowered, row.start, row.end):
        for drug in (one for one in row.tokens if one.kind == "drug" and one.start > first.start):
            if "prior" not in drug.context and all(one.kind != "date" for one in row.tokens):
                drug.context.setdefault("plan", first)


def _share_a_denial(markers: list[Token], lowered: str) -> None:
    """As in "EGFR mutation, ALK fusion: not detected" and "KRAS G12C and BRAF V600E were not found"."""
    if not markers or not markers[-1].id.startswith("variant:") or markers[-1].value.polarity != "negative":
        return
    last = following = markers[-1]
    is_plural = bool(_WERE.search(lowered, last.start, last.end))
    for token in reversed(markers[:-1]):
        is_a_heading = ":" in lowered[last.start : last.end].replace("::", "") and "exact" not in token.roles
        is_listed = _LISTED.fullmatch(lowered, token.end, following.start) and "signed" not in token.roles
        if not (is_listed and (is_a_heading or is_plural)):
            return
        token.context.setdefault("negation", last)
        following = token


def _is_not_found(token: Token, lowered: str, end: int) -> bool:
    if "bare" in token.roles and _NOT_FOUND_IN_A_ROW.match(lowered, token.end, end):
        return True
    return "signed" not in token.roles and bool(_NOT_FOUND.match(lowered, token.end, end))


def is_equivocal_her2(token: Token) -> bool:
    """A stain of 2+, which only ISH settles."""
    return token.id == HER2 and "equivocal" in token.roles


def _decides_nothing(token: Token, lowered: str) -> bool:
    if is_equivocal_her2(token) or _SILENT.fullmatch(token.id):
        return True
    return bool(_DOUBTFUL_GAIN.search(lowered, token.start, token.end + len(" (borderline")))


def _joined_to(markers: list[Token], lowered: str) -> list[Token]:
    """The last, and the one that is listed with it."""
    last = markers[-1]
    return [one for one in markers if one is last or _AND.fullmatch(lowered, one.end, last.start)]
