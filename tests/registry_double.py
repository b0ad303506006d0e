"""A stand-in for ClinicalTrials.gov that follows its API's specification, and misbehaves when told to."""

import gzip
import json
import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

from studies import as_json, as_zip, members

PARAMETERS = {"format", "query.cond", "filter.overallStatus", "filter.advanced", "fields"}
PAGING = {"countTotal", "pageSize", "pageToken"}
CHANGED_SINCE = re.compile(r"AREA\[LastUpdatePostDate\]RANGE\[(\d{4}-\d\d-\d\d),MAX\]")


class RegistryDouble(ThreadingHTTPServer):
    """`faults` says what goes wrong with each coming request.

    That is an HTTP status, "empty", "last" (no token, though more remain), "stall", "cut" or None.
    """

    def __init__(self, studies=(), page_size=1000):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/api/v2"
        self.studies = list(studies)
        self.page_size = page_size
        self.faults = []
        self.requests = []
        self.go_on = threading.Event()

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.go_on.set()
        self.shutdown()
        self.server_close()

    def handle_error(self, request, client_address):
        """Clients hang up on a stall."""

    def page(self, params, fault):
        matching = [study for study in self.studies if matches(study["protocolSection"], params)]
        start = int(params.get("pageToken", 0))
        end = start if fault == "empty" else start + min(int(params.get("pageSize", 10)), self.page_size)
        page = {"studies": matching[start:end]}
        if params.get("countTotal") == "true" and "pageToken" not in params:
            page["totalCount"] = len(matching)
        if end < len(matching) and fault != "last":
            page["nextPageToken"] = str(end)
        return page


def matches(protocol, params):
    status = protocol.get("statusModule", {})
    updated = status.get("lastUpdatePostDateStruct", {}).get("date", "")
    since = CHANGED_SINCE.fullmatch(params["filter.advanced"])[1] if "filter.advanced" in params else ""
    statuses = params.get("filter.overallStatus")
    return (
        params.get("query.cond", "").lower() in json.dumps(protocol.get("conditionsModule")).lower()
        and (statuses is None or status.get("overallStatus") in re.split("[,|]", statuses))
        and updated >= since
    )


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        registry, address = self.server, urlsplit(self.path)
        params = dict(parse_qsl(address.query))
        registry.requests.append({**params, "agent": self.headers["User-Agent"]})
        fault = registry.faults.pop(0) if registry.faults else None
        if fault == "stall":
            registry.go_on.wait(120)
        if isinstance(fault, int):
            self.reply(fault, b"Not now.")
        elif unknown := params.keys() - PARAMETERS - PAGING:
            self.reply(400, f"{unknown} is an unknown parameter".encode())
        elif address.path == "/api/v2/studies":
            self.reply(200, as_json(registry.page(params, fault)), fault)
        elif address.path == "/api/v2/studies/download" and params == {"format": "json.zip"}:
            self.reply(200, as_zip(members(registry.studies)), fault)
        else:
            self.reply(404, b"Not found.")

    def reply(self, status, body, fault=None):
        """Announces no length, so that only the content shows whether it is whole."""
        self.send_response(status)
        if body.startswith(b"{") and "gzip" in self.headers["Accept-Encoding"]:
            body = gzip.compress(body, 1)
            self.send_header("Content-Encoding", "gzip")
        self.end_headers()
        self.wfile.write(body[: len(body) // 2] if fault == "cut" else body)

    def log_message(self, *_):
        pass
