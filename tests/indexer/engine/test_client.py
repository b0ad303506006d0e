import base64
import socket
import ssl
import subprocess
import traceback
from contextlib import closing

import msgspec
import pytest
from elasticsearch import Elasticsearch
from werkzeug.wrappers import Request, Response

import trialsift
from trialsift.indexer.engine.client import BusyError, Engine, EngineError
from trialsift.indexer.engine.pool import Pool
from trialsift.model.errors import InputError, TrialsiftError, UnavailableError

SECRET = "hunter2"
ACCEPTED = (f"ApiKey {SECRET}", f"Basic {base64.b64encode(f'me:{SECRET}'.encode()).decode()}")


class Health(msgspec.Struct):
    number_of_nodes: int


@pytest.fixture(scope="module")
def authority(tmp_path_factory):
    return certify(tmp_path_factory.mktemp("tls"), "-addext keyUsage=keyCertSign")


def certify(folder, extensions):
    """A private CA in ca.pem, and the certificate that it gave to 127.0.0.1."""
    for options in (
        f"-subj /CN=CA -keyout ca.key -out ca.pem {extensions}",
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
    with pytest.raises(TrialsiftError) as failure, closing(Engine(Pool(url, **options))) as client:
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
    with closing(
        Engine(Pool(proxy.replace("//", f"//me:{SECRET}@"), ca_file=authority / "ca.pem"))
    ) as client:
        assert (client.send("GET", "/_cluster/health")[0], client.url) == (200, proxy)


def test_failures_name_the_setting_and_never_the_secret(proxy, authority):
    trusted = authority / "ca.pem"
    assert "TRIALSIFT_API_KEY" in str(failure_of(proxy, api_key=f"{SECRET}-old", ca_file=trusted))
    assert "TRIALSIFT_API_KEY" in str(failure_of(proxy, api_key=f"{SECRET}\n", ca_file=trusted))
    for ca_file in (None, authority / "missing.pem", authority / "ca.key"):
        assert "TRIALSIFT_CA_FILE" in str(failure_of(proxy, api_key=SECRET, ca_file=ca_file))


def test_a_failure_of_tls_gives_its_own_cause(proxy, authority, serve):
    trusted = authority / "ca.pem"
    other_name = str(failure_of(proxy.replace("127.0.0.1", "localhost"), ca_file=trusted))
    assert "a name that the certificate holds" in other_name
    assert "http://" in str(failure_of(serve(Response()).replace("http", "https"), ca_file=trusted))


def test_a_ca_without_key_usage_is_named_as_the_cause(serve, tmp_path, monkeypatch):
    certify(tmp_path, "")
    url = serve(Response(), ssl_context=(str(tmp_path / "cert.pem"), str(tmp_path / "key.pem")))
    wrap = ssl.SSLContext.wrap_socket

    def as_in_python_3_13(context, *arguments, **options):
        context.verify_flags |= ssl.VERIFY_X509_STRICT
        return wrap(context, *arguments, **options)

    monkeypatch.setattr(ssl.SSLContext, "wrap_socket", as_in_python_3_13)
    message = str(failure_of(url, ca_file=tmp_path / "ca.pem"))
    assert ("keyUsage=keyCertSign" in message, "TRIALSIFT_CA_FILE" in message) == (True, False)


@pytest.mark.parametrize(
    ("call", "settings", "expected"),
    [
        ("POST /_close", None, "open it with the engine's `POST /{}/_open`"),
        ("PUT /_settings", {"index.blocks.write": True}, "lift the block"),
        ("PUT /_settings", {"index.blocks.read_only_allow_delete": True}, "free some disk space"),
    ],
)
def test_a_refusal_that_waiting_will_not_mend_names_its_remedy(engine, alias, call, settings, expected):
    method, action = call.split()
    engine.request("PUT", f"/{alias}")
    engine.request(method, f"/{alias}{action}", settings)
    with pytest.raises(EngineError) as failure:
        engine.request("PUT", f"/{alias}/_doc/1", {})
    assert (type(failure.value), expected.format(alias) in str(failure.value)) == (EngineError, True)


@pytest.mark.parametrize(
    ("status", "kind", "reason", "expected"),
    [
        (
            403,
            "index_create_block_exception",
            "blocked by: [FORBIDDEN/10/cluster create-index blocked (api)];",
            "disk",
        ),
        (
            403,
            "security_exception",
            f"action [indices:admin/create] is unauthorized for {SECRET}",
            "roles.yml",
        ),
        (429, "circuit_breaking_exception", "[parent] Data too large", "heap"),
        (410, "api_not_available_exception", "not available when running in serverless mode", "serverless"),
    ],
)
def test_the_cause_is_read_from_the_reply_and_not_its_status(serve, status, kind, reason, expected):
    reply = msgspec.json.encode({"error": {"root_cause": [{"type": kind, "reason": reason}]}})
    assert expected in str(failure_of(serve(Response(reply, status, mimetype="application/json"))))


def test_the_library_signs_in_through_the_callers_own_client(proxy, authority, examples_alias):
    with Elasticsearch(proxy, api_key="stale", ca_certs=str(authority / "ca.pem")) as own:
        with pytest.raises(TrialsiftError, match="HTTP 401"):
            trialsift.Client(own, examples_alias).search("Tagrisso")
        signed_in = own.options(basic_auth=("me", SECRET))
        for _ in range(2):  # closing ours leaves theirs open
            with trialsift.Client(signed_in, examples_alias) as client:
                assert "EXAMPLE-003" in [hit.nct_id for hit in client.search("Tagrisso").hits]
    with pytest.raises(InputError, match=r"elasticsearch\.Elasticsearch"):
        trialsift.Client({"hosts": proxy})


def test_a_callers_own_client_is_not_told_to_correct_a_setting_that_it_does_not_use():
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        own = Elasticsearch(f"http://127.0.0.1:{unused.getsockname()[1]}", max_retries=0)
        with own, pytest.raises(TrialsiftError, match="correct your client's address"):
            trialsift.Client(own).search("Tagrisso")
