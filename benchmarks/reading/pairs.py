"""Whole charts against whole trials: are the failures right, and does a closed trial get one?"""

from collections import defaultdict

from reading import records
from reading.labelled import Chart, Pair, load
from reading.lines import Lines, shorten
from reading.sheet import Outcome, Sheet
from reading.subject import Verdict, verdicts


def score(part: str) -> Sheet:
    sheet = Sheet()
    charts = {chart.id: chart for chart in load("charts", part, Chart)}
    for pair in load("pairs", part, Pair):
        trial, lines = records.read(pair.id)
        chart = charts[pair.chart]
        score_pair(
            sheet, pair, lines, verdicts(trial, chart.text), f"{chart.id} ({chart.facts.diagnosis[0]})"
        )
    return sheet


def score_pair(sheet: Sheet, pair: Pair, lines: Lines, said: list[Verdict], patient: str) -> None:
    labelled = [(lines.number(place), kind) for place, kind in pair.fails]
    for number, _ in labelled:
        sheet.add("missed" if number is None else "right", "labels that find their line", error=pair.id)
    fails = [(number, kind) for number, kind in labelled if number is not None]
    arguable = [number for number in map(lines.number, pair.arguable) if number is not None]
    failures = [verdict for verdict in said if verdict.verdict == "fails"]
    found_kinds: set[str] = set()
    # A line counts once, however many of the patient's facts fail it.
    by_lines: defaultdict[frozenset[int], list[Verdict]] = defaultdict(list)
    for failure in failures:
        by_lines[frozenset(lines.under(failure))].append(failure)
    for under, same in by_lines.items():
        kinds = {kind for number, kind in fails if any(lines.are_kin(number, at) for at in under)}
        if under == {0} and pair.verdict == "ineligible":
            kinds |= {kind for _, kind in fails if any(kind in failure.kinds for failure in same)}
        found_kinds |= kinds
        outcome: Outcome = "right" if kinds else "wrong"
        sheet.add(outcome, "failing verdicts, arguable ones as wrong")
        if not kinds and any(lines.are_kin(number, at) for number in arguable for at in under):
            outcome = "extra"
        error = f"{lines.show(min(under))}\n  {patient}, {pair.verdict}  => {shorten(lines.said(same))}"
        sheet.add(outcome, "failing verdicts", error=error)

    if pair.verdict == "open":
        sheet.add("wrong" if failures else "right", "open pairs without an alarm")
    # A pair that is closed by age or sex alone is left to the filters.
    elif pair.verdict == "ineligible" and {kind for _, kind in pair.fails} != {"age"}:
        sheet.add("right" if failures else "missed", "ineligible pairs with any failure")
        sheet.add("right" if found_kinds else "missed", "ineligible pairs with a right failure")
        for kind in {kind for _, kind in fails}:
            number = next(number for number, its_kind in fails if its_kind == kind)
            here = shorten(lines.said([verdict for verdict in said if number in lines.under(verdict)]))
            others = "" if found_kinds else " (and no other right failure)"
            error = f"{lines.show(number)}\n  {patient}  => {here}{others}"
            sheet.add("right" if kind in found_kinds else "missed", f"ineligible pairs: {kind}", error=error)
