import base64
import socket
import subprocess
import traceback
from contextlib import closing

import msgspec
import pytest
from werkzeug.wrappers import Request, Response

from trialsift.indexer.engine.client import BusyError, Engine, EngineError
from trialsift.model.errors import InputError, TrialsiftError, UnavailableError

SECRET = "hunter2"
ACCEPTED = (f"ApiKey {SECRET}", f"Basic {base64.b64encode(f'me:{SECRET}'.encode()).decode()}")


class Health(msgspec.Struct):
    number_of_nodes: int


@pytest.fixture(scope="module")
def authority(tmp_path_factory):
    """A private CA in ca.pem, and the certificate that it gave to 127.0.0.1."""
    folder = tmp_path_factory.mktemp("tls")
    for options in (
        "-subj /CN=CA -keyout ca.key -out ca.pem -addext keyUsage=keyCertSign",
        "-subj /CN=engine -keyout key.pem -out cert.pem -CA ca.pem -CAkey ca.key"
        " -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=CA:FALSE",
    ):
        command = f"openssl req -x509 -newkey rsa:2048 -nodes -days 2 {options}"
        subprocess.run(command.split(), cwd=folder, check=True, capture_output=True)
    return folder


@pytest.fixture(scope="module")
def proxy(engine, serve, authority):
    """The real engine, behind TLS and credentials. Its refusal quotes what it was sent."""

    @Request.application
    def relay(request):
        credentials = request.headers.get("Authorization")
        if credentials not in ACCEPTED:
            return Response(
                msgspec.json.encode({"error": f"bad {credentials}"}), 401, mimetype="application/json"
            )
        status, reply = engine.send(request.method, request.full_path, request.data or None)
        return Response(reply, status, mimetype="application/json")

    return serve(relay, ssl_context=(str(authority / "cert.pem"), str(authority / "key.pem")))


def failure_of(url, **options):
    with pytest.raises(TrialsiftError) as failure, closing(Engine(url, **options)) as client:
        client.request("GET", "/_cluster/health", timeout=0.5)
    assert SECRET not in "".join(traceback.format_exception(failure.value, limit=0))
    return failure.value


def test_a_reply_is_decoded_as_the_type_asked_for(engine):
    assert engine.request("GET", "/_cluster/health", type=Health) == Health(1)


def test_a_refusal_carries_the_status_and_the_reason(engine, alias):
    with pytest.raises(EngineError, match=rf"no such index \[{alias}\]") as failure:
        engine.request("POST", f"/{alias}/_search", {})
    assert (failure.value.status, failure.value.body["error"]["type"]) == (404, "index_not_found_exception")


def test_a_node_that_is_down_is_passed_over(engine):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        with closing(Engine(f"http://127.0.0.1:{deaf.getsockname()[1]}, {engine.url}")) as client:
            assert [client.send("GET", "/_cluster/health")[0] for _ in range(4)] == [200] * 4


def test_a_node_that_never_answers_times_out():
    with socket.create_server(("127.0.0.1", 0)) as mute:
        assert "in time" in str(failure_of(f"http://127.0.0.1:{mute.getsockname()[1]}"))


@pytest.mark.parametrize(("status", "kind"), [(200, UnavailableError), (502, BusyError), (404, EngineError)])
def test_a_server_that_is_no_engine_is_told_apart(serve, status, kind):
    failure = failure_of(serve(Response("<h1>Hello</h1>", status, mimetype="text/html")))
    assert (type(failure), "TRIALSIFT_URL" in str(failure)) == (kind, True)


@pytest.mark.parametrize(
    "url", ["", "localhost:9200", f"ftp://me:{SECRET}@host", f"http://me:{SECRET}@host:port"]
)
def test_a_malformed_address_is_refused(url):
    assert isinstance(failure_of(url), InputError)


@pytest.mark.parametrize(
    "credentials", [{"TRIALSIFT_API_KEY": SECRET}, {"TRIALSIFT_USERNAME": "me", "TRIALSIFT_PASSWORD": SECRET}]
)
def test_a_search_works_with_credentials_and_a_private_ca(cli, proxy, authority, credentials):
    secured = {"TRIALSIFT_URL": proxy, "TRIALSIFT_CA_FILE": str(authority / "ca.pem")}
    assert "EXAMPLE-003" in cli("search", "Tagrisso", env=secured | credentials).stdout


def test_credentials_may_stand_in_the_address(proxy, authority):
    with closing(Engine(proxy.replace("//", f"//me:{SECRET}@"), ca_file=authority / "ca.pem")) as client:
        assert (client.send("GET", "/_cluster/health")[0], client.url) == (200, proxy)


def test_failures_name_the_setting_and_never_the_secret(proxy, authority):
    trusted = authority / "ca.pem"
    assert "TRIALSIFT_API_KEY" in str(failure_of(proxy, api_key=f"{SECRET}-old", ca_file=trusted))
    assert "TRIALSIFT_API_KEY" in str(failure_of(proxy, api_key=f"{SECRET}\n", ca_file=trusted))
    for ca_file in (None, authority / "missing.pem", authority / "ca.key"):
        assert "TRIALSIFT_CA_FILE" in str(failure_of(proxy, api_key=SECRET, ca_file=ca_file))
