"""The container files, checked and acted out without a container engine."""

import asyncio
import os
import re
import subprocess
import sys
from dataclasses import fields
from pathlib import Path

import pytest
import yaml
from dockerfile_parse import DockerfileParser
from elasticsearch import Elasticsearch, helpers
from processes import get, run, serving

from trialsift.examples import EXAMPLE_FILES
from trialsift.settings import Settings, variable_name

ROOT = Path(__file__).parents[2]
SERVICES = yaml.safe_load((ROOT / "docker-compose.yml").read_text())["services"]
PASSWORDS = {
    name: os.environ.get(name, "secret")
    for name in ("ELASTIC_PASSWORD", "TRIALSIFT_WEB_PASSWORD", "TRIALSIFT_LOAD_PASSWORD")
}


def filled(text, **variables):
    """`text` with `${NAME:-default}` and `${NAME:?message}` replaced as Compose would."""
    return re.sub(
        r"\$\{(\w+):[-?]([^}]*)\}", lambda found: (PASSWORDS | variables).get(found[1], found[2]), text
    )


def settings_of(service):
    variables = SERVICES[service]["environment"].items()
    return {name.removeprefix("TRIALSIFT_").lower(): filled(value) for name, value in variables}


def test_ports_are_on_loopback_security_is_on_and_no_password_has_a_default():
    ports = [port for service in SERVICES.values() for port in service.get("ports", [])]
    assert {port.partition(":")[0] for port in ports} == {"127.0.0.1"}
    assert SERVICES["elasticsearch"]["environment"]["xpack.security.enabled"] == "true"
    for service in SERVICES.values():
        passwords = [value for name, value in service["environment"].items() if "PASSWORD" in name]
        assert passwords
        assert all(re.fullmatch(r"\$\{\w+:\?[^}]*\}", password) for password in passwords)


def test_the_services_use_only_settings_that_exist():
    known = {variable_name(setting.name) for setting in fields(Settings)}
    assert {*SERVICES["web"]["environment"], *SERVICES["load"]["environment"]} <= known


def test_the_image_does_not_run_as_root():
    with (ROOT / "Dockerfile").open("rb") as file:
        steps = [(step["instruction"], step["value"]) for step in DockerfileParser(fileobj=file).structure]
    last_stage = steps[max(at for at, (instruction, _) in enumerate(steps) if instruction == "FROM") :]
    assert int(dict(last_stage)["USER"]) > 0


@pytest.mark.package
def test_compose_accepts_the_file_but_not_without_passwords(tmp_path):
    import rattler

    async def install():
        machine = rattler.VirtualPackage.detect()
        records = await rattler.solve(["conda-forge"], ["docker-compose"], virtual_packages=machine)
        await rattler.install(records, tmp_path, show_progress=False)

    asyncio.run(install())
    check = [tmp_path / "bin" / "docker-compose", "--env-file", "deploy/example.env", "config", "--quiet"]
    assert subprocess.run(check, cwd=ROOT, env=PASSWORDS).returncode == 0
    assert "PASSWORD" in subprocess.run(check, cwd=ROOT, env={}, capture_output=True, text=True).stderr


@pytest.mark.skipif(
    "THROWAWAY_SECURED_ENGINE" not in os.environ,
    reason="needs .ci/with-elasticsearch --secured",
)
def test_the_services_work_with_only_their_own_rights(tmp_path):
    url = os.environ["TRIALSIFT_URL"]
    healthcheck = SERVICES["elasticsearch"]["healthcheck"]["test"][-1]
    subprocess.run(
        healthcheck.replace("$$", "$").replace("http://127.0.0.1:9200", url), shell=True, check=True
    )
    here = {"url": url, "home": tmp_path, "analyzer": "standard"}
    web, load = settings_of("web") | here, settings_of("load") | here
    loading = [filled(word, TRIALSIFT_SOURCE=str(EXAMPLE_FILES[0])) for word in SERVICES["load"]["command"]]

    with serving(SERVICES["web"]["command"][0], **web) as server:
        probe = SERVICES["web"]["healthcheck"]["test"][-1].replace("http://127.0.0.1:8000", server.url)
        subprocess.run([sys.executable, "-c", probe], check=True)
        assert get(f"{server.url}/readyz").status == 503
        for job in (loading, loading, [*loading, "--update"], ["rollback"], ["status"]):
            done = run(*job, **load)
            assert done.returncode == 0, done.stderr
        for path in ("/readyz", "/?q=Tagrisso", "/lab/", "/es/_search", "/api/trials/EXAMPLE-001/similar"):
            assert get(server.url + path).status == 200, path
        with Elasticsearch(f"{server.url}/es") as es:
            assert len(list(helpers.scan(es, size=2))) == es.count()["count"] > 2
            assert es.search(pit={"id": es.open_point_in_time(index="trials", keep_alive="1m")["id"]})["hits"]
            assert es.indices.get(index="trials").keys() == {*es.field_caps(fields="title")["indices"]}

    assert run("grades", "invite", "Ada", **web).returncode == 0
    refused = run(*loading, **web)
    assert (refused.returncode, "HTTP 403" in refused.stderr) == (1, True)
    wrong = run("status", **web | {"password": "hunter2"})
    assert ("HTTP 401" in wrong.stderr, "hunter2" in wrong.stderr) == (True, False)
