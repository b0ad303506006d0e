"""Counts the shared trials with text under an exclusion heading that are read as having no exclusions."""

import re

from common import SHARED

from trialsift.indexer.sources.read import read_trials
from trialsift.model.eligibility.sides import outline_criteria

# Simpler than the reader's own test: the words before a colon, or alone on a line, and then some text.
_HEADING = re.compile(r"exclusion criteria(?:[^\n:.]{0,40}:| *\n)\W*\w", re.IGNORECASE)
_BOTH_SIDES = re.compile(r"inclusion(?: criteria)? ?(?:[/\\&]|and|or) ?exclusion", re.IGNORECASE)


def main() -> None:
    headed = [
        trial
        for trial in read_trials([SHARED / "trials"])
        if _HEADING.search(_BOTH_SIDES.sub("", trial.criteria))
    ]
    missed = [
        trial.nct_id
        for trial in headed
        if all(line.side == "inclusion" or line.is_heading for line in outline_criteria(trial.criteria))
    ]
    print(f"{len(missed)} of {len(headed):,} have no exclusions:", *missed)


if __name__ == "__main__":
    main()
