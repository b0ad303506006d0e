"""Elastic's JavaScript and Java clients find what its Python client does. Needs npm, Maven and Java 17."""

import json
import shutil
import subprocess
from pathlib import Path

import pytest

pytestmark = pytest.mark.package

PROGRAMS = {
    "javascript": (
        "npm install --prefix . --silent --no-audit --no-fund --ignore-scripts @elastic/elasticsearch@9.1.1",
        "node read.mjs",
    ),
    "java": (
        "mvn --batch-mode --quiet org.apache.maven.plugins:maven-dependency-plugin:2.8:copy-dependencies",
        "java -cp target/dependency/* Read.java",
    ),
}


@pytest.fixture(scope="module")
def expected(es):
    def total(query):
        return es.count(query=query)["count"]

    tagrisso = {"match": {"interventions.name": "Tagrisso"}}
    names = es.search(query=tagrisso, aggs={"names": {"terms": {"field": "conditions"}}})["aggregations"]
    like = {"fields": ["summary"], "like": {"_id": "EXAMPLE-003"}, "min_term_freq": 1}
    return {
        "server": "trialsift",
        "title": es.get(index="_all", id="EXAMPLE-003")["_source"]["title"],
        "exists": [True, False],
        "mget": [True, False],
        "date_type": "date",
        "caps": ["integer"],
        "expanded": total(tagrisso),
        "condition": names["names"]["buckets"][0]["key"],
        "large": total({"range": {"enrollment": {"gt": 100}}}),
        "alike": total({"more_like_this": like}),
        "scrolled": 60,
        "paged": 60,
        "closed": True,
        "write": 403,
    }


@pytest.mark.parametrize("language", PROGRAMS)
def test_a_program_only_changes_its_address(language, expected, live_server, examples_alias, tmp_path):
    install, program = PROGRAMS[language]
    shutil.copytree(Path(__file__).parent / "clients", tmp_path, dirs_exist_ok=True)
    subprocess.run(install.split(), cwd=tmp_path, check=True)
    output = subprocess.check_output([*program.split(), f"{live_server}/es", examples_alias], cwd=tmp_path)
    assert json.loads(output) == expected
    assert all(expected.values())
