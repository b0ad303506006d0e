import base64
import hashlib
import re
import shutil
import socket
import subprocess
from pathlib import Path

import pytest
import urllib3
from elasticsearch import Elasticsearch

from trialsift.expander.search import Searcher
from trialsift.indexer.engine.client import Engine
from trialsift.webui.application import WebSettings, create_app

HOSPITAL = WebSettings(allowed_hosts=("Search.Hospital.example",), prefix="trials/")


@pytest.fixture(scope="module")
def hosted(searcher):
    return create_app(searcher, HOSPITAL)


@pytest.mark.parametrize("host", ["localhost:8000", "127.0.0.1", "[::1]:8000", "search.hospital.example:443"])
def test_loopback_and_allowed_hosts_are_served(hosted, host):
    assert hosted.test_client().get("/", headers={"Host": host}).status_code == 200


@pytest.mark.parametrize("host", ["other.example", "localhost.other.example", "hospital.example", "[", ""])
@pytest.mark.parametrize("path", ["/", "/api/search?q=asthma", "/es/_search"])
def test_other_hosts_are_refused(hosted, host, path):
    refusal = hosted.test_client().get(path, environ_overrides={"HTTP_HOST": host})
    assert (refusal.status_code, "TRIALSIFT_ALLOWED_HOSTS" in refusal.text) == (400, True)


@pytest.mark.parametrize("passed_on", ["", "/trials"])
@pytest.mark.parametrize("path", ["/?q=NSCLC+EGFR", "/lab/", "/no-such-page"])
def test_every_link_keeps_the_prefix_whether_or_not_the_proxy_strips_it(hosted, passed_on, path):
    links = re.findall(r'(?:href|src|action)="(/[^"]*)"', hosted.test_client().get(passed_on + path).text)
    assert links
    assert [link for link in links if not link.startswith("/trials/")] == []


def test_probes_answer_under_any_host(client):
    for path in ("/healthz", "/readyz"):
        assert client.get(path, headers={"Host": "web:8000"}).status_code == 200


def test_healthy_but_not_ready_without_trials_or_without_an_engine(engine, alias):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        for backend in (engine, Engine(f"http://127.0.0.1:{deaf.getsockname()[1]}")):
            client = create_app(Searcher(backend, alias), WebSettings()).test_client()
            assert [client.get(path).status_code for path in ("/healthz", "/readyz")] == [200, 503]


@pytest.fixture
def nginx(hosted, serve, tmp_path):
    """deploy/nginx.conf in front of the application, with one user."""
    if not shutil.which("nginx"):
        pytest.skip("there is no nginx on PATH")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    location = (Path(__file__).parents[2] / "deploy" / "nginx.conf").read_text()
    folders = "".join(
        f"{use}_temp_path {use};" for use in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    )
    (tmp_path / "nginx.conf").write_text(
        f"daemon off; master_process off; pid pid; events {{}} http {{ access_log off; {folders} server {{"
        f"listen 127.0.0.1:{port};\n{location.replace('http://127.0.0.1:8000', serve(hosted))} }} }}"
    )
    digest = base64.b64encode(hashlib.sha1(b"secret").digest()).decode()
    (tmp_path / "trialsift.htpasswd").write_text(f"doctor:{{SHA}}{digest}\n")
    with subprocess.Popen(["nginx", "-p", tmp_path, "-c", "nginx.conf", "-e", "stderr"]) as process:
        try:
            yield f"http://127.0.0.1:{port}/trials"
        finally:
            process.terminate()


def test_the_page_and_the_endpoint_work_behind_a_proxy_that_signs_users_in(nginx, browser):
    assert urllib3.request("GET", f"{nginx}/", retries=urllib3.Retry(8, backoff_factor=0.05)).status == 401

    with browser.new_context(http_credentials={"username": "doctor", "password": "secret"}) as context:
        page = context.new_page()
        failures = []
        page.on("response", lambda reply: reply.status >= 402 and failures.append(reply.url))
        page.goto(f"{nginx}/")
        page.locator("[name=q]").first.press_sequentially("Tagrisso")
        page.keyboard.press("Enter")
        page.locator("[data-nct-id=EXAMPLE-003] a[href*='/trials/']").first.click()
        page.wait_for_url(re.compile(f"^{nginx}/.*EXAMPLE-003"))
    assert failures == []

    with Elasticsearch(f"{nginx}/es", basic_auth=("doctor", "secret")) as client:
        assert client.count()["count"] == 60
