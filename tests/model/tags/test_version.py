"""An index is retagged only when TAGGER_VERSION changes, so other tags need another version.

To store the new tags:  TRIALSIFT_RECORD_TAGS=1 make test ARGS=tests/model/tags/test_version.py
"""

import hashlib
import json
import os
from pathlib import Path

import msgspec
import pytest
from reading.labelled import LabelledTrial, load
from reading.records import fields_and_criteria

from trialsift.examples import EXAMPLE_FILES
from trialsift.indexer.sources.read import read_trials
from trialsift.model.tags.annotate import TAGGER_VERSION, Annotator
from trialsift.model.trial import Trial

# The version of the last release. A higher one has tagged nobody's index yet, and may still change.
RELEASED_VERSION = 2


def digest(tagged):
    added = [
        getattr(tagged, name) for name in tagged.__struct_fields__ if name not in Trial.__struct_fields__
    ]
    return hashlib.sha256(msgspec.json.encode(added, order="deterministic")).hexdigest()[:8]


def check(path, digests, version, record):
    stored = json.loads(path.read_bytes()) if path.exists() else {"version": None, "trials": {}}
    changed = [trial for trial, before in stored["trials"].items() if digests.get(trial) != before]
    summary = f"{len(changed)} trials get other tags, such as {changed[:5]}"
    if changed and stored["version"] == version <= RELEASED_VERSION:
        pytest.fail(f"{summary}; raise TAGGER_VERSION, then store them as the top of this file says.")
    now = {"version": version, "trials": digests}
    if record:
        path.write_text(json.dumps(now) + "\n")
    elif stored != now:
        pytest.fail(f"The version is {version} and {summary}; store them as the top of this file says.")


@pytest.mark.parametrize("source", ["examples", "shared"])
def test_other_tags_need_another_version(source, vocabulary, request):
    if source == "examples":
        trials = read_trials(EXAMPLE_FILES)
    else:
        request.getfixturevalue("shared")
        trials = [fields_and_criteria(trial.id)[0] for trial in load("criteria", "dev", LabelledTrial)]
    annotator = Annotator(vocabulary)
    digests = {trial.nct_id: digest(annotator.annotate(trial)) for trial in trials}
    path = Path(__file__).with_name(f"tags-of-{source}.json")
    check(path, digests, TAGGER_VERSION, record=bool(os.environ.get("TRIALSIFT_RECORD_TAGS")))


def test_other_tags_are_stored_only_under_an_unreleased_version(tmp_path):
    path = tmp_path / "tags.json"
    check(path, {"A": "old"}, RELEASED_VERSION, record=True)
    with pytest.raises(pytest.fail.Exception, match="raise TAGGER_VERSION"):
        check(path, {"A": "new"}, RELEASED_VERSION, record=True)
    for tags in ("new", "newer"):
        with pytest.raises(pytest.fail.Exception, match="store them"):
            check(path, {"A": tags}, RELEASED_VERSION + 1, record=False)
        check(path, {"A": tags}, RELEASED_VERSION + 1, record=True)
        check(path, {"A": tags}, RELEASED_VERSION + 1, record=False)
